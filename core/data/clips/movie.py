"""MP4, MOV, WebM and the like, by PyAV."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import groupby
from typing import Any, BinaryIO

import numpy as np

from ...arrays import Pixels
from ...errors import InputError
from .clip import (
    DAMAGED,
    FEWEST_FRAMES,
    USUAL_RATE,
    Clip,
    check_length,
    check_shape,
    decoding,
    evenly,
    reduced,
)

# Not playlists, which would have FFmpeg open other files and addresses.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,ogg,flv,asf"
HURRIED_PIXELS = 130_000_000  # as many as can be decoded in about a second
GET_PYAV = "MP4, MOV and WebM need PyAV: pip install av. GIF, TIFF and zip work without it."


def has_pyav() -> bool:
    return find_spec("av") is not None


class Movie(Clip):
    def __init__(self, file: BinaryIO) -> None:
        if not has_pyav():
            raise InputError(GET_PYAV)
        self._file = file
        with self._opened() as (container, stream):
            check_length(promised := stream.frames)
            check_shape((stream.codec_context.height, stream.codec_context.width))
            self.rate = float(stream.average_rate or stream.guessed_rate or USUAL_RATE)
            self._starts: list[int] = []  # the frames at which decoding can begin
            self.count = stored = 0
            seconds = 0.0
            for packet in self._packets(container, stream):
                if packet.is_keyframe or not self._starts:
                    self._starts.append(stored)
                stored, self.count = stored + 1, self.count + (not packet.is_discard)
                seconds = max(seconds, float((packet.pts or 0) * stream.time_base))
                check_length(self.count)
            # A WebM file states no count, but a length, which may be its sound's.
            is_alone = len(container.streams) == 1 and not promised
            stated = (container.duration or 0) / 1e6 if is_alone else 0
            if stored < promised / 2 or seconds + 2 / self.rate < 0.9 * stated:
                raise InputError(DAMAGED)
        self._stored = stored
        first = next(self.frames(), None)
        if first is None:
            raise InputError(DAMAGED)
        self.shape = first.shape[0], first.shape[1]
        self.check()

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        import av

        self._file.seek(0)
        options = {"format_whitelist": CONTAINERS}
        with decoding(), av.open(self._file, "r", options=options) as file:
            if not file.streams.video:
                raise InputError("This file has no pictures in it.")
            stream = file.streams.video[0]
            self._size = {
                "width": stream.codec_context.width,
                "height": stream.codec_context.height,
            }
            yield file, stream

    def _packets(self, container: Any, stream: Any) -> Iterator[Any]:
        for packet in container.demux(stream):
            if packet.is_corrupt:
                raise InputError(DAMAGED)
            if packet.size:
                yield packet

    def frames(self) -> Iterator[Pixels]:
        with self._opened() as (container, stream):
            yield from map(self._upright, container.decode(stream))

    def sample(self, count: int, factor: int, *, hurry: bool = False) -> list[Pixels]:
        """A frame can be decoded only after those since the last key frame, so a stretch is left
        once its last wanted frame is out."""
        wanted, starts = self._wanted(count, hurry), self._starts
        pictures = []
        with self._opened() as (container, stream):
            packets = enumerate(self._packets(container, stream))
            for stretch, items in groupby(packets, lambda item: bisect_right(starts, item[0])):
                places = [place for place in wanted if bisect_right(starts, place) == stretch]
                if not places:
                    continue
                decoded = _decoded(stream, (each for place, each in items if place <= places[-1]))
                for place, frame in enumerate(decoded, starts[stretch - 1]):
                    if place in places:
                        pictures.append(reduced(self._upright(frame), factor))
                stream.codec_context.flush_buffers()
        if len(pictures) < FEWEST_FRAMES:
            raise InputError(DAMAGED)
        return pictures

    def _wanted(self, count: int, hurry: bool) -> list[int]:
        """Key frames are the cheapest, but they come at a steady beat, as what moves may too."""
        starts = self._starts
        affordable = HURRIED_PIXELS // (self.shape[0] * self.shape[1]) if hurry else self._stored
        if affordable >= self._stored:
            return evenly(self._stored, count)
        depth = max(1, max(affordable, count) // len(starts))
        ends = [*starts[1:], self._stored]
        near = [at for a, b in zip(starts, ends, strict=True) for at in range(a, min(a + depth, b))]
        return [near[place] for place in evenly(len(near), count)]

    def _upright(self, frame: Any) -> Pixels:
        """A phone stores its frames as the sensor lay, and notes how to turn them."""
        pixels = frame.to_ndarray(format="rgb24", **self._size)
        return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))


def _decoded(stream: Any, packets: Iterator[Any]) -> Iterator[Any]:
    for packet in packets:
        yield from stream.codec_context.decode(packet)
    yield from stream.codec_context.decode(None)
