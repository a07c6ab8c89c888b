"""Conditioning Gaussians on rows with gaps, with one Gaussian in each lane of a vector.

With precision P, and a row whose gaps are M and whose offset from the mean is r (0 in the gaps):

    the gaps' covariance is          C = inverse(P[M, M])
    their expected offsets are       r[M] = -C (P r)[M]
    a known cell j, were it hidden,  has variance v = 1 / (P[j, j] - P[j, M] C P[M, j])
                                     and mean x[j] - v (P r)[j]

So a row costs n^2 + gaps^3. `means` is blocks x n x LANES, and `precisions` blocks x n^2 x LANES.
"""

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...linalg.kernels.compiled import kernel
from ...linalg.kernels.lanes import LANES, load, repeat, root, store


@kernel
def _vectors(count: int) -> Floats:
    """Room for vectors, none of which straddles two cache lines."""
    room = np.empty(count * LANES + 8)
    start = (64 - np.int64(room.ctypes.data) % 64) // 8
    return room[start : start + count * LANES].reshape(count, LANES)


@kernel
def _fill_row(
    row: Floats, mean: Floats, precision: Floats, gaps: Indices, inverse: Floats, offset: Floats
) -> int:
    """Write M, C and r, and count the gaps. The last row of `inverse` gets sqrt(det P[M, M])."""
    n, count = len(row), 0
    zero, one = repeat(0.0), repeat(1.0)
    for j in range(n):
        if np.isnan(row[j]):
            gaps[count] = j
            count += 1
            store(offset, j, 0, zero)
        else:
            store(offset, j, 0, repeat(row[j]) - load(mean, j, 0))
    for a in range(count):
        pull = zero
        for j in range(n):
            pull -= load(precision, gaps[a] * n + j, 0) * load(offset, j, 0)
        store(offset, n + a, 0, pull)
        for b in range(count):
            store(inverse, a * count + b, 0, load(precision, gaps[a] * n + gaps[b], 0))
    volume = one
    for p in range(count):  # Gauss-Jordan elimination, in place
        pivot = load(inverse, p * count + p, 0)
        volume = volume * root(pivot, repeat(1e-12))
        store(inverse, p * count + p, 0, one)
        reciprocal = one / pivot
        for b in range(count):
            store(inverse, p * count + b, 0, load(inverse, p * count + b, 0) * reciprocal)
        for a in range(count):
            if a != p:
                factor = load(inverse, a * count + p, 0)
                store(inverse, a * count + p, 0, zero)
                for b in range(count):
                    taken = factor * load(inverse, p * count + b, 0)
                    store(inverse, a * count + b, 0, load(inverse, a * count + b, 0) - taken)
    store(inverse, n * n, 0, volume)
    for a in range(count):
        expected = zero
        for b in range(count):
            expected += load(inverse, a * count + b, 0) * load(offset, n + b, 0)
        store(offset, gaps[a], 0, expected)
    return count


@kernel
def condition_rows(
    table: Floats,
    wanted: Flags,
    means: Floats,
    precisions: Floats,
    distances: Floats,
    volumes: Floats,
    cell_means: Floats,
    cell_variances: Floats,
    start: int,
    stop: int,
) -> None:
    """For these blocks, write each row's fit, and the conditional of each wanted cell in turn."""
    m, n = table.shape
    gaps = np.empty(n, np.int64)
    inverse, offset = _vectors(n * n + 1), _vectors(2 * n)
    for block in range(start, stop):
        mean, precision, lane, cell = means[block], precisions[block], block * LANES, 0
        for i in range(m):
            count = _fill_row(table[i], mean, precision, gaps, inverse, offset)
            distance, gap = repeat(0.0), 0
            for j in range(n):
                if np.isnan(table[i, j]):
                    expected = load(mean, j, 0) + load(offset, j, 0)
                    variance = load(inverse, gap * count + gap, 0)
                    gap += 1
                else:
                    pull = repeat(0.0)
                    for other in range(n):
                        pull += load(precision, j * n + other, 0) * load(offset, other, 0)
                    distance += pull * load(offset, j, 0)
                    if not wanted[i, j]:
                        continue
                    sharpness = load(precision, j * n + j, 0)
                    for a in range(count):
                        inner = repeat(0.0)
                        for b in range(count):
                            link = load(precision, j * n + gaps[b], 0)
                            inner += load(inverse, a * count + b, 0) * link
                        sharpness -= inner * load(precision, j * n + gaps[a], 0)
                    variance = repeat(1.0) / sharpness
                    expected = repeat(table[i, j]) - variance * pull
                if wanted[i, j]:
                    store(cell_means, cell, lane, expected)
                    store(cell_variances, cell, lane, variance)
                    cell += 1
            store(distances, i, lane, distance)
            store(volumes, i, lane, load(inverse, n * n, 0))


@kernel
def add_moments(
    table: Floats,
    shares: Floats,
    means: Floats,
    precisions: Floats,
    sums: Floats,
    squares: Floats,
    start: int,
    stop: int,
) -> None:
    """For these blocks, add up the rows' expected r and (the lower triangle of) r r^T + C."""
    m, n = table.shape
    gaps = np.empty(n, np.int64)
    inverse, offset = _vectors(n * n + 1), _vectors(2 * n)
    for block in range(start, stop):
        mean, precision = means[block], precisions[block]
        first, second = sums[block], squares[block]
        for i in range(m):
            count = _fill_row(table[i], mean, precision, gaps, inverse, offset)
            share = load(shares, i, block * LANES)
            for j in range(n):
                weighted = share * load(offset, j, 0)
                store(first, j, 0, load(first, j, 0) + weighted)
                for other in range(j + 1):
                    at = j * n + other
                    store(second, at, 0, load(second, at, 0) + weighted * load(offset, other, 0))
            for a in range(count):
                for b in range(a + 1):
                    at = gaps[a] * n + gaps[b]
                    doubt = share * load(inverse, a * count + b, 0)
                    store(second, at, 0, load(second, at, 0) + doubt)
