"""Other places to start from, for when one SVD of the samples misleads."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from ...arrays import Flags, Floats
from ...linalg.lowrank import LowRank, ThinSVD
from ...problems.problem import Problem
from ...problems.subsets import block
from ..als import ALS
from ..icmc import ICMC, cascade
from .search import MOST_SWEEPS, find_rank, settle, trim
from .state import EXACT, AdaptiveState

LARGEST_CORE = 200  # rows, and columns
LARGEST_SVD = 2e8  # multiplications

Start = Callable[[AdaptiveState, int], Iterator[None]]  # fills the state, up to a rank


def from_core(state: AdaptiveState, rank: int) -> Iterator[None]:
    """Fit a block that is densely sampled, then solve the other lines outwards from it."""
    problem = state.problem
    solved = _dense_block(problem)
    core = AdaptiveState(block(problem, *solved), state.rng)
    yield from find_rank(core, rank)
    yield from trim(core)
    if not core.rank:
        return
    for _ in range(8 * core.is_exact):  # the cascade multiplies what error is left
        core.sweep(caution=0.0)
    # A line with few samples in the block is better solved later, from more.
    factors = [np.zeros((side, core.rank)) for side in problem.shape]
    for factor, inside, fitted, counts in zip(
        factors, solved, core.factors, core.degrees, strict=True
    ):
        is_firm = counts >= min(2 * core.rank, np.median(counts))
        inside[inside] = is_firm
        factor[inside] = fitted[is_firm]
    for reached in islice(cascade(problem, factors, solved), MOST_SWEEPS):
        yield
        if not reached:
            break
    state.start_from(LowRank(*factors))
    yield from settle(state, caution=0.0)


def _dense_block(problem: Problem) -> list[Flags]:
    """Start at the busiest column, and let the rows and the columns choose each other in turn."""
    mask, degrees = (
        problem.operator.adjoint(np.ones(problem.operator.size)),
        problem.operator.degrees,
    )
    height, width = (min(int(np.median(each[each > 0])), LARGEST_CORE) for each in degrees[::-1])
    cols = _most(degrees[1], 1)
    for _ in range(3):
        rows = _most(mask.times(cols[:, None].astype(float))[:, 0], height)
        cols = _most(mask.transposed_times(rows[:, None].astype(float))[:, 0], width)
    return [rows, cols]


def _most(counts: Floats, how_many: int) -> Flags:
    flags = np.zeros(len(counts), bool)
    flags[np.argsort(-counts, kind="stable")[:how_many]] = True
    return flags


def from_hubs(state: AdaptiveState, rank: int) -> Iterator[None]:
    """ICMC's cascade, which needs no fit to start from."""
    for step in islice(ICMC(rank=rank).steps(state.problem, state.rng), MOST_SWEEPS):
        yield
        if not step.searching:
            break
    assert isinstance(step.estimate, LowRank)
    state.start_from(step.estimate)


def from_least_squares(state: AdaptiveState, rank: int) -> Iterator[None]:
    """Plain ALS, which keeps every column however little evidence it has so far."""
    error = np.inf
    for step in islice(ALS(rank=rank).steps(state.problem, state.rng), MOST_SWEEPS):
        yield
        assert step.residual is not None and isinstance(step.estimate, LowRank)
        if not 1e-6 * state.spread < step.residual < 0.998 * error:
            break
        error = step.residual
    assert isinstance(step.estimate, LowRank)
    state.start_from(step.estimate)


def from_svd(state: AdaptiveState, rank: int) -> Iterator[None]:
    """When every entry is seen, the singular values tell at once if a rank is exact."""
    m, n = state.problem.shape
    if m * n * min(m, n) > LARGEST_SVD:
        return
    u, values, vt = np.linalg.svd(state.problem.measurements.reshape(m, n), full_matrices=False)
    needed = int(np.count_nonzero(values > EXACT * state.spread / np.sqrt(len(values))))
    if needed <= rank:
        state.start_from(ThinSVD(u, values, vt.T).top(needed).matrix())
    yield
