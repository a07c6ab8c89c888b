"""Mixtures of parts: fitting them by EM, and predicting a cell from the rest of its row."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Generic, Self, TypeVar

import numpy as np
from numpy.random import Generator

from ...arrays import Flags, Floats
from .parts import Conditional, Fit, Parts

TAILS = 8  # rows are shared out by Student's t with these degrees of freedom, which is less rash
AT_ONCE = 30_000  # cells times parts: so many stay in the cache

Kind = TypeVar("Kind", bound=Parts)


@dataclass(frozen=True, eq=False)
class Mixtures(Generic[Kind]):
    """Several independent mixtures, whose parts lie side by side so as to be fitted together."""

    parts: Kind
    sizes: tuple[int, ...]  # how many parts each mixture has
    counts: Floats  # how many rows each part owns

    @classmethod
    def fitted(
        cls, table: Floats, parts: Kind, sizes: tuple[int, ...], shares: Floats, steps: int
    ) -> Self:
        """Take `steps` steps of EM, from these parts and their shares of each row."""
        known = np.count_nonzero(~np.isnan(table), axis=1)
        for step in range(1, steps + 1):
            parts = parts.refitted(table, shares)
            mixtures = cls(parts, sizes, shares.sum(axis=1))
            if step < steps and max(sizes) > 1:
                shares = mixtures._shares(parts.fit_of(table), known)
        return mixtures

    def predict(self, table: Floats, wanted: Flags) -> Conditional:
        """Each mixture's mean and variance for the wanted cells. A known one is hidden first."""
        pieces = min(int(wanted.sum()) * sum(self.sizes) // AT_ONCE + 1, len(table) // 50 + 1)
        split = zip(np.array_split(table, pieces), np.array_split(wanted, pieces), strict=True)
        return Conditional(*np.concatenate([self._predict(*piece) for piece in split], axis=2))

    def _predict(self, table: Floats, wanted: Flags) -> Conditional:
        fit, (mean, variance) = self.parts.condition(table, wanted)
        variance = np.maximum(variance, 1e-14)
        rows, values = np.nonzero(wanted)[0], table[wanted]
        hidden, known = ~np.isnan(values), np.count_nonzero(~np.isnan(table), axis=1)
        distance, others = fit.distance.take(rows, 1), known[rows] - hidden
        if hidden.any():  # a cell must have no say in which part predicts it
            distance -= hidden * (np.nan_to_num(values) - mean) ** 2 / variance
            log_volume = fit.log_volume.take(rows, 1) - hidden * np.log(variance)
            shares = self._shares(Fit(distance, log_volume), others)
        else:
            shares = self._shares(fit, known).take(rows, 1)
        # Under Student's t, a row that is strange in its other cells is less predictable.
        variance *= (TAILS + np.maximum(distance, 0)) / (TAILS + others)
        members = np.repeat(np.eye(len(self.sizes)), self.sizes, axis=1)
        overall = members @ (shares * mean)
        squares = members @ (shares * (variance + mean * mean))
        return Conditional(overall, np.maximum(squares - overall**2, 1e-14))

    def _shares(self, fit: Fit, known: Floats) -> Floats:
        """The chance that each part, and no other of its mixture, made each row."""
        if max(self.sizes) == 1:
            return np.ones(fit.distance.shape)
        shares: Floats = np.log(TAILS + np.maximum(fit.distance, 0))
        shares *= -(TAILS + known) / 2
        shares += np.log(self.counts + 1e-9)[:, None] - fit.log_volume / 2
        for start, stop in pairwise(accumulate(self.sizes, initial=0)):
            own = shares[start:stop]
            np.exp(np.maximum(own - own.max(axis=0), -60), out=own)
            own /= own.sum(axis=0)
        return shares


def random_shares(points: Floats, sizes: tuple[int, ...], rng: Generator) -> Floats:
    """For each mixture, pick a row for each part, and give every row to the nearest of those."""
    shares = []
    for size in sizes:
        centres = points[rng.choice(len(points), size, replace=False)]
        nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        shares.append(nearest == np.arange(size)[:, None])
    return np.concatenate(shares).astype(float)
