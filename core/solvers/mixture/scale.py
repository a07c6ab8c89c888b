"""The scale on which a table's columns are modelled: standard units, of logarithms if skewed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Floats, Indices

SHIFTS = np.array([0.03, 0.1, 0.3, 1, 3])  # from a column's end to the pole, in its deviations
PRICE_OF_SHIFT = 2.0  # in log-likelihood: a shifted logarithm must earn its extra parameter
FEWEST_LEVELS = 6  # a column with fewer distinct values has no shape to straighten


@dataclass(frozen=True, eq=False)
class Scale:
    """z = (y - centre) / unit. Where `sign` is 0, y is x; elsewhere it is log(sign x + shift)."""

    sign: Floats
    shift: Floats
    floor: Floats  # for sign x + shift, which a new row may take below zero; 1 where sign is 0
    centre: Floats
    unit: Floats

    @classmethod
    def linear(cls, table: Floats) -> Self:
        zeros = np.zeros(table.shape[1])
        return cls(zeros, zeros, zeros + 1, *_centres_and_units(table))

    @classmethod
    def straightened(cls, table: Floats) -> Self:
        """Each column takes the logarithm, if any, under which it is likeliest to be Gaussian."""
        sign, shift = np.array([_best_logarithm(x[~np.isnan(x)]) for x in table.T]).T
        floor = np.where(sign == 0, 1, np.nanmin(sign * table + shift, axis=0) / 10)
        unscaled = cls(sign, shift, floor, np.zeros(len(sign)), np.ones(len(sign)))
        return cls(sign, shift, floor, *_centres_and_units(unscaled.forward(table)))

    def forward(self, table: Floats) -> Floats:
        logarithms = np.log(np.maximum(self.sign * table + self.shift, self.floor))
        return (np.where(self.sign == 0, table, logarithms) - self.centre) / self.unit

    def back(self, z: Floats, cols: Indices) -> Floats:
        """The values in these columns that `z` stands for."""
        sign, y = self.sign[cols], z * self.unit[cols] + self.centre[cols]
        if not sign.any():
            return y
        return np.where(sign == 0, y, sign * (np.exp(np.clip(y, -200, 200)) - self.shift[cols]))

    def slope(self, table: Floats) -> Floats:
        """|dz/dx| at each cell."""
        inner = np.maximum(self.sign * table + self.shift, self.floor)
        return np.asarray(1 / (self.unit * inner))


def _centres_and_units(table: Floats) -> tuple[Floats, Floats]:
    return np.nanmean(table, axis=0), np.maximum(np.nanstd(table, axis=0), 1e-100)


def _best_logarithm(values: Floats) -> tuple[float, float]:
    if len(np.unique(values)) < FEWEST_LEVELS:
        return 0.0, 0.0
    deviation, low, high = values.std(), values.min(), values.max()
    signs = np.repeat([1.0, -1.0], len(SHIFTS))
    shifts = np.concatenate([deviation * SHIFTS - low, deviation * SHIFTS + high])
    prices = np.full(len(signs), PRICE_OF_SHIFT)
    if low > 0:
        signs, shifts, prices = np.append(signs, 1), np.append(shifts, 0), np.append(prices, 0)
    y = np.log(np.maximum(signs[:, None] * values + shifts[:, None], 1e-300))
    # The mean of y is the Jacobian's share: without it, squeezing a column would always pay.
    gains = np.log(deviation / np.maximum(y.std(axis=1), 1e-12)) - y.mean(axis=1)
    best = (len(values) * gains - prices).argmax()
    return (signs[best], shifts[best]) if len(values) * gains[best] > prices[best] else (0.0, 0.0)
