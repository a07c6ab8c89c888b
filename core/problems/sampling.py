"""Sampling schemes: which entries get observed."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Indices, Shape
from ..options import Configurable, Option

Density = Annotated[float, Option("Share observed", "The share of the entries to observe.", 0, 1)]
LARGEST_SHUFFLE = 1 << 22


@dataclass(frozen=True, kw_only=True)
class Sampling(Configurable):
    def draw(self, shape: Shape, rng: Generator) -> tuple[Indices, Indices]:
        """The rows and columns of the observed entries, in row-major order."""
        return np.divmod(np.sort(self.positions(shape, rng)), shape[1])

    def positions(self, shape: Shape, rng: Generator) -> Indices:
        """The observed entries' positions in the flattened matrix, in any order."""
        raise NotImplementedError

    def select(self, rows: Indices, cols: Indices, shape: Shape, rng: Generator) -> Indices:
        """Which of these entries to keep, where only they exist, as with ratings."""
        return np.sort(self.positions((len(rows), 1), rng))


@dataclass(frozen=True, kw_only=True)
class Everything(Sampling):
    """Every entry, once."""

    name = "everything"
    label = "Everything"

    def positions(self, shape: Shape, rng: Generator) -> Indices:
        return np.arange(shape[0] * shape[1])


@dataclass(frozen=True, kw_only=True)
class Uniform(Sampling):
    """Distinct entries, all equally likely. For one seed, a denser sample holds a sparser one."""

    name = "uniform"
    label = "Uniform"
    density: Density = 0.3

    def positions(self, shape: Shape, rng: Generator) -> Indices:
        # Either way, the sample is the start of a sequence that the density does not affect.
        total = shape[0] * shape[1]
        count = round(self.density * total)
        if total <= LARGEST_SHUFFLE or min(shape) == 1:
            return rng.permutation(total)[:count]
        return _first_distinct(total, count, rng)


def _first_distinct(total: int, count: int, rng: Generator) -> Indices:
    if count == total:
        return np.arange(total)
    draws = first = np.zeros(0, np.int64)
    while len(first) < count:
        expected = total * np.log((total - len(first)) / (total - count))
        draws = np.concatenate([draws, rng.integers(total, size=int(1.01 * expected) + 100)])
        first = np.unique(draws, return_index=True)[1]
    return draws[np.sort(first)[:count]]


@dataclass(frozen=True, kw_only=True)
class WithReplacement(Sampling):
    """Independent uniform draws, so that some entries are observed several times."""

    name = "with-replacement"
    label = "Uniform, with replacement"
    density: Density = 0.3

    def positions(self, shape: Shape, rng: Generator) -> Indices:
        total = shape[0] * shape[1]
        return rng.integers(total, size=round(self.density * total))


@dataclass(frozen=True, kw_only=True)
class PowerLaw(Sampling):
    """Chung-Lu-Vu: a few rows and columns get most of the samples, as popular films do."""

    name = "power-law"
    label = "Power law"
    density: Density = 0.3
    exponent: Annotated[
        float, Option("Degree exponent", "The lower, the more uneven the sampling.", 2, 6)
    ] = 3.0

    def positions(self, shape: Shape, rng: Generator) -> Indices:
        row_weights, col_weights = (self._weights(side, rng) for side in shape)
        scale = self._scale(row_weights, col_weights)
        return np.concatenate([
            row * shape[1] + np.flatnonzero(rng.random(shape[1]) < scale * weight * col_weights)
            for row, weight in enumerate(row_weights)
        ])  # fmt: skip

    def select(self, rows: Indices, cols: Indices, shape: Shape, rng: Generator) -> Indices:
        weights = self._weights(shape[0], rng)[rows] * self._weights(shape[1], rng)[cols]
        chances = self._scale(np.ones(1), weights) * weights
        return np.flatnonzero(rng.random(len(rows)) < chances)

    def _weights(self, count: int, rng: Generator) -> Floats:
        return rng.permutation(np.arange(1.0, count + 1) ** (-1 / (self.exponent - 1)))

    def _scale(self, first: Floats, second: Floats) -> float:
        """The c for which min(1, c first_i second_j) averages to the density."""
        from scipy.optimize import brentq

        second = np.sort(second)
        sums = np.concatenate([[0], second.cumsum()])

        def excess(scale: float) -> float:
            uncapped = second.searchsorted(1 / (scale * first))
            expected = scale * first * sums[uncapped] + len(second) - uncapped
            return float(expected.mean() / len(second) - self.density)

        lowest, highest = self.density / 2, 2 / (first.min() * second[0])
        return float(brentq(excess, lowest, highest)) if self.density else 0.0
