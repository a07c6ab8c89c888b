"""What clipping at black and white does to Gaussian noise, and how to undo its bias."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from ..problems.picture import WHITE

Tones = NDArray[np.floating[Any]]
STEPS = 8192


def looks_clipped(tones: Tones) -> bool:
    """Whether the tones reach black or white, and never pass them."""
    low, high = tones.min(), tones.max()
    return bool(low >= 0 and high <= WHITE and (low == 0 or high == WHITE))


def variance_left(cut: Floats) -> Floats:
    """How much of the noise's variance is left when a share `cut` of it is clipped at one end."""
    edge = ndtri(np.clip(cut, 1e-9, 1 - 1e-9))
    density = np.exp(-(edge**2) / 2) / np.sqrt(2 * np.pi)
    mean = edge * cut + density
    return np.asarray(1 - cut + edge * mean - mean**2)


class ClippedNoise:
    """The mean and variance of clip(tone + noise), tabulated for every true tone."""

    def __init__(self, sigma: float) -> None:
        tones = np.linspace(0, WHITE, 256)
        low, high = -tones / sigma, (WHITE - tones) / sigma
        below, above = ndtr(low), ndtr(-high)
        at_low, at_high = np.exp(-(np.array([low, high]) ** 2) / 2) / np.sqrt(2 * np.pi)
        shift = low * below + high * above + at_low - at_high
        inside = 1 - below - above + low * at_low - high * at_high
        shares = low**2 * below + high**2 * above + inside - shift**2
        # Tabulated again by the mean, since looking up a picture is far quicker than interpolating.
        self._tones, self._shares = (
            np.interp(np.linspace(0, WHITE, STEPS + 1), tones + sigma * shift, each).astype("f4")
            for each in (tones, shares)
        )

    def true_tones(self, means: Tones) -> Tones:
        """A denoiser finds the mean, which clipping has pushed towards grey: push it back."""
        return _look_up(self._tones, means)

    def variance_shares(self, means: Tones) -> Tones:
        """How much of the noise's variance is left where the clipped tones have these means."""
        return _look_up(self._shares, means)


def _look_up(table: Tones, means: Tones) -> Tones:
    return table.take((means * (STEPS / WHITE) + 0.5).astype(np.intp), mode="clip")
