"""Which pixels of a frame are not its background."""

import numpy as np

from ..arrays import Flags, Singles
from ..linalg.kernels.compiled import kernel
from .regions import blur, drop_shadows, tidy

THRESHOLD = 3.0  # a misfit, in the pixel's own standard deviations, that could be either
SHADE = 0.45  # a shadow leaves at least this share of the light
NEIGHBOURS = 2.0  # what they count for, against a pixel's own evidence
F = np.float32  # a plain number would make the kernels work in double precision


def detect(frame: Singles, background: Singles, noise: Singles, *, shadows: bool) -> Flags:
    """`noise` has each pixel's variance in brightness, and in colour. `shadows` leaves them out."""
    height, width = frame.shape[1:]
    flat = frame.reshape(3, -1), background.reshape(3, -1), noise.reshape(2, -1)
    evidence, solid = _evidence(*flat, _unrest(*flat)).reshape(2, height, width)
    radius = max(1, round((height * width) ** 0.5 / 140))
    # Mean-field steps for an Ising model: each pixel leans the way that its neighbours do.
    belief = blur(evidence, radius)
    for _ in range(2):
        _lean(belief.reshape(-1), evidence.reshape(-1))
        belief = blur(belief, radius)
    mask, patch = belief > 0, (2.0 * radius + 1) ** 2
    if shadows and mask.any():
        drop_shadows(mask, blur(solid, radius))
    tidy(mask, evidence, patch, 8 * patch)
    return mask


def has_colour(frame: Singles) -> bool:
    """Without it, a shadow cannot be told from a dark object."""
    return bool(frame.std(axis=0).mean() > 1)


def f_measure(found: Flags, truth: Flags) -> float:
    """The harmonic mean of the share of `found` that is true, and of `truth` that is found."""
    total = np.count_nonzero(found) + np.count_nonzero(truth)
    return float(2 * np.count_nonzero(found & truth) / total) if total else 1.0


@kernel
def _lean(belief: Singles, evidence: Singles) -> None:
    for at in range(len(belief)):
        belief[at] = min(max(evidence[at] + F(NEIGHBOURS) * belief[at], F(-1)), F(1))


@kernel
def _parts(red: np.float32, green: np.float32, blue: np.float32) -> tuple[np.float32, np.float32]:
    """A difference's squares in brightness, and in colour."""
    grey = (red + green + blue) * F(1 / 3)
    return grey * grey, (red * red + green * green + blue * blue) * F(1 / 3) - grey * grey


@kernel
def squares(frame: Singles, background: Singles) -> Singles:
    """For each pixel, of 3 x N, the squared misfit in brightness and in colour."""
    out = np.empty((2, frame.shape[1]), np.float32)
    for at in range(frame.shape[1]):
        out[0, at], out[1, at] = _parts(
            frame[0, at] - background[0, at],
            frame[1, at] - background[1, at],
            frame[2, at] - background[2, at],
        )
    return out


@kernel
def _unrest(frame: Singles, background: Singles, noise: Singles) -> float:
    """How many times its usual variance the whole frame has, as when it is blurred by a jolt."""
    counts, step = np.zeros(64), frame.shape[1] // 1000 | 1
    for at in range(0, frame.shape[1], step):
        grey, colour = _parts(
            frame[0, at] - background[0, at],
            frame[1, at] - background[1, at],
            frame[2, at] - background[2, at],
        )
        size = grey / noise[0, at] + colour / noise[1, at]
        if size >= 0:
            counts[int(min(4 * np.sqrt(size), 63))] += 1
    # The lowest third, which is background even behind a large object.
    third = (np.argmax(np.cumsum(counts) >= counts.sum() / 3) + 0.5) / 4
    return float(max(1.0, (third / 0.8) ** 2))


@kernel
def _evidence(frame: Singles, background: Singles, noise: Singles, unrest: float) -> Singles:
    """From -1, surely background, to 1.5, surely not. An object may match what is behind it, so
    a match says less than a misfit does. A second row is below 0 where that could be a shadow."""
    out, calm = np.empty((2, frame.shape[1]), np.float32), F(1 / unrest)
    evidence, solid = out[0], out[1]
    for at in range(len(solid)):
        red, green, blue = frame[0, at], frame[1, at], frame[2, at]
        back_red, back_green, back_blue = background[0, at], background[1, at], background[2, at]
        grey, colour = _parts(red - back_red, green - back_green, blue - back_blue)
        size = np.sqrt(calm * abs(grey / noise[0, at] + colour / noise[1, at]))
        plain = min(max(size * F(2 / THRESHOLD) - F(2), F(-1)), F(1.5))
        # A shadow dims the three colours alike.
        light = (red + green + blue + F(1)) / (back_red + back_green + back_blue + F(1))
        _, tint = _parts(
            red - light * back_red, green - light * back_green, blue - light * back_blue
        )
        is_shade = (F(SHADE) < light) & (light < F(1)) & (calm * tint < F(2) * noise[1, at])
        evidence[at] = plain if size >= 0 else F(0)
        solid[at] = (F(-0.5) if is_shade else F(1)) if size > F(THRESHOLD) else F(0)
    return out
