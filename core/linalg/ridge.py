"""Ridge regression for each row of a factor, and the Gaussian distribution that goes with it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .kernels.lanes import LANES, blank, padded
from .kernels.row_kernel import TILE, solve_rows
from .sparse import Sparse
from .threads import spread

ROW_COST = 30


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted factor. With Q a row's regularised Gram matrix and h its right-hand side:"""

    factor: Floats  # Q^-1 h for each row, plus L^-T noise for a draw
    explained: float  # the sum of h^T Q^-1 h
    inverse: Floats | None = None  # Q^-1 for each row, packed, if asked for
    log_det: float = 0.0  # the sum of log det Q, if asked for


def fit_rows(
    data: Sparse,
    other: Floats,
    ridge: Floats,
    *,
    weights: Floats | None = None,
    extra: Floats | None = None,
    pull: Floats | None = None,
    noise: Floats | None = None,
    invert: bool = False,
) -> Fit:
    """Regress each row's entries on the matching rows of `other`; see `row_kernel`."""
    rows, rank = data.shape[0], other.shape[1]
    size = rank * (rank + 1) // 2
    table = padded(other)
    factor, explained = np.empty((rows, rank)), np.zeros(rows)
    inverse, pivots = (np.empty((rows * invert, width)) for width in (size, rank))
    inputs = _table(ridge), _table(extra), _table(pull), _table(noise)

    def solve(start: int, stop: int) -> None:
        scratch = blank(table.shape[1] + 1, rank), blank(2 * size + 3 * rank, LANES)
        entries = data.pattern.offsets, data.pattern.cols, data.values, weights
        outputs = factor, explained, inverse, pivots
        solve_rows(*entries, table, *inputs, *outputs, *scratch, start, stop)

    if rank:
        # A row's factorisation costs about as much as a few dozen more entries would.
        tiles, work = table.shape[1] // TILE, data.pattern.offsets + ROW_COST * np.arange(rows + 1)
        spread(solve, work, 2 * tiles * (tiles + 1), pieces=8)
    log_det = 2 * float(np.log(pivots).sum())
    return Fit(factor, float(explained.sum()), inverse if invert else None, log_det)


def _table(array: Floats | None) -> Floats:
    return np.zeros((0, 0)) if array is None else np.ascontiguousarray(np.atleast_2d(array))


def fit_shared(gram: Floats, pull: Floats, ridge: Floats, noise: Floats | None = None) -> Fit:
    """The same when every row has the one Gram matrix; `pull` holds the right-hand sides."""
    # Scaling to a unit diagonal keeps weak columns accurate beside strong ones.
    scale = 1 / np.sqrt(np.diag(gram) + ridge)
    values, vectors = np.linalg.eigh((gram + np.diag(ridge)) * np.outer(scale, scale))
    values = np.maximum(values, 1e-15)
    half = scale[:, None] * vectors / np.sqrt(values)  # half @ half.T is Q^-1
    whitened = pull @ half
    factor = (whitened if noise is None else whitened + noise) @ half.T
    inverse = (half @ half.T)[np.tril_indices(len(gram))]
    log_det = len(pull) * float(np.log(values / scale**2).sum())
    inverses = np.broadcast_to(inverse, (len(pull), len(inverse)))
    return Fit(factor, float(np.vdot(whitened, whitened)), inverses, log_det)
