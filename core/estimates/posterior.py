"""Estimates that know how uncertain they are, and their means and standard deviations."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Floats, Indices, Shape
from ..linalg.lowrank import LowRank, ThinSVD
from ..linalg.packed import pair_products

View = Callable[[LowRank], Floats]  # picks the entries that someone wants to see


@dataclass(frozen=True, eq=False)
class Posterior:
    """Predicts by its mean. Its spectrum and incoherence are those of `current`."""

    current: LowRank
    rank: int  # the columns that are switched on
    noise: LowRank  # each entry's noise variance, for predicting new observations

    @property
    def shape(self) -> Shape:
        return self.current.shape

    def svd(self) -> ThinSVD:
        return self.current.svd()

    def predict(self, rows: Indices, cols: Indices) -> Floats:
        return self.mean(lambda matrix: matrix.predict(rows, cols))

    def to_array(self) -> Floats:
        return self.mean(LowRank.to_array)

    def mean(self, view: View) -> Floats:
        return view(self.current)

    @property
    def nbytes(self) -> int:
        return self.current.nbytes + self.noise.nbytes

    def premultiplied(self, matrix: Floats) -> Self:
        return replace(self, current=self.current.premultiplied(matrix))


@dataclass(frozen=True, eq=False)
class Draws(Posterior):
    """A Markov chain's latest draw, and evenly thinned earlier ones: none during burn-in."""

    draws: tuple[LowRank, ...] = ()

    def mean(self, view: View) -> Floats:
        # Products are averaged, never factors: a column's sign and place are not identified.
        draws = self.draws or (self.current,)
        total = view(draws[0])
        for draw in draws[1:]:
            total += view(draw)
        return total / len(draws)

    @property
    def parts(self) -> tuple[LowRank, ...]:
        """What it holds in memory. Later steps of the chain share the draws."""
        return self.current, self.noise, *self.draws

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self.parts)

    def premultiplied(self, matrix: Floats) -> Self:
        draws = tuple(draw.premultiplied(matrix) for draw in self.draws)
        return replace(super().premultiplied(matrix), draws=draws)


@dataclass(frozen=True, eq=False)
class Gaussians(Posterior):
    """Independent Gaussian rows in both factors; `current` holds their means."""

    left_covariances: Floats  # packed, one for each row
    right_covariances: Floats

    def variances(self) -> LowRank:
        """Var(m . n) = <m m^T + V, W> + <V, n n^T>, which is itself a matrix of low rank."""
        first, second = np.tril_indices(self.current.rank)
        twice = np.where(first == second, 1.0, 2.0)  # packing holds each off-diagonal pair once
        left, right = twice * self.left_covariances, self.right_covariances
        return LowRank(twice * pair_products(self.current.left) + left, right) + LowRank(
            left, pair_products(self.current.right)
        )

    @property
    def nbytes(self) -> int:
        return self.current.nbytes + self.left_covariances.nbytes + self.right_covariances.nbytes

    def premultiplied(self, matrix: Floats) -> Self:
        covariances = matrix**2 @ self.left_covariances
        return replace(super().premultiplied(matrix), left_covariances=covariances)
