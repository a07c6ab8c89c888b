"""Opening a clip, whatever holds it."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL import Image, UnidentifiedImageError

from ...errors import InputError
from ..picture_file import ENDINGS, TIFF_STARTS, read_picture
from ..picture_formats import FORMATS, WITH_FRAMES
from ..picture_tiff import PLAIN, frames_first, is_cut_off
from .clip import DAMAGED, MOST_PIXELS, USUAL_RATE, Clip, Stack, check_shape, decoding
from .movie import Movie

MOVIE_STARTS = re.compile(
    rb"....(ftyp|moov|mdat|wide|free|skip)|\x1aE\xdf\xa3|RIFF....AVI|OggS|FLV|0&\xb2u|\0\0\1\xba|G@",
    re.DOTALL,
)
LARGEST_MEMBER = 12 * MOST_PIXELS + 10**6  # bytes: a frame of floats
NOT_A_CLIP = "This is not a clip. MP4, MOV, WebM, GIF, a TIFF stack or a zip of frames work."


@contextmanager
def open_clip(path: Path) -> Iterator[Clip]:
    """A file, or a folder of frames."""
    if path.is_dir():
        names = [each.name for each in path.iterdir() if each.is_file()]
        yield _pictures(names, lambda name: (path / name).read_bytes())
        return
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    with file:
        yield read_clip(file)


def read_clip(file: BinaryIO) -> Clip:
    """The file is read as the frames are wanted, so it must stay open, and serve one thread."""
    start = file.read(12)
    file.seek(0)
    with decoding():
        if start.startswith(b"PK"):
            return _zipped(zipfile.ZipFile(file))
        if start[:4] in TIFF_STARTS and (stack := _tiff(tifffile.TiffFile(file))):
            return stack
        try:
            return _animation(Image.open(file, formats=FORMATS))
        except UnidentifiedImageError:
            if MOVIE_STARTS.match(start):
                return Movie(file)
            raise InputError(NOT_A_CLIP) from None


def _animation(image: Image.Image) -> Stack:
    def fetch(place: int) -> np.ndarray:
        image.seek(place)
        return np.asarray(image.convert("RGB"))

    check_shape(image.size[::-1])
    count = getattr(image, "n_frames", 1) if image.format in WITH_FRAMES else 1
    pause = image.info.get("duration")  # in milliseconds
    return Stack(count, fetch, 1000 / pause if pause else USUAL_RATE)


def _tiff(tiff: tifffile.TiffFile) -> Stack | None:
    """None if its tones are coded, as by a palette: Pillow decodes those."""
    first: Any = tiff.pages.first
    if first.photometric not in PLAIN or first.bitspersample < 8:
        return None
    if is_cut_off(tiff):
        raise InputError(DAMAGED)
    check_shape((first.imagelength, first.imagewidth))
    series = tiff.series[0]
    if tiff.is_imagej and {"C", "Z"} & set(series.axes) and sum(map(series.axes.count, "TCZ")) > 1:
        raise InputError("The stack has several channels or depths. Save one of them by itself.")

    def fetch(place: int) -> np.ndarray:
        page: Any = tiff.pages[place]
        return frames_first(page.asarray(), first.axes, first.samplesperpixel > 1)

    return Stack(len(tiff.pages), fetch)


def _zipped(archive: zipfile.ZipFile) -> Stack:
    def read(name: str) -> bytes:
        if archive.getinfo(name).flag_bits & 1:
            raise InputError("The zip has a password. Pack the frames again without one.")
        if archive.getinfo(name).file_size > LARGEST_MEMBER:
            raise InputError(f"{name} is too large to be a frame.")
        return archive.read(name)

    return _pictures(archive.namelist(), read)


def _pictures(names: list[str], read: Callable[[str], bytes]) -> Stack:
    """In the order of their names, with 2 before 10."""
    endings = {ending for each in ENDINGS.values() for ending in each}
    paths = {name: PurePosixPath(name) for name in names}
    names = [n for n, p in paths.items() if p.suffix.lower() in endings and p.name[0] != "."]
    if not names:
        raise InputError("There are no pictures in it. Each frame should be a PNG, JPEG or TIFF.")
    if len({paths[name].parent for name in names}) > 1:
        raise InputError("Its pictures are in several folders. Pack one clip's frames alone.")
    names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()))

    def fetch(place: int) -> np.ndarray:
        try:
            file = io.BytesIO(read(names[place]))
            return read_picture(file, MOST_PIXELS, every_frame=False).tones
        except InputError as error:
            raise InputError(f"{paths[names[place]].name}: {error}") from error

    return Stack(len(names), fetch)
