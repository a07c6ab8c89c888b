"""Separating a clip's background from what moves."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..arrays import Flags, Floats, Pixels, Singles
from ..data.clips.clip import Clip, Stack, evenly, reduced
from ..data.clips.reading import open_clip
from ..data.clips.writing import writing
from ..data.picture_file import Picture
from ..errors import InputError
from ..inputs import as_numbers
from ..linalg.threads import solving, spread
from ..progress import progress
from ..video.separator import SAMPLE, EmptyScene, Separator, reduction

MOST_MASK_PIXELS = 2_000_000_000
BATCH_PIXELS = 8_000_000  # in the frames that the threads share out at a time
EMPTY_SCENE, FILMS = "background.png", ("foreground", "mask")


@dataclass(frozen=True, eq=False)
class Separation:
    background: np.ndarray  # the empty scene, with the shape, type and units of one frame
    mask: Flags  # T x H x W, True where something is in front of it
    rank: int  # of the background, as a matrix with a column for each frame


def separate(frames: Any) -> Separation:
    """Tell what moves in a clip from its background. The camera may shake, but not pan.

    `frames` is T x H x W or T x H x W x 3, in bytes or any other real numbers, or a file's path.
    """
    if isinstance(frames, str | PathLike):
        with open_clip(Path(frames)) as clip:
            masks, work = _masks(clip)
            return Separation(work.empty_scene().tones, masks, work.rank)
    array = _as_frames(frames)
    masks, work = _masks(stack := Stack(len(array), array.__getitem__))
    black, white = stack.span
    scene = black + work.scene().astype(float) * ((white - black) / 255)
    if array.ndim == 3 or array.shape[3] == 1:
        scene = scene.mean(axis=2).reshape(array.shape[1:])
    if array.dtype.kind != "f":
        scene = np.rint(scene).clip(np.iinfo(array.dtype).min, np.iinfo(array.dtype).max)
    return Separation(scene.astype(array.dtype), masks, work.rank)


def _as_frames(frames: Any) -> np.ndarray:
    try:
        array = np.asanyarray(list(frames) if isinstance(frames, Iterator) else frames)
    except ValueError:
        raise InputError("The frames must all have one size.") from None
    if array.dtype.kind not in "uif" or np.ma.is_masked(array):
        array = as_numbers(array, "The frames")
    if array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4)):
        raise InputError("This is a single frame. A clip is T x H x W, or T x H x W x 3.")
    if array.ndim != 3 and not (array.ndim == 4 and array.shape[3] in (1, 3, 4)):
        raise InputError(f"The frames must be T x H x W or T x H x W x 3, not {array.shape}.")
    return array


def _masks(clip: Clip) -> tuple[Flags, "Separating"]:
    if clip.count * clip.shape[0] * clip.shape[1] > MOST_MASK_PIXELS:
        raise InputError(
            f"The masks would take more than {MOST_MASK_PIXELS // 10**9} GB. The command "
            "lowrank-lab video writes them to a file as it goes."
        )
    masks, done = np.zeros((clip.count, *clip.shape), bool), 0
    with solving(), progress("Separating", on_terminal=False) as report:
        work = Separating(clip)
        for done, (mask, (_, found)) in enumerate(zip(masks, work.frames(), strict=False), 1):
            mask[:] = found
            report(done / clip.count)
    return masks[:done], work


class Separating:
    """It learns from a sample of the frames, and holds only a few of the others at a time."""

    def __init__(self, clip: Clip) -> None:
        self.clip, self._factor = clip, reduction(clip.shape)
        self._separator = Separator.fit(clip.sample(SAMPLE, self._factor))
        self._empty = EmptyScene(self._separator, clip.shape)
        self.rank = len(self._separator.background.layers)

    def frames(self) -> Iterator[tuple[Pixels, Flags]]:
        """Each with its mask."""
        detailed = set(evenly(self.clip.count, SAMPLE))
        height, width = self.clip.shape
        numbered, size = enumerate(self.clip.frames()), BATCH_PIXELS // (height * width) + 2
        while batch := dict(islice(numbered, min(size, SAMPLE))):
            found: dict[int, tuple[Flags, Floats]] = {}
            offsets = range(len(batch) + 1)
            spread(self._find, offsets, height * width, list(batch.items()), found, pieces=4)
            for place, pixels in batch.items():
                if place in detailed:
                    self._empty.add(pixels, *found[place])
                yield pixels, found[place][0]

    def _find(
        self,
        batch: list[tuple[int, Pixels]],
        found: dict[int, tuple[Flags, Floats]],
        start: int,
        stop: int,
    ) -> None:
        for place, pixels in batch[start:stop]:
            found[place] = self._separator.find(reduced(pixels, self._factor), self.clip.shape)

    def write(self, films: Mapping[str, BinaryIO], ending: str) -> Generator[float]:
        """Write each of `FILMS` to its file, and yield the share that is done."""
        with ExitStack() as stack:
            foreground, masks = (
                stack.enter_context(writing(films[name], ending, self.clip)) for name in FILMS
            )
            for done, (pixels, mask) in enumerate(self.frames(), 1):
                moving, rows = np.zeros(pixels.shape, np.uint8), mask.any(axis=1)
                moving[rows] = pixels[rows] * mask[rows].repeat(3, axis=1).reshape(
                    -1, *pixels.shape[1:]
                )
                foreground(moving)
                masks(mask.view(np.uint8) * np.uint8(255))
                yield min(done / self.clip.count, 1)

    def scene(self) -> Singles:
        """In grey levels. It has its full detail once the frames have gone by."""
        return self._empty.picture()

    def empty_scene(self) -> Picture:
        return Picture(np.rint(self.scene()).astype(np.uint8))
