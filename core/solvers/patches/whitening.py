"""Filtering a picture so that its noise is white, which is what the cut of a group assumes."""

import numpy as np
from scipy.fft import dctn, idctn

from ...arrays import Floats, Singles
from ...pictures.noise_model import DETAIL_SIZES, whiteness

# Noise is taken to be at least this share of its component's strongest band, and of the strongest
# of all. A camera has more of it round edges than in the flat parts where it is measured.
LEAST_OF_OWN, LEAST_OF_ALL = np.array([0.7, 0.45, 0.45]), 0.1
# Noise that is not white is best cut gently in the brightness, which holds the detail.
MARGINS = np.array([0.75, 1, 1])


class Whitening:
    """For a picture of this shape, with noise of this spectrum. `level` is the white noise's."""

    def __init__(self, spectrum: Floats, shape: tuple[int, ...]) -> None:
        margins = MARGINS[: len(spectrum)] ** (1 - whiteness(spectrum))
        spectrum = spectrum * margins[:, None]
        self.level = float(spectrum.max())
        own = LEAST_OF_OWN[: len(spectrum)] * spectrum.max(axis=1)
        least = np.maximum(own, LEAST_OF_ALL * self.level)
        self._gains: Singles | None = None
        if spectrum.min() < self.level:
            frequencies = np.hypot(*np.ix_(*(np.arange(side) / side for side in shape[:2])))
            bands = self.level / np.maximum(spectrum, least[:, None])
            gains = [np.interp(frequencies, 1 / DETAIL_SIZES, np.log(each)) for each in bands]
            self._gains = np.exp(np.dstack(gains), dtype=np.float32)

    def apply(self, picture: Singles) -> Singles:
        return picture if self._gains is None else _filtered(picture, self._gains)

    def undo(self, picture: Singles) -> Singles:
        return picture if self._gains is None else _filtered(picture, np.reciprocal(self._gains))


def _filtered(picture: Singles, gains: Singles) -> Singles:
    return np.asarray(idctn(gains * dctn(picture, axes=(0, 1)), axes=(0, 1)), np.float32)
