"""Making a solver's guesses look like, and keep to the limits of, the values in their columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Indices

DIGITS = 12  # significant ones: what lies beyond is the arithmetic's, and not the user's
NEIGHBOURS = 12  # the known values nearest in size, which show how many decimals a fill gets
WALL = 5, 0.05  # an extreme that so many cells share, and this share of them, is the scale's end


@dataclass(frozen=True, eq=False)
class Style:
    """What one column's known values say of any other value in it."""

    sizes: Floats  # absolute values, in order
    places: Indices  # the decimals of a number of about each size
    is_whole: bool
    has_zero: bool
    low: float  # limits that it never passes; they may be infinite
    high: float

    @classmethod
    def of(cls, column: Floats) -> Self:
        known = column[~np.isnan(column)]
        if not len(known):
            return cls(np.zeros(1), np.full(1, DIGITS), False, True, -np.inf, np.inf)
        sizes = np.sort(np.abs(known))[:: len(known) // 2000 + 1]
        width = min(NEIGHBOURS, len(sizes))
        windows = np.sort(np.lib.stride_tricks.sliding_window_view(decimal_places(sizes), width))
        # One pasted 0.3333333 among a dozen values is not their habit.
        places = windows[:, -2 if width == NEIGHBOURS else -1]
        places = np.pad(places, (width // 2, (width - 1) // 2), "edge")
        is_whole, has_zero = bool((known == known.round()).all()), bool((known == 0).any())
        return cls(sizes, places, is_whole, has_zero, _floor(known), -_floor(-known))

    def tidy(self, guesses: Floats) -> Floats:
        """Round them, but never to a 0 that the column has no precedent for."""
        guesses = np.clip(guesses, self.low, self.high)
        guesses[np.abs(guesses) < 1e-9 * self.sizes[0]] = 0  # what an exact fit makes of 0
        tidied = _round(guesses, self._places_for(guesses))
        if not self.has_zero:
            vanished = tidied == 0
            if not self.is_whole:
                tidied[vanished] = _round(guesses[vanished], 1 - _exponent(guesses[vanished]))
            if self.low == 0 or self.high == 0:  # all its values have one sign
                least = 1.0 if self.is_whole else self.sizes[0]
                tidied[tidied == 0] = least if self.low == 0 else -least
        return tidied + 0.0  # which turns -0.0 into 0.0

    def tidy_interval(self, low: Floats, fills: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Rounding inwards loses no value that the column could hold. The fill stays inside."""
        steps = 10.0 ** (places := self._places_for(fills))
        low, high = np.clip(low, self.low, self.high), np.clip(high, self.low, self.high)
        low, high = np.ceil(low * steps) / steps, np.floor(high * steps) / steps
        return np.minimum(_round(low, places), fills), np.maximum(_round(high, places), fills)

    def written(self, values: Floats, fewest_places: int = 0) -> list[str]:
        """Tidied values as text, with as many decimals as their neighbours."""
        places = np.maximum(self._places_for(values), decimal_places(np.abs(values)))
        places = np.maximum(places, fewest_places)
        return [
            f"{value:.{count}f}" if count < DIGITS - 3 and abs(value) < 1e16 else repr(value)
            for value, count in zip(values.tolist(), places.tolist(), strict=True)
        ]

    def _places_for(self, values: Floats) -> Indices:
        nearest = np.searchsorted(self.sizes, np.abs(values)).clip(max=len(self.sizes) - 1)
        return np.asarray(self.places[nearest])


def styles_of(table: Floats) -> list[Style]:
    return [Style.of(column) for column in table.T]


def with_fills(table: Floats, guesses: Floats, styles: list[Style]) -> Floats:
    """The table with tidied guesses in its gaps. Where a guess is NaN, the gap stays."""
    filled = table.copy()
    for column, style in enumerate(styles):
        gaps = np.isnan(table[:, column]) & ~np.isnan(guesses[:, column])
        filled[gaps, column] = style.tidy(guesses[gaps, column])
    return filled


def decimal_places(sizes: Floats) -> Indices:
    """How many decimals it takes to write each of these numbers, which are not negative."""
    places = DIGITS - 1 - _exponent(sizes)
    digits = np.round(sizes * 10.0**places)
    zeros = sum(digits % 10.0**power == 0 for power in range(1, DIGITS + 1))
    return np.asarray(np.maximum(places - zeros, 0))


def _exponent(values: Floats) -> Indices:
    return np.asarray(np.floor(np.log10(np.where(np.abs(values) > 1e-280, np.abs(values), 1))), int)


def _round(values: Floats, places: Indices) -> Floats:
    rounded = np.empty(len(values))
    for count in np.unique(places):
        rounded[places == count] = values[places == count].round(count)
    return rounded + 0.0


def _floor(known: Floats) -> float:
    least = known.min()
    if np.count_nonzero(known == least) >= max(WALL[0], WALL[1] * len(known)):
        return float(least)
    return 0.0 if least >= 0 else -np.inf
