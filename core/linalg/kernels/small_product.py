"""The product of two small float32 matrices, from inside a kernel."""

import numpy as np

from ...arrays import Singles
from .compiled import kernel
from .lanes import SINGLE_LANES, load, repeat, store


@kernel
def multiply(
    left: Singles, right: Singles, out: Singles, rows: int, inner: int, cols: int, lower: bool
) -> None:
    """out[:rows, :cols] = left[:rows, :inner] @ right[:inner, :cols], or its `lower` triangle.

    It works in tiles of 8 x 16 that stay in registers, so the arrays need room for whole tiles.
    """
    for i in range(0, rows, 8):
        for j in range(0, min(cols, i + 8) if lower else cols, SINGLE_LANES):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = repeat(np.float32(0))
            for k in range(np.uint64(inner)):
                vector = load(right, k, j)
                s0 += vector * repeat(left[np.uint64(i), k])
                s1 += vector * repeat(left[np.uint64(i + 1), k])
                s2 += vector * repeat(left[np.uint64(i + 2), k])
                s3 += vector * repeat(left[np.uint64(i + 3), k])
                s4 += vector * repeat(left[np.uint64(i + 4), k])
                s5 += vector * repeat(left[np.uint64(i + 5), k])
                s6 += vector * repeat(left[np.uint64(i + 6), k])
                s7 += vector * repeat(left[np.uint64(i + 7), k])
            store(out, i, j, s0)
            store(out, i + 1, j, s1)
            store(out, i + 2, j, s2)
            store(out, i + 3, j, s3)
            store(out, i + 4, j, s4)
            store(out, i + 5, j, s5)
            store(out, i + 6, j, s6)
            store(out, i + 7, j, s7)
