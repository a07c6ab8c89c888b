"""Entries that count unequally, because some are noisier than others."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices
from ..linalg.lowrank import LowRank
from ..linalg.maps import LinearMap
from ..linalg.ridge import Fit, fit_rows
from ..linalg.sparse import Pattern, Sparse
from .operator import Operator

Flip = tuple[Pattern, Indices]  # the transposed pattern, and where each of its entries came from


def flip(pattern: Pattern) -> Flip:
    flipped = Sparse(pattern, np.arange(len(pattern.cols), dtype=float)).transposed()
    return flipped.pattern, flipped.values.astype(np.intp)


class WeightedEntries(Operator):
    """Lengths and the adjoint are those of the inner product sum(weights * a * b)."""

    has_holes = True

    def __init__(self, pattern: Pattern, weights: Floats, flipped: Flip | None = None) -> None:
        """`flipped` saves sorting the same pattern again for each new set of weights."""
        self.pattern, self.weights, self._flipped = pattern, weights, flipped
        self.shape, self.size = pattern.shape, len(weights)

    def forward(self, matrix: LowRank) -> Floats:
        return matrix.predict(self.pattern.rows, self.pattern.cols)

    def adjoint(self, values: Floats) -> LinearMap:
        return Sparse(self.pattern, self.weights * values)

    def transposed(self, values: Floats) -> tuple[Operator, Floats]:
        pattern, order = self._flipped or flip(self.pattern)
        return WeightedEntries(pattern, self.weights[order]), values[order]

    @property
    def safe_step(self) -> float:
        return 1 / float(self.weights.max())

    @property
    def gain(self) -> float:
        return float(self.degrees[0].sum()) / (self.shape[0] * self.shape[1])

    @cached_property
    def degrees(self) -> tuple[Floats, Floats]:
        (m, n), pattern = self.shape, self.pattern
        rows = np.bincount(pattern.rows, self.weights, m)
        return rows.astype(float), np.bincount(pattern.cols, self.weights, n).astype(float)

    def misfit(self, values: Floats, matrix: LowRank) -> float:
        return float(np.sqrt(self.weights @ (values - self.forward(matrix)) ** 2))

    def fit_factor(self, values: Floats, right: Floats, ridge: Floats) -> Fit:
        return fit_rows(Sparse(self.pattern, values), right, ridge, weights=self.weights)
