"""What is wrong with a picture: how much noise, whether it was clipped, whether it has specks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Singles
from ..problems.picture import WHITE
from .aligning import aligned
from .clipping import looks_clipped
from .flicker import measure_flicker
from .measuring import measure_noise
from .noise_level import estimate_sigma
from .noise_model import NoiseModel
from .quiet_blocks import BLOCK
from .specks import find_specks, has_specks

MIDDLE = 256  # pixels


@dataclass(frozen=True)
class Diagnosis:
    noise: NoiseModel
    specks: bool

    @property
    def sigma(self) -> float:
        return self.noise.sigma


def diagnose(
    picture: Singles,
    known: Flags,
    sigma: float | None = None,
    clipped: bool | None = None,
    specks: bool | None = None,
    noise: NoiseModel | None = None,
    neighbours: Sequence[np.ndarray] = (),
) -> Diagnosis:
    """Work out whatever is None. A given `sigma` means white noise, whatever `noise` is."""
    tones, channels = picture[known], picture.shape[2]
    if noise is not None and clipped is None:
        clipped = noise.clipped
    if noise is not None and sigma is None:
        specks = has_specks(picture, known, noise.sigma) if specks is None else specks
        return Diagnosis(noise, specks)
    if ((tones == 0) | (tones == WHITE)).all():  # the dots of a dithered picture are the picture
        return Diagnosis(NoiseModel.white(sigma or 0.0, channels, bool(clipped)), bool(specks))
    if sigma is None and neighbours and min(known.shape) >= BLOCK:
        nearest = next(aligned(picture, neighbours, known), None)
        if nearest is not None and (flicker := measure_flicker(picture, nearest, known)):
            return diagnose(picture, known, specks=specks, noise=flicker)
    if clipped is None:
        clipped = looks_clipped(tones)
    level = estimate_sigma(picture, known, clipped) if sigma is None else sigma
    if specks is None:
        # Dense specks pass for strong noise, so look for them as if there were little, too.
        specks = has_specks(picture, known, level) or (
            sigma is None and _specks_explain_the_noise(picture, known, level)
        )
    if specks and sigma is None:
        level = _level_between_specks(picture, known, level)
        known = known & ~find_specks(picture, known, level)
    white = NoiseModel.white(level, channels, clipped)
    return Diagnosis(measure_noise(picture, known, white) if sigma is None else white, specks)


def _level_between_specks(picture: Singles, known: Flags, level: float) -> float:
    for guess in (min(level, 10.0), None):
        rest = known & ~find_specks(picture, known, level if guess is None else guess)
        level = estimate_sigma(picture, rest, looks_clipped(picture[rest]))
    return level


def _specks_explain_the_noise(picture: Singles, known: Flags, level: float) -> bool:
    if level < 10:
        return False
    # Specks as dense as that are everywhere, so the middle of the picture will show them.
    middle = tuple(slice(max(side - MIDDLE, 0) // 2, (side + MIDDLE) // 2) for side in known.shape)
    picture, known = picture[middle], known[middle]
    if known.mean() < 0.1:
        return False
    level = estimate_sigma(picture, known, looks_clipped(picture[known]))
    rest = known & ~find_specks(picture, known, 5.0)
    return estimate_sigma(picture, rest, looks_clipped(picture[rest])) < 0.5 * level
