"""Finding values so wild, such as -999 among tens, that no model should learn from them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from ...arrays import Flags, Floats
from .families import single_factors
from .scale import Scale

WIDTHS, LOG_WIDTHS = 4, 1.5  # how far beyond the bulk of a column's values is wild
LARGEST_SHARE = 0.2  # a value that is more common than this is part of the column


@dataclass(frozen=True, eq=False)
class Fences:
    """The least and greatest value that each column is believed to take."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, table: Floats, rng: Generator) -> Self:
        low, high = np.array([_fences(x[~np.isnan(x)]) for x in table.T]).T
        tame = cls(low, high).without_wild(table)
        wild = np.isnan(tame) & ~np.isnan(table)
        if wild.any() and table.shape[1] > 1:
            # A giant is no mistake if the rest of its row says so too.
            scale = Scale.linear(tame)
            z = scale.forward(table)
            expected = single_factors(scale.forward(tame), 1, rng).predict(z, wild).mean[0]
            borne_out = wild.copy()
            borne_out[wild] = np.abs(z[wild] - expected) < np.abs(z[wild]) * 2 / 3
            low = np.minimum(low, np.where(borne_out, table, np.inf).min(axis=0))
            high = np.maximum(high, np.where(borne_out, table, -np.inf).max(axis=0))
        return cls(low, high)

    def without_wild(self, table: Floats) -> Floats:
        return np.where(self.outside(table), np.nan, table)

    def outside(self, table: Floats) -> Flags:
        return (table < self.low) | (table > self.high)


def _fences(values: Floats) -> tuple[float, float]:
    """Judged on distinct values, so that neither many -999s nor many zeros hide the bulk."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 5 or len(values) < 8:
        return -np.inf, np.inf
    low, high = -_upper_fence(-levels[::-1]), _upper_fence(levels)
    usual = (counts > max(LARGEST_SHARE * len(values), 2)) | ((levels == 0) & (counts > 1))
    return levels[usual].min(initial=low), levels[usual].max(initial=high)


def _upper_fence(levels: Floats) -> float:
    low, high = _bulk(levels)
    if levels[-2] <= 0:  # a value of the other sign than all the rest needs less to be wild
        return float(high + (WIDTHS if levels[-1] <= 0 else LOG_WIDTHS) * (high - low))
    fence = high + WIDTHS * (high - low)
    if low >= 0:  # amounts often have long tails
        low, high = _bulk(levels[levels > 0])
        fence = max(fence, high * (high / low) ** LOG_WIDTHS)
    return float(fence)


def _bulk(levels: Floats) -> tuple[float, float]:
    outer = max(len(levels) // 10, 1)
    return levels[outer], levels[-1 - outer]
