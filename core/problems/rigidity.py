"""Which entries a pattern of samples fixes, among the matrices of a given rank.

Near a matrix U V^T, those of the same rank are U V^T + A V^T + U B^T. The changes (A, B) that keep
every sample form a linear space, and a random one of them moves each entry that any of them moves.
The answer is the same for almost all U and V, so random ones serve (Singer & Cucuringu, Uniqueness
of Low-Rank Matrix Completion by Rigidity Theory, 2010).
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from ..arrays import Floats
from ..linalg.lowrank import LowRank
from ..linalg.ridge import fit_rows
from ..linalg.sparse import Sparse
from ..seeds import stream
from .mixing import is_well_mixed
from .problem import Problem
from .subsets import pattern_of

MOST_STEPS = 1000
MOST_WORK = 3e9  # multiplications, about a second's worth
NIL = 1e-5  # against the random change, whose entries are near 1


def free_play(problem: Problem, rank: int) -> LowRank:
    """A change that keeps every sample, scaled so that only undetermined entries pass 1."""
    (m, n), entries, rng = problem.shape, problem.operator, stream(0, "rigidity")
    rank = min(rank, m, n)
    if entries.size >= 2 * problem.degrees_of_freedom(rank) and is_well_mixed(problem, rng):
        return LowRank.zero((m, n))  # such a pattern fixes every line that has enough samples
    u, v = (rng.standard_normal((side, rank)) / np.sqrt(rank) for side in (m, n))
    nothing = Sparse(pattern_of(problem), np.zeros(entries.size))
    sides = (nothing, v, slice(m)), (nothing.transposed(), u, slice(m, None))

    def as_matrix(change: Floats) -> LowRank:
        both = change.reshape(m + n, rank)
        return LowRank(both[:m], v) + LowRank(u, both[m:])

    def normal(change: Floats) -> Floats:
        moved = entries.adjoint(entries.forward(as_matrix(change)))
        return np.vstack([moved.times(v), moved.transposed_times(u)]).ravel()

    def line_by_line(pull: Floats) -> Floats:
        pulls, ridge = pull.reshape(m + n, rank), np.full(rank, 1e-6)
        fits = (fit_rows(data, other, ridge, pull=pulls[part]) for data, other, part in sides)
        return np.vstack([fit.factor for fit in fits]).ravel()

    # Take from a random change all that the samples notice, by conjugate gradients.
    change = rng.standard_normal((m + n) * rank)
    system, helper = (
        LinearOperator((len(change),) * 2, f, dtype=np.float64) for f in (normal, line_by_line)
    )
    steps = int(np.clip(MOST_WORK / (entries.size * rank * (rank + 16)), 20, MOST_STEPS))
    play = as_matrix(change - cg(system, normal(change), rtol=1e-11, maxiter=steps, M=helper)[0])
    # If the steps ran out, the samples still move a little, and the entries they fix far more.
    unsettled = 1e5 * float(np.sqrt(np.mean(entries.forward(play) ** 2)))
    return LowRank(play.left / max(NIL, unsettled), play.right)
