"""The loops over a sparse matrix's entries.

Row i owns the entries `offsets[i]` to `offsets[i + 1]`, in order of column. Each kernel is serial
over the range `start` to `stop`, and its dense arguments are `padded`. Indices are made unsigned so
that Numba does not test each one for being negative.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Indices
from .compiled import kernel
from .lanes import LANES, load, repeat, store, total


@kernel
def multiply(
    offsets: Indices, cols: Indices, values: Floats, block: Floats, out: Floats,
    start: int, stop: int,
) -> None:  # fmt: skip
    """out = S @ block, for a range of rows."""
    one = np.uint64(1)
    for row in range(start, stop):
        first, last = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        for lane in range(0, block.shape[1], LANES):
            # Two running sums, so that one addition need not wait for the one before.
            even = odd = repeat(0.0)
            entry = first
            while entry + one < last:
                even += repeat(values[entry]) * load(block, cols[entry], lane)
                odd += repeat(values[entry + one]) * load(block, cols[entry + one], lane)
                entry += one + one
            if entry < last:
                even += repeat(values[entry]) * load(block, cols[entry], lane)
            store(out, row, lane, even + odd)


@kernel
def multiply_transposed(
    offsets: Indices, cols: Indices, values: Floats, block: Floats, out: Floats,
    start: int, stop: int,
) -> None:  # fmt: skip
    """out += S.T @ block, for a range of columns."""
    for row in range(len(offsets) - 1):
        first = _first_from(cols, offsets[row], offsets[row + 1], start)
        last = _first_from(cols, first, offsets[row + 1], stop)
        for lane in range(0, block.shape[1], LANES):
            factor = load(block, row, lane)
            for entry in range(np.uint64(first), np.uint64(last)):
                col = cols[entry]
                store(out, col, lane, load(out, col, lane) + repeat(values[entry]) * factor)


@kernel
def _first_from(cols: Indices, low: int, high: int, col: int) -> int:
    """The first entry from `low` to `high` whose column is at least `col`."""
    if low == high or cols[low] >= col:
        return low
    if cols[high - 1] < col:
        return high
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if cols[middle] < col else (low, middle)
    return high


@kernel
def sample_product(
    rows: Indices, cols: Indices, left: Floats, right: Floats, out: Floats, start: int, stop: int
) -> None:
    """out[e] = left[rows[e]] . right[cols[e]], for a range of entries in any order."""
    for entry in range(np.uint64(start), np.uint64(stop)):
        out[entry] = _dot(left, rows[entry], right, cols[entry])


@kernel
def squared_misfits(
    offsets: Indices, cols: Indices, values: Floats, left: Floats, right: Floats, out: Floats,
    start: int, stop: int,
) -> None:  # fmt: skip
    """out[i] = the sum of (value - left[i] . right[col])^2 over row i, for a range of rows."""
    for row in range(start, stop):
        squares = 0.0
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            squares += (values[entry] - _dot(left, row, right, cols[entry])) ** 2
        out[row] = squares


@kernel
def _dot(left: Floats, row: int, right: Floats, col: int) -> float:
    products = load(left, row, 0) * load(right, col, 0)
    for lane in range(LANES, left.shape[1], LANES):
        products += load(left, row, lane) * load(right, col, lane)
    return total(products)  # type: ignore[no-any-return]


@kernel
def count_entries(rows: Indices, cols: Indices, per_row: Indices, per_col: Indices) -> bool:
    """Count each row's and column's entries; say whether they come in row-major order."""
    in_order = True
    previous = np.int64(0)
    for entry in range(len(rows)):
        row, col = np.uint32(rows[entry]), np.uint32(cols[entry])
        per_row[row] += 1
        per_col[col] += 1
        position = np.int64(row) * len(per_col) + np.int64(col)
        in_order &= bool(position >= previous)
        previous = position
    return in_order


@kernel
def has_repeats(offsets: Indices, cols: Indices) -> bool:
    repeats = 0
    for row in range(len(offsets) - 1):
        for entry in range(np.uint64(offsets[row] + 1), np.uint64(offsets[row + 1])):
            repeats += cols[entry] == cols[entry - np.uint64(1)]
    return repeats > 0


@kernel
def copy_between(array: NDArray[Any], gaps: Indices, out: NDArray[Any]) -> None:
    """Copy all but the elements at `gaps`, which are in order."""
    first = 0
    for skipped in range(len(gaps) + 1):
        last = gaps[skipped] - skipped if skipped < len(gaps) else len(out)
        for place in range(np.uint64(first), np.uint64(last)):
            out[place] = array[place + np.uint64(skipped)]
        first = last


@kernel
def column_moments(cols: Indices, values: Floats, out: Floats) -> None:
    """For each column: its first value, which replaces NaN, and the sum and squares about that."""
    for entry in range(len(cols)):
        col = np.uint32(cols[entry])
        if np.isnan(out[col, 0]):
            out[col, 0] = values[entry]
        deviation = values[entry] - out[col, 0]
        out[col, 1] += deviation
        out[col, 2] += deviation * deviation


@kernel
def transpose(
    offsets: Indices, cols: Indices, values: Floats, cursors: Indices,
    sorted_rows: Indices, sorted_values: Floats, start: int, stop: int,
) -> None:  # fmt: skip
    """`sort_by_key` for entries in row-major order, whose rows need not be written out."""
    for row in range(len(offsets) - 1):
        first = _first_from(cols, offsets[row], offsets[row + 1], start)
        last = _first_from(cols, first, offsets[row + 1], stop)
        for entry in range(np.uint64(first), np.uint64(last)):
            col = np.uint32(cols[entry])
            place = np.uint64(cursors[col])
            cursors[col] += 1
            sorted_rows[place] = row
            sorted_values[place] = values[entry]


@kernel
def sort_by_key(
    keys: Indices, others: Indices, values: Floats, cursors: Indices,
    sorted_others: Indices, sorted_values: Floats, start: int, stop: int,
) -> None:  # fmt: skip
    """One pass of a stable counting sort, for a range of keys; `cursors` start as the offsets."""
    for entry in range(len(keys)):
        key = np.uint32(keys[entry])
        if start <= key < stop:
            place = np.uint64(cursors[key])
            cursors[key] += 1
            sorted_others[place] = others[entry]
            sorted_values[place] = values[entry]
