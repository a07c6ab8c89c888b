"""The spectrum of a picture's quietest blocks, which hold noise and little else.

A block is judged quiet by half of its cosines and measured by the other half. Judging and
measuring by the same ones would favour blocks whose noise is low by luck.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dctn
from scipy.ndimage import maximum_filter, minimum_filter

from ..arrays import Flags, Floats, Singles
from ..problems.picture import WHITE
from .colours import to_opponent
from .smooth_fill import smooth_fill

BLOCK = 16
MOST_BLOCKS = 6000
LEAST_KNOWN = 0.93  # of a block's pixels
BLANK = 7  # the side of a square of one tone that noise would not leave
MOST_CUT, LEAST_NOISY = 0.5, 0.3
QUIET_SHARE, FEWEST_QUIET = 0.1, 16

_DOWN, _ACROSS = np.indices((BLOCK, BLOCK)).reshape(2, -1)
_BAND = np.digitize(np.hypot(_DOWN, _ACROSS), [0.5, 1.5, 2.9, 5.2, 7.9, 11, 15.2]) - 1
_HALF = (_DOWN + _ACROSS + (_DOWN > _ACROSS)) % 2
_MEMBERS = np.array([[(band == _BAND) & (half == _HALF) for band in range(7)] for half in (0, 1)])
COSINES = _MEMBERS.sum(axis=2)  # in each half of each band
_JUDGED = np.array([0.3, 2, 5, 6, 4, 2, 0.5])  # how much each band counts towards loudness


@dataclass(frozen=True, eq=False)
class Blocks:
    power: Floats  # blocks x components x halves x bands: the mean square of the cosines
    tones: Floats  # each block's mean
    cut: Floats  # the share of each block that is pure black or white

    @classmethod
    def of(cls, picture: Singles, known: Flags, less: Singles | float = 0) -> Self:
        """Overlapping blocks from all over a picture at least BLOCK a side, but for blank ones.

        `less` is taken off the picture before its power is measured.
        """
        step = max(4, int(np.ceil(np.sqrt(known.size / MOST_BLOCKS))))

        def blocks(array: np.ndarray) -> np.ndarray:
            return sliding_window_view(array, (BLOCK, BLOCK), (0, 1))[::step, ::step]

        usable = blocks(known).mean(axis=(2, 3)) >= LEAST_KNOWN
        filled = smooth_fill(picture, known)
        pixels = blocks(to_opponent(filled - less))[usable]
        squares = dctn(pixels, axes=(2, 3), norm="ortho").reshape(*pixels.shape[:2], BLOCK**2) ** 2
        power = np.tensordot(squares, _MEMBERS / COSINES[..., None], (2, 2))
        tones = blocks(filled.mean(axis=2))[usable].mean(axis=(1, 2))
        cut = blocks(((filled == 0) | (filled == WHITE)).mean(axis=2))[usable].mean(axis=(1, 2))
        # A drawing, a border or a burnt-out sky has no noise to measure, and nor have its edges.
        blank = maximum_filter(filled[..., 0], BLANK) == minimum_filter(filled[..., 0], BLANK)
        noisy = ~blocks(blank)[usable].any(axis=(1, 2)) & (cut < MOST_CUT)
        if noisy.sum() < LEAST_NOISY * np.sum((cut < MOST_CUT) | (tones > WHITE / 2)):
            noisy[:] = True
        return cls(power[noisy], tones[noisy], cut[noisy])


def quiet_power(power: Floats, share: float = QUIET_SHARE) -> Floats:
    """Components x bands: the typical power of the quietest of these blocks."""
    count = min(max(FEWEST_QUIET, int(share * len(power))), len(power))
    usual = np.quantile(power.mean(axis=2), 0.25, axis=0)
    usual = np.maximum(usual, 0.1 * usual[:, 2:3]) + 1e-3
    loudness = (power / usual[:, None]) @ _JUDGED
    loudness = loudness + 0.5 * loudness.mean(axis=1, keepdims=True)
    quiet = np.argpartition(loudness, count - 1, axis=0)[:count, :, ::-1, None]
    medians = np.median(np.take_along_axis(power, quiet, axis=0), axis=0)
    means = medians / (1 - 2 / (9 * COSINES)) ** 3  # of a chi-squared variable with that median
    return np.asarray(np.average(means, axis=1, weights=np.broadcast_to(COSINES, means.shape)))
