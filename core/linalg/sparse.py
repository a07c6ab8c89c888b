"""Sparse matrices whose entries may repeat, as they do in sampling with replacement."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats, Indices, Shape
from ..errors import InputError
from .kernels import sparse_kernels
from .kernels.lanes import LANES, blank, padded
from .threads import spread


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where the entries are, in row-major order."""

    cols: Indices
    offsets: Indices  # offsets[i] entries lie in the rows before i
    col_offsets: Indices  # the same for columns

    @property
    def shape(self) -> Shape:
        return len(self.offsets) - 1, len(self.col_offsets) - 1

    @cached_property
    def rows(self) -> Indices:
        return np.repeat(np.arange(self.shape[0], dtype=np.int32), np.diff(self.offsets))


@dataclass(frozen=True, eq=False)
class Sparse:
    """Values on a pattern. In products, repeated entries add up."""

    pattern: Pattern
    values: Floats

    @classmethod
    def from_entries(cls, rows: Indices, cols: Indices, values: Floats, shape: Shape) -> Self:
        """From entries in any order, which the caller has checked to lie inside `shape`."""
        # One array type each, or Numba would compile the kernels again for the next.
        rows, cols = (np.require(index, np.int32, ["C", "W"]) for index in (rows, cols))
        values = np.require(values, np.float64, ["C", "W"])
        offsets, col_offsets = (np.zeros(side + 1, np.int64) for side in shape)
        in_order = sparse_kernels.count_entries(rows, cols, offsets[1:], col_offsets[1:])
        offsets, col_offsets = offsets.cumsum(), col_offsets.cumsum()
        if in_order:
            return cls(Pattern(cols, offsets, col_offsets), values)
        rows, values = _sort(sparse_kernels.sort_by_key, col_offsets, cols, rows, values)
        cols = Pattern(rows, col_offsets, offsets).rows
        cols, values = _sort(sparse_kernels.sort_by_key, offsets, rows, cols, values)
        return cls(Pattern(cols, offsets, col_offsets), values)

    @property
    def shape(self) -> Shape:
        return self.pattern.shape

    def transposed(self) -> Self:
        pattern = self.pattern
        entries = pattern.offsets, pattern.cols, self.values
        rows, values = _sort(sparse_kernels.transpose, pattern.col_offsets, *entries)
        flipped = Pattern(rows, pattern.col_offsets, pattern.offsets)
        return replace(self, pattern=flipped, values=values)

    def times(self, block: Floats) -> Floats:
        _check_height(block, self.shape[1])
        return self._product(sparse_kernels.multiply, self.pattern.offsets, block)

    def transposed_times(self, block: Floats) -> Floats:
        _check_height(block, self.shape[0])
        return self._product(sparse_kernels.multiply_transposed, self.pattern.col_offsets, block)

    def distance(self, left: Floats, right: Floats) -> float:
        """From left @ right.T, over the entries. It needs no array as long as they are."""
        pattern, squares = self.pattern, np.empty(len(left))
        arguments = pattern.offsets, pattern.cols, self.values, padded(left), padded(right), squares
        cost = 1 + left.shape[1] // LANES
        spread(sparse_kernels.squared_misfits, pattern.offsets, cost, *arguments)
        return float(np.sqrt(squares.sum()))

    def _product(self, kernel: Callable[..., None], out_offsets: Indices, block: Floats) -> Floats:
        width = block.shape[1]
        out = blank(len(out_offsets) - 1, width)
        arguments = self.pattern.offsets, self.pattern.cols, self.values, padded(block), out
        spread(kernel, out_offsets, -(-width // LANES), *arguments)
        return out[:, :width]


def _check_height(block: Floats, height: int) -> None:
    """A user's solver may pass anything, and a kernel would read past its end."""
    if block.ndim != 2 or len(block) != height:
        raise InputError(f"This product needs a block of {height} x k, not {block.shape}.")


def _sort(
    kernel: Callable[..., None], offsets: Indices, first: Indices, second: Indices, values: Floats
) -> tuple[Indices, Floats]:
    """The entries' other index and their values, in order of the index that has `offsets`."""
    result = np.empty_like(second), np.empty_like(values)
    spread(kernel, offsets, 2, first, second, values, offsets.copy(), *result)
    return result
