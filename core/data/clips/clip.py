"""A clip gives its frames one at a time, so that it need never be in memory whole."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from PIL import Image

from ...arrays import Pixels, Shape
from ...errors import InputError

FEWEST_FRAMES = 3
SMALLEST_SIDE = 8
MOST_PIXELS = 4096 * 2304  # in a frame
MOST_FRAMES = 108_000  # an hour, at 30 a second
USUAL_RATE = 25.0
DAMAGED = "The clip cannot be read: it is damaged or cut off."


class Clip:
    """Its frames are H x W x 3 bytes, upright."""

    count: int
    shape: Shape
    rate: float = USUAL_RATE  # frames a second

    def frames(self) -> Iterator[Pixels]:
        raise NotImplementedError

    def sample(self, count: int, factor: int, *, hurry: bool = False) -> list[Pixels]:
        """At most so many frames from start to end, `reduced`. In a hurry, less evenly spread."""
        raise NotImplementedError

    def check(self) -> None:
        if self.count < FEWEST_FRAMES:
            frames = "a single frame" if self.count == 1 else f"{self.count} frames"
            raise InputError(
                f"This has {frames}. It takes {FEWEST_FRAMES} or more to tell what stays from "
                "what moves."
            )
        check_length(self.count)
        check_shape(self.shape)


def check_length(count: int) -> None:
    if count > MOST_FRAMES:
        raise InputError(f"The clip is too long: the limit is {MOST_FRAMES:,} frames.")


def check_shape(shape: Shape) -> None:
    height, width = shape
    if min(shape) < SMALLEST_SIDE or height * width > MOST_PIXELS:
        raise InputError(
            f"The frames are {width} x {height} pixels. They can be from {SMALLEST_SIDE} x "
            f"{SMALLEST_SIDE} up to 4096 x 2304, or as many pixels in another shape."
        )


def evenly(total: int, count: int) -> list[int]:
    """Places from first to last, each a little off, or they might all catch one phase of a lamp's
    flicker or of a wheel's turn."""
    if total <= count:
        return list(range(total))
    edges = np.linspace(0, total, count + 1).astype(int)
    return [int(place) for place in np.random.default_rng(0).integers(edges[:-1], edges[1:])]


def reduced(pixels: Pixels, factor: int) -> Pixels:
    """The means of squares of this side."""
    return pixels if factor == 1 else np.array(Image.fromarray(pixels).reduce(factor))


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decoder has many of its own
        raise InputError(DAMAGED) from error


class Stack(Clip):
    """Frames that can be fetched by number: H x W or H x W x 3, in any depth and units."""

    def __init__(
        self, count: int, fetch: Callable[[int], np.ndarray], rate: float = USUAL_RATE
    ) -> None:
        self.count, self.rate, self._fetch, self.shape = count, rate, fetch, (0, 0)
        if count:
            with decoding():
                self._first = fetch(0)
            self.shape = self._first.shape[0], self._first.shape[1]
        self.check()

    def frames(self) -> Iterator[Pixels]:
        return map(self._pixels, range(self.count))

    def sample(self, count: int, factor: int, *, hurry: bool = False) -> list[Pixels]:
        return [reduced(self._pixels(place), factor) for place in evenly(self.count, count)]

    @cached_property
    def span(self) -> tuple[float, float]:
        """The values that become black and white. Measurements get room for brighter objects."""
        if self._first.dtype == np.uint8:
            return 0, 255
        ends = [(each.min(), each.max()) for each in map(self._tones, evenly(self.count, 12))]
        low, high = float(np.min(ends)), float(np.max(ends))
        for white in 1, 255, 65535:
            if low >= -white / 4 and high <= 1.25 * white and high - low > white / 3:
                return 0, white
        room = (high - low) / 4 or 1.0
        return max(low - room, 0) if low >= 0 else low - room, high + room

    def _tones(self, place: int) -> np.ndarray:
        with decoding():
            tones = self._fetch(place)
        if tones.shape[:2] != self.shape or tones.dtype != self._first.dtype:
            raise InputError(f"Frame {place + 1:,} differs from the first in size or depth.")
        if tones.dtype.kind == "f" and not np.isfinite(tones).all():
            raise InputError(f"Frame {place + 1:,} has infinite or undefined values.")
        return tones

    def _pixels(self, place: int) -> Pixels:
        tones, (black, white) = np.atleast_3d(self._tones(place)), self.span
        if tones.dtype != np.uint8:
            levels = (tones.astype(float) - black) * (255 / (white - black))
            tones = np.rint(levels, out=levels).clip(0, 255).astype(np.uint8)
        return np.ascontiguousarray(tones[..., :3] if tones.shape[2] > 2 else tones[..., [0, 0, 0]])
