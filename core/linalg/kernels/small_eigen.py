"""The large eigenvalues of many small Gram matrices, with their eigenvectors.

LAPACK spends most of its time on overheads at this size. These are its textbook steps (reduce to
a tridiagonal matrix, bisect for the values, inverse iteration for the vectors), run on sixteen
matrices at once, one in each lane. So every array here has a row for each number that the
textbook has, and a column for each matrix. Triangles are packed as in `row_kernel`.
"""

import numpy as np

from ...arrays import Singles
from .compiled import kernel
from .lanes import if_less, load, repeat, root, store

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
TINY = np.float32(1e-12)
HALVINGS = 15  # of a range of up to 1e6, on a log scale: three digits
WORK_ROWS = 6  # times the matrices' size


@kernel
def eigenpairs_above_one(
    matrices: Singles, size: int, values: Singles, vectors: Singles, work: Singles
) -> int:
    """Fill `values`, falling, and `vectors`, `size` rows each; return how many were needed.

    A matrix with fewer eigenvalues above 1 than that gets values of 1 or less for the rest.
    `matrices` is overwritten.
    """
    _tridiagonalise(matrices, size, work)
    count = _bisect(size, values, work)
    for which in range(count):
        _inverse_iteration(size, which, values, vectors, work)
    for which in range(count):
        _reflect_back(matrices, size, vectors, which * size)
    return count


@kernel
def _tridiagonalise(matrices: Singles, size: int, work: Singles) -> None:
    """Householder's reduction, last row first. `work` gets the diagonal, then the subdiagonal.

    Row i of the matrix is replaced by the u of its reflection I - u u^T.
    """
    zero, below, p = repeat(ZERO), size, 2 * size
    for i in range(size - 1, -1, -1):
        u = i * (i + 1) // 2
        store(work, i, 0, load(matrices, u + i, 0))
        square = last = zero
        for a in range(i):
            last = load(matrices, u + a, 0)
            square += last * last
        length = root(square, zero)
        length = if_less(last, zero, zero - length, length)
        store(work, below + i, 0, zero - length)
        if i == 0:
            break
        scale = if_less(
            square, repeat(TINY), zero, repeat(ONE) / root(square + last * length, zero)
        )
        store(matrices, u + i - 1, 0, last + length)
        for a in range(i):  # p = A u
            row, u_a, p_a = a * (a + 1) // 2, load(matrices, u + a, 0) * scale, zero
            store(matrices, u + a, 0, u_a)
            for b in range(a):
                entry = load(matrices, row + b, 0)
                p_a += entry * load(matrices, u + b, 0)
                store(work, p + b, 0, load(work, p + b, 0) + entry * u_a)
            store(work, p + a, 0, p_a + load(matrices, row + a, 0) * u_a)
        along = zero
        for a in range(i):
            along += load(work, p + a, 0) * load(matrices, u + a, 0)
        for a in range(i):  # p -= (p.u / 2) u, and A -= u p^T + p u^T
            row, u_a = a * (a + 1) // 2, load(matrices, u + a, 0)
            p_a = load(work, p + a, 0) - repeat(HALF) * along * u_a
            store(work, p + a, 0, p_a)
            for b in range(a + 1):
                entry = load(matrices, row + b, 0) - u_a * load(work, p + b, 0)
                store(matrices, row + b, 0, entry - p_a * load(matrices, u + b, 0))


@kernel
def _bisect(size: int, values: Singles, work: Singles) -> int:
    """T - x I has as many positive pivots as T has eigenvalues above x."""
    zero, one = repeat(ZERO), repeat(ONE)
    low, high, pivot, above = 2 * size, 3 * size, 4 * size, 5 * size
    trace = last = one
    found = zero
    for i in range(size):
        link = load(work, size + i, 0)
        trace += load(work, i, 0)
        last = load(work, i, 0) - one - link * link / last
        last = if_less(last * last, repeat(TINY), repeat(np.float32(1e-6)), last)
        found += if_less(last, zero, zero, one)
    store(values, 0, 0, found)
    count = 0
    for lane in range(values.shape[1]):
        count = max(count, int(values[0, lane]))
    for k in range(count):
        store(work, low + k, 0, one)
        store(work, high + k, 0, trace)
    for _ in range(HALVINGS):
        for k in range(count):
            store(values, k, 0, root(load(work, low + k, 0) * load(work, high + k, 0), one))
            store(work, pivot + k, 0, one)
            store(work, above + k, 0, zero)
        for i in range(size):  # all the values side by side, since a division takes a while
            diagonal, link = load(work, i, 0), load(work, size + i, 0)
            link = link * link + repeat(TINY)
            for k in range(count):
                last = diagonal - load(values, k, 0) - link / load(work, pivot + k, 0)
                store(work, pivot + k, 0, last)
                store(work, above + k, 0, load(work, above + k, 0) + if_less(last, zero, zero, one))
        for k in range(count):
            place, middle = repeat(np.float32(k)), load(values, k, 0)
            more = load(work, above + k, 0)
            store(work, low + k, 0, if_less(place, more, middle, load(work, low + k, 0)))
            store(work, high + k, 0, if_less(place, more, load(work, high + k, 0), middle))
    for k in range(count):
        store(values, k, 0, load(work, low + k, 0))
    return count


@kernel
def _inverse_iteration(
    size: int, which: int, values: Singles, vectors: Singles, work: Singles
) -> None:
    """Solve (T - value I) x = x a few times, keeping x orthogonal to the earlier vectors."""
    zero, one = repeat(ZERO), repeat(ONE)
    x, reciprocals, ratios = which * size, 2 * size, 3 * size
    value, reciprocal = load(values, which, 0), zero
    least = value * repeat(np.float32(1e-5))
    for i in range(size):  # T - value I = L D L^T
        link = load(work, size + i, 0)
        store(work, ratios + i, 0, link * reciprocal)
        pivot = load(work, i, 0) - value - link * link * reciprocal
        reciprocal = one / if_less(pivot * pivot, least * least, least, pivot)
        store(work, reciprocals + i, 0, reciprocal)
        store(vectors, x + i, 0, repeat(np.float32((x + i + 1) ** 2 * 7919 % 1009 - 504.5)))
    for _ in range(3):
        last = zero
        for i in range(size):
            last = load(vectors, x + i, 0) - load(work, ratios + i, 0) * last
            store(vectors, x + i, 0, last)
        carried = zero
        for i in range(size - 1, -1, -1):
            last = load(vectors, x + i, 0) * load(work, reciprocals + i, 0) - carried
            store(vectors, x + i, 0, last)
            carried = last * load(work, ratios + i, 0)
        for earlier in range(0, x, size):
            _remove(vectors, x, vectors, earlier, size)
        square = zero
        for i in range(size):
            square += load(vectors, x + i, 0) * load(vectors, x + i, 0)
        scale = one / root(square, repeat(TINY * TINY))
        for i in range(size):
            store(vectors, x + i, 0, load(vectors, x + i, 0) * scale)


@kernel
def _reflect_back(matrices: Singles, size: int, vectors: Singles, x: int) -> None:
    for i in range(1, size):
        _remove(vectors, x, matrices, i * (i + 1) // 2, i)


@kernel
def _remove(vectors: Singles, x: int, others: Singles, u: int, length: int) -> None:
    """x -= (u.x) u."""
    along = repeat(ZERO)
    for i in range(length):
        along += load(vectors, x + i, 0) * load(others, u + i, 0)
    for i in range(length):
        store(vectors, x + i, 0, load(vectors, x + i, 0) - along * load(others, u + i, 0))
