"""Learning from a sample of a clip's frames, and then taking any frame apart by itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from PIL import Image

from ..arrays import Flags, Floats, Pixels, Shape, Singles
from .alignment import Steadier
from .background import Background
from .detection import detect, has_colour
from .fitting import rounds
from .warping import STILL, chained, halved, inverse, rescaled, warped, warped_mask, zoom

SAMPLE = 48  # frames
ROUNDS = 5
WORKING_PIXELS = 140_000  # a larger frame is judged on a copy of at most this size
ROUGH_PIXELS = 40_000  # above this, the rounds are run at half size


def reduction(shape: Shape, most_pixels: int = WORKING_PIXELS) -> int:
    """The whole factor by which such a frame is made smaller."""
    return max(1, min(math.ceil(math.sqrt(shape[0] * shape[1] / most_pixels)), min(shape) // 4))


@dataclass(frozen=True, eq=False)
class Separator:
    steadier: Steadier
    background: Background
    shadows: bool  # whether they can be left out

    @classmethod
    def fit(cls, sample: Sequence[Pixels]) -> Self:
        """From frames of H x W x 3 that are smaller by their `reduction`."""
        steadier, shape = Steadier.fit(sample), sample[0].shape[:2]
        frames = np.empty((len(sample), 3, *shape), np.float32)
        for frame, pixels in zip(frames, sample, strict=True):
            frame[:] = warped(pixels, steadier.warp_of(pixels))
        is_large = shape[0] * shape[1] > ROUGH_PIXELS
        last = next(islice(rounds(halved(frames) if is_large else frames), ROUNDS - 1, None))
        background = last.background
        if is_large:
            hidden = _doubled(last.hidden, shape) | np.isnan(frames[:, 0])
            rough = Background(
                _doubled(background.layers[0], shape)[None], 2 * _doubled(background.noise, shape)
            )
            background = Background.fit(frames, last.weights, hidden, rough)
        return cls(steadier, background, has_colour(background.layers[0]))

    def find(self, small: Pixels, shape: Shape) -> tuple[Flags, Floats]:
        """What moves in such a frame, and the warp that steadies it, for its full `shape`."""
        factor = reduction(shape)
        frame = warped(small, warp := self.steadier.warp_of(small))
        behind = self.background.behind(frame)
        mask = detect(frame, behind, self.background.noise, shadows=self.shadows)
        if warp is STILL and factor == 1:
            return mask, warp
        back = chained(inverse(warp), zoom(1 / factor))
        return warped_mask(mask, back, shape), rescaled(warp, factor)


class EmptyScene:
    """The background at full size: the fitted one, with the detail of frames that are added."""

    def __init__(self, separator: Separator, shape: Shape) -> None:
        self._scene, self._shape = separator.background.layers[0], shape
        self._factor = reduction(shape)
        self._sum, self._count = np.zeros((3, *shape), np.float32), np.zeros(shape, np.float32)

    def add(self, pixels: Pixels, mask: Flags, warp: Floats) -> None:
        if self._factor > 1:
            frame = warped(pixels, warp)
            is_seen = ~(warped_mask(mask, warp, self._shape) | np.isnan(frame[0]))
            np.add(self._sum, frame, out=self._sum, where=is_seen)
            self._count += is_seen

    def picture(self) -> Singles:
        """H x W x 3."""
        if self._factor == 1:
            return np.dstack(list(self._scene)).clip(0, 255)
        planes = []
        for scene, total in zip(self._scene, self._sum, strict=True):
            mean = (total + 1e-3 * self._enlarged(scene)) / (self._count + 1e-3)
            coarse = np.asarray(Image.fromarray(mean).reduce(self._factor))
            planes.append(mean + self._enlarged(scene - coarse))
        return np.dstack(planes).clip(0, 255)

    def _enlarged(self, plane: Singles) -> Singles:
        height, width = self._shape
        box = 0, 0, width / self._factor, height / self._factor
        return np.asarray(
            Image.fromarray(plane).resize((width, height), Image.Resampling.BICUBIC, box)
        )


def _doubled(planes: np.ndarray, shape: Shape) -> np.ndarray:
    large = planes.repeat(2, axis=2).repeat(2, axis=1)
    return np.pad(large, [(0, 0), (0, shape[0] % 2), (0, shape[1] % 2)], "edge")
