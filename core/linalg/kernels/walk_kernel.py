"""Walks from a row's columns to the rows that share them, and on to those rows' columns."""

import numpy as np

from ...arrays import Floats, Indices, Singles
from .compiled import kernel

WALKS = 3


@kernel
def walk(
    start_offsets: Indices, start_cols: Indices, offsets: Indices, cols: Indices,
    col_offsets: Indices, rows: Indices, row_weights: Floats, col_weights: Floats, out: Singles,
    start: int, stop: int,
) -> None:  # fmt: skip
    """For a range of starting rows x and a pattern P, with R and C the weights as diagonals:

    out[., ., 0] += x P^T R P,   out[., ., 1] += x C P^T R P,   out[., ., 2] += (x C P^T R)^2 P,
    where the square is of each entry. P comes by rows and by columns.
    """
    shared = np.zeros((len(row_weights), 2))
    for origin in range(start, stop):
        for col in start_cols[start_offsets[origin] : start_offsets[origin + 1]]:
            for entry in range(np.uint64(col_offsets[col]), np.uint64(col_offsets[col + 1])):
                shared[np.uint32(rows[entry]), 0] += 1.0
                shared[np.uint32(rows[entry]), 1] += col_weights[col]
        sums = out[origin]
        for row in range(len(row_weights)):
            if shared[row, 0]:
                plain = np.float32(shared[row, 0] * row_weights[row])
                weighted = np.float32(shared[row, 1] * row_weights[row])
                shared[row, 0] = shared[row, 1] = 0.0
                for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                    end = np.uint32(cols[entry])
                    sums[end, 0] += plain
                    sums[end, 1] += weighted
                    sums[end, 2] += weighted * weighted
