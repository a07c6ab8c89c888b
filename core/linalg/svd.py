"""The truncated SVD, by block power steps that start where the last call ended.

A solver's matrix changes little from one iteration to the next, so its old singular vectors are
nearly the new ones, and one or two products finish what ARPACK would begin from nothing.
"""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from .kernels.lanes import PADDING
from .lowrank import LowRank, ThinSVD, orthonormalise
from .maps import Dense, LinearMap

SPARE = 2  # directions beyond the rank: they speed up the last wanted one
MOST_STEPS = 30
ROUNDING = 1e-13


def truncated_svd(
    matrix: LinearMap,
    rank: int,
    rng: Generator,
    start: ThinSVD | None = None,
    *,
    steps: int = 1,
    tolerance: float = 1e-3,
) -> ThinSVD:
    """The top `rank` singular triplets, and a few rougher ones: take `.top(rank)`.

    With `start`, an earlier result, it takes `steps` power steps from there. Without, or if more
    directions are now wanted, it goes on until the values move by less than `tolerance`.
    """
    # The kernels work on whole vectors, so filling the last one with spares is free.
    width = min(-(-(rank + SPARE) // PADDING) * PADDING, *matrix.shape)
    block = np.zeros((matrix.shape[1], 0)) if start is None else start.v[:, :width]
    warm = block.shape[1] == width
    if not warm:
        block = np.hstack([block, rng.standard_normal((len(block), width - block.shape[1]))])
    result = _power_step(matrix, block)
    for step in range(1, max(steps, 1 if warm else MOST_STEPS)):
        before, result = result.values[:rank], _power_step(matrix, result.v)
        moved = np.linalg.norm(result.values[:rank] - before)
        if step + 1 >= steps and moved <= tolerance * np.linalg.norm(before):
            break
    return result


def _power_step(matrix: LinearMap, block: Floats) -> ThinSVD:
    """The exact SVD of the matrix projected onto the span of matrix @ block."""
    basis, _ = orthonormalise(matrix.times(block))
    v, values, rotation = np.linalg.svd(matrix.transposed_times(basis), full_matrices=False)
    return ThinSVD(basis @ rotation.T, values, v)


def soft_threshold(
    matrix: LinearMap, threshold: float, largest_rank: int, rng: Generator, start: ThinSVD | None
) -> tuple[ThinSVD, float, ThinSVD]:
    """Lower every singular value by `threshold`, raised if need be to keep to `largest_rank`.

    Returns the result, the threshold used, and the SVD from which to start the next call.
    """
    most = min(largest_rank + 1, *matrix.shape)
    count = 1 if start is None else int(np.count_nonzero(start.values > threshold)) + 1
    while True:
        count = min(count, most)
        start = truncated_svd(matrix, count, rng, start, steps=2)
        if count == most or start.values[count - 1] <= threshold:
            break
        count = max(len(start.values), count + count // 2)
    threshold = max([threshold, *start.values[largest_rank : largest_rank + 1].tolist()])
    return start.with_values(start.values - threshold), threshold, start


def lowering(gram: Floats, threshold: float, largest_rank: int) -> tuple[Floats, Floats]:
    """From a matrix's Gram matrix, the singular vectors whose values pass `threshold`, and the
    share of each value that is left once it is lowered by that much."""
    squares, vectors = np.linalg.eigh(gram)
    first = len(squares) - min(int(np.count_nonzero(squares > threshold**2)), largest_rank)
    return np.ascontiguousarray(vectors[:, first:]), 1 - threshold / np.sqrt(squares[first:])


def factorise(array: Floats, likely_rank: int) -> LowRank:
    """The array as two factors, exact to rounding. It is quick if the rank is as expected."""
    sketch = np.random.default_rng(0).standard_normal((array.shape[1], likely_rank + SPARE))
    svd = _power_step(Dense(array), sketch)
    if np.linalg.norm(svd.matrix().to_array() - array) > ROUNDING * np.linalg.norm(array):
        u, values, vt = np.linalg.svd(array, full_matrices=False)
        svd = ThinSVD(u, values, vt.T)
    return svd.top(int(np.count_nonzero(svd.values > ROUNDING * svd.values[0]))).matrix()


def spectral_norm(matrix: LinearMap, rng: Generator) -> float:
    return float(truncated_svd(matrix, 1, rng).values[0])
