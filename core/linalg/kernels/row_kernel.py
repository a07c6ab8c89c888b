"""The kernel that ALS, Gibbs sampling and variational Bayes share: one ridge regression a row.

For row i, with v_j the other factor's rows at its observed columns, y_j the values there and w_j
their weights,

    Q = diag(ridge_i) + extra_i + sum_j w_j v_j v_j^T = L L^T,      h = pull_i + sum_j w_j y_j v_j
    out_i = Q^-1 h + L^-T noise_i

so that `noise` turns the solution into a Gaussian draw with covariance proportional to Q^-1.
A k x k Cholesky factorisation is too small to vectorise, so `LANES` rows are solved together, one
in each lane. Triangles are packed by rows: (a, b) with b <= a is at a (a + 1) / 2 + b.
"""

import numpy as np

from ...arrays import Floats, Indices
from .compiled import kernel
from .lanes import LANES, load, repeat, root, store

TILE = 8


@kernel
def solve_rows(
    offsets: Indices, cols: Indices, values: Floats, weights: Floats | None,
    other: Floats, ridge: Floats, extra: Floats, pull: Floats, noise: Floats,
    out: Floats, explained: Floats, inverse: Floats, pivots: Floats,
    gram: Floats, work: Floats, start: int, stop: int,
) -> None:  # fmt: skip
    """Fill `out`, h^T Q^-1 h in `explained`, Q^-1 in `inverse` and L's diagonal in `pivots`.

    `ridge` has one row or one for each. `extra`, `pull`, `noise`, `inverse` and `pivots` are
    skipped when they have no rows. `gram` and `work` are this call's scratch space.
    """
    rank = out.shape[1]
    size = rank * (rank + 1) // 2
    # Where each lane keeps what, down the rows of `work`: Q (then L) comes first.
    h, floor, z, spare = size, size + rank, size + 2 * rank, size + 3 * rank
    for first in range(start, stop, LANES):
        batch = min(LANES, stop - first)
        for lane in range(batch):
            row = first + lane
            begin, end = offsets[row], offsets[row + 1]
            _normal_equations(cols, values, weights, begin, end, other, rank, gram)
            for a in range(rank):
                packed = a * (a + 1) // 2
                for b in range(a + 1):
                    work[packed + b, lane] = gram[a, b]
                work[floor + a, lane] = ridge[min(row, len(ridge) - 1), a]
                work[packed + a, lane] += work[floor + a, lane]
                work[h + a, lane] = gram[len(gram) - 1, a] + (pull[row, a] if len(pull) else 0.0)
                work[z + a, lane] = noise[row, a] if len(noise) else 0.0
            if len(extra):
                for packed in range(size):
                    work[packed, lane] += extra[row, packed]
        _factorise(work, rank, floor)
        _solve(work, rank, h, z)
        if len(inverse):
            _invert(work, rank, spare)
        for lane in range(batch):
            row = first + lane
            explained[row] = work[floor, lane]
            for a in range(rank):
                out[row, a] = work[h + a, lane]
            if len(inverse):
                for packed in range(size):
                    inverse[row, packed] = work[spare + packed, lane]
                for a in range(rank):
                    pivots[row, a] = 1.0 / work[a * (a + 3) // 2, lane]


@kernel
def _normal_equations(
    cols: Indices, values: Floats, weights: Floats | None, first: int, last: int,
    other: Floats, rank: int, gram: Floats,
) -> None:  # fmt: skip
    """The lower triangle of sum w v v^T in `gram`, and sum w y v in its last row.

    One tile at a time, so that the running sums stay in the processor's registers.
    """
    for a in range(0, rank, TILE):
        for b in range(0, min(a + TILE, rank), LANES):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = right_side = repeat(0.0)
            at = np.uint64(a)
            for entry in range(np.uint64(first), np.uint64(last)):
                col = np.uint64(cols[entry])
                v = load(other, col, b)
                if weights is not None:  # settled when it is compiled
                    v = v * repeat(weights[entry])
                right_side += v * repeat(values[entry])
                s0 += v * repeat(other[col, at])
                s1 += v * repeat(other[col, at + np.uint64(1)])
                if a + 2 < rank:  # the last tile may be mostly padding
                    s2 += v * repeat(other[col, at + np.uint64(2)])
                    s3 += v * repeat(other[col, at + np.uint64(3)])
                if a + 4 < rank:
                    s4 += v * repeat(other[col, at + np.uint64(4)])
                    s5 += v * repeat(other[col, at + np.uint64(5)])
                    s6 += v * repeat(other[col, at + np.uint64(6)])
                    s7 += v * repeat(other[col, at + np.uint64(7)])
            store(gram, len(gram) - 1, b, right_side)
            store(gram, a, b, s0)
            store(gram, a + 1, b, s1)
            store(gram, a + 2, b, s2)
            store(gram, a + 3, b, s3)
            store(gram, a + 4, b, s4)
            store(gram, a + 5, b, s5)
            store(gram, a + 6, b, s6)
            store(gram, a + 7, b, s7)


@kernel
def _factorise(work: Floats, rank: int, floor: int) -> None:
    """Overwrite Q with its Cholesky factor L, whose diagonal is kept as reciprocals."""
    for a in range(rank):
        row_a = a * (a + 1) // 2
        for b in range(a + 1):
            row_b = b * (b + 1) // 2
            rest = load(work, row_a + b, 0)
            for c in range(b):
                rest -= load(work, row_a + c, 0) * load(work, row_b + c, 0)
            if b < a:
                store(work, row_a + b, 0, rest * load(work, row_b + b, 0))
            else:  # no pivot is truly below the ridge, but rounding could make it so
                store(work, row_a + a, 0, repeat(1.0) / root(rest, load(work, floor + a, 0)))


@kernel
def _solve(work: Floats, rank: int, h: int, z: int) -> None:
    """Overwrite h with L^-T (L^-1 h + z), and the row after it with |L^-1 h|^2."""
    explained = repeat(0.0)
    for a in range(rank):
        row_a = a * (a + 1) // 2
        rest = load(work, h + a, 0)
        for b in range(a):
            rest -= load(work, row_a + b, 0) * load(work, h + b, 0)
        rest = rest * load(work, row_a + a, 0)
        explained += rest * rest
        store(work, h + a, 0, rest)
    for a in range(rank - 1, -1, -1):
        rest = load(work, h + a, 0) + load(work, z + a, 0)
        for b in range(a + 1, rank):
            rest -= load(work, b * (b + 1) // 2 + a, 0) * load(work, h + b, 0)
        store(work, h + a, 0, rest * load(work, a * (a + 3) // 2, 0))
    store(work, h + rank, 0, explained)


@kernel
def _invert(work: Floats, rank: int, spare: int) -> None:
    """Write Q^-1 from `spare` on, last row first, by solving L^T Q^-1 = L^-1."""
    for a in range(rank - 1, -1, -1):
        for b in range(a, -1, -1):
            reciprocal = load(work, b * (b + 3) // 2, 0)
            rest = reciprocal if a == b else repeat(0.0)
            for c in range(b + 1, rank):
                known = max(a, c) * (max(a, c) + 1) // 2 + min(a, c)
                rest -= load(work, c * (c + 1) // 2 + b, 0) * load(work, spare + known, 0)
            store(work, spare + a * (a + 1) // 2 + b, 0, rest * reciprocal)
