"""How strong a picture's noise is: in each colour component, at each size of detail and brightness.

The three are taken to be separate, so the level is a spectrum times a curve. All is in grey levels.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Floats
from ..problems.picture import WHITE

COMPONENTS = "Brightness", "Red against blue", "Green against purple"
TONES = np.linspace(0, WHITE, 17)
# Half a wavelength, in pixels, at the middle of each band of the spectrum.
DETAIL_SIZES = np.array([16, 8, 4, 2.5, 1.7, 1.25, 0.9])
_AREAS = np.array([0.006, 0.019, 0.056, 0.118, 0.179, 0.33, 0.292])  # each band's share of all


def ramp(value: Floats | float, nothing: float, everything: float) -> Floats:
    """0 at `nothing`, 1 at `everything`, and a straight line between."""
    return np.asarray(np.clip((value - nothing) / (everything - nothing), 0, 1))


def whiteness(spectrum: Floats) -> Floats:
    """1 if noise is as strong in the finest band as in the next; 0 if it dies away there."""
    return ramp(spectrum[..., -2] / (spectrum[..., -1] + 1e-9), 1.25, 1.1)


@dataclass(frozen=True, eq=False)
class NoiseModel:
    spectrum: Floats  # components x DETAIL_SIZES: the level of white noise that is as strong there
    by_tone: Floats  # components x TONES: what multiplies the level at each brightness
    clipped: bool = False  # whether it is noise of one level that was cut off at black and white

    @classmethod
    def white(cls, sigma: float, channels: int, clipped: bool = False) -> Self:
        spectrum = np.full((channels, len(DETAIL_SIZES)), float(sigma))
        return cls(spectrum, np.ones((channels, len(TONES))), clipped)

    @property
    def components(self) -> tuple[str, ...]:
        return COMPONENTS[: len(self.spectrum)]

    @property
    def levels(self) -> Floats:
        """Each component's standard deviation, at the picture's usual brightness."""
        return np.asarray(np.sqrt(np.average(self.spectrum**2, axis=1, weights=_AREAS)))

    @property
    def sigma(self) -> float:
        """One figure for it all; 0 for a clean picture."""
        return round(float(np.sqrt(np.mean(self.levels**2))), 9)

    def scaled(self, factors: Floats) -> Self:
        """With each component's level multiplied by its factor."""
        return replace(self, spectrum=self.spectrum * factors[:, None])

    def curve(self) -> Floats:
        """Each component's standard deviation at each of TONES."""
        return self.levels[:, None] * self.by_tone
