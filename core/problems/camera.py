"""A simulated camera: what happens to noise between the sensor and the file."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy.ndimage import convolve

from ..arrays import Floats
from .noise import Noise, Photons, Span

GAMMA = 2.2
READ_NOISE = 1.5  # photons
NEAREST = np.outer([1, 2, 1], [1, 2, 1]) / 4


@dataclass(frozen=True, kw_only=True)
class CameraNoise(Noise):
    """Photon noise, smeared into blotches of colour by a camera's processing and JPEG."""

    name = "camera"
    label = "Camera"
    photons: Photons = 100

    def apply(self, values: Floats, span: Span, rng: Generator) -> Floats:
        """`values` must be a whole picture, since neighbouring pixels share their noise."""
        black, reach = span[0], span[1] - span[0]
        return black + reach * photograph((values - black) / reach, self.photons, rng)


def photograph(scene: Floats, photons: float, rng: Generator, quality: int = 92) -> Floats:
    """A noisy JPEG of `scene` (H x W or H x W x 3, from 0 to 1), with `photons` at white.

    Only the noise is demosaiced, so that the scene itself stays the right answer.
    """
    light = np.clip(scene, 0, 1) ** GAMMA
    counts = rng.poisson(photons * light) + READ_NOISE * rng.standard_normal(light.shape)
    noise = counts / photons - light
    if scene.ndim == 3:
        noise = _demosaiced(noise)
    tones = np.rint(255 * np.clip(light + noise, 0, 1) ** (1 / GAMMA)).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(tones).save(file, "JPEG", quality=quality)
    return np.asarray(np.asarray(Image.open(file)) / 255)


def _demosaiced(colours: Floats) -> Floats:
    """Keep one colour of each pixel, as a Bayer filter does, and interpolate the other two."""
    rows, cols = np.indices(colours.shape[:2]) % 2
    result = colours.copy()
    for colour in range(3):
        seen = (rows + cols == colour).astype(float)
        sums, counts = (
            convolve(each, NEAREST, mode="mirror") for each in (seen * colours[..., colour], seen)
        )
        np.divide(sums, counts, out=result[..., colour], where=(seen == 0) & (counts > 0))
    return result
