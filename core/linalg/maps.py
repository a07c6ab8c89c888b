"""Matrices that are known only by their products with thin blocks."""

from dataclasses import dataclass
from typing import Protocol

from ..arrays import Floats, Shape


class LinearMap(Protocol):
    """All that the truncated SVD needs of a matrix M."""

    @property
    def shape(self) -> Shape: ...

    def times(self, block: Floats) -> Floats:
        """M @ block."""

    def transposed_times(self, block: Floats) -> Floats:
        """M.T @ block."""


@dataclass(frozen=True, eq=False)
class Dense:
    """An ordinary array."""

    array: Floats

    @property
    def shape(self) -> Shape:
        return self.array.shape[0], self.array.shape[1]

    def times(self, block: Floats) -> Floats:
        return self.array @ block

    def transposed_times(self, block: Floats) -> Floats:
        return (block.T @ self.array).T


@dataclass(frozen=True, eq=False)
class Sum:
    """first + weight * second, never added up: low-rank plus sparse stays cheap to apply."""

    first: LinearMap
    weight: float
    second: LinearMap

    @property
    def shape(self) -> Shape:
        return self.first.shape

    def times(self, block: Floats) -> Floats:
        return self.first.times(block) + self.weight * self.second.times(block)

    def transposed_times(self, block: Floats) -> Floats:
        first, second = self.first.transposed_times(block), self.second.transposed_times(block)
        return first + self.weight * second
