"""The range of a picture's numbers, whatever their units, and how to make grey levels of them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Flags, Floats
from ..problems.picture import WHITE, WILDEST
from .tiles import sample

Span = tuple[float, float]  # the values of black and of white

LOOKED_AT = 1_000_000  # values, which are enough to tell a picture's range
STRAYS = 0.005  # the share at each end that may be stars, or hot or dead pixels
DIM = 1 / 3  # of the range from black to white: a picture within less is dark or flat
BLOCK = 16  # pixels a side, over which noise averages out
FEWEST_STEPS = 64  # of whole numbers, from black to white: with fewer, rounding passes for noise
PLAIN_NOISE = 4  # grey levels


def nominal_span(tones: np.ndarray) -> Span:
    """The type's range or, if the type does not say, the least usual one that holds the tones."""
    if tones.dtype.kind == "u" and tones.itemsize <= 2:
        return 0, np.iinfo(tones.dtype).max
    least, most = _extremes(tones)
    low, high = _extremes(_block_means(tones))
    if low >= -high / 4 and not 0 < most < 1e-3:
        for white in (1, 255, 65535) if tones.dtype.kind == "f" else (255, 65535):
            if high < 1.5 * white and most < 5 * white:
                return 0, white
    return least, most if most > least else least + 1


def contrast_span(tones: np.ndarray, span: Span) -> Span:
    """Where all but a few stray values lie, if the picture is dark or flat. Otherwise `span`."""
    few = tones.flat[:: tones.size // LOOKED_AT * 6 + 1]  # a step that meets every colour
    few = few[np.isfinite(few)].astype(float)
    low, high = np.quantile(few, [STRAYS, 1 - STRAYS]) if few.size else (0, 0)
    return (float(low), float(high)) if 0 < high - low < DIM * (span[1] - span[0]) else span


@dataclass(frozen=True)
class Levels:
    """Solvers work in grey levels, and expect a picture to use a fair part of their range."""

    black: float  # in the picture's own units
    step: float  # the same, for one grey level

    @classmethod
    def across(cls, span: Span) -> Self:
        return cls(span[0], (span[1] - span[0]) / WHITE)

    @classmethod
    def suiting(cls, tones: np.ndarray, known: Flags, span: Span, sigma: float | None) -> Self:
        """Spread out if the tones are dark or flat, unless the noise is known to be strong."""
        usual, nominal = contrast_span(sample(tones)[sample(known)], span), cls.across(span)
        if usual == span or (sigma or 0) >= PLAIN_NOISE * nominal.step:
            return nominal
        least, most = _extremes(tones, known)
        spread = usual[1] - usual[0]
        # The margins keep the ends of the range from looking like clipped black and white.
        width = max(1.2 * spread, (most - least) * 2 * WHITE / WILDEST)
        if tones.dtype.kind != "f":
            width = max(width, FEWEST_STEPS)
        return cls(usual[0] - 0.1 * spread, width / WHITE)

    def grey(self, tones: np.ndarray) -> Floats:
        return np.asarray((tones.astype(float) - self.black) / self.step)

    def own(self, grey: np.ndarray) -> Floats:
        return np.asarray(self.black + self.step * grey.astype(float))


def limits(tones: np.ndarray, known: Flags, span: Span, sigma: float) -> Span:
    """What a restored value cannot pass: black and white, unless the picture itself does."""
    if tones.dtype.kind == "u" and span == (0, np.iinfo(tones.dtype).max):
        return span
    if span[0] != 0:
        black, white = -math.inf, math.inf
    else:
        least, most = _extremes(tones, known)
        black, white = span
        if least < black or most > white:  # by its noise alone, or in truth?
            low, high = _extremes(_block_means(np.where(known[..., None], tones, np.nan)))
            if least < black - 6 * sigma or low < black - sigma / 2:
                black = -math.inf
            if most > white + 6 * sigma or high > white + sigma / 2:
                white = math.inf
    if tones.dtype.kind == "f":
        return black, white
    return max(black, np.iinfo(tones.dtype).min), min(white, np.iinfo(tones.dtype).max)


def _extremes(values: np.ndarray, known: Flags | None = None) -> Span:
    finite = values[
        np.isfinite(values) if known is None else np.isfinite(values) & known[..., None]
    ]
    return (float(finite.min()), float(finite.max())) if finite.size else (0, 0)


def _block_means(tones: np.ndarray) -> Floats:
    """Of the finite values, in each colour; NaN for a block with few of them."""

    def sums(values: np.ndarray) -> Floats:
        for axis in (0, 1):
            starts = np.arange(0, max(values.shape[axis] - BLOCK, 0) + 1, BLOCK)
            values = np.add.reduceat(values, starts, axis, float)
        return values

    finite = np.isfinite(tones)
    counts = sums(finite)
    return sums(np.where(finite, tones, 0)) / np.where(counts > counts.max() / 8, counts, np.nan)
