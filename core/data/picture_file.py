"""Reading and writing pictures."""

import struct
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
from PIL import Image, UnidentifiedImageError

from ..arrays import Flags, Floats
from ..capacity import ALONE
from ..errors import InputError
from ..files import write_whole
from ..pictures.levels import Levels, Span, contrast_span, nominal_span
from ..pictures.tiles import Tile
from .picture_details import Details, Frame, at_depth, full_scale, too_large
from .picture_tones import through_profile

Source = str | PathLike[str] | BinaryIO

MOST_PIXELS = ALONE.file_pixels
ENDINGS = {
    "PNG": (".png", ".apng"),
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "WEBP": (".webp",),
    "TIFF": (".tif", ".tiff"),
    "HEIF": (".heic", ".heif", ".hif", ".heics", ".heifs"),
    "AVIF": (".avif", ".avifs"),
    "GIF": (".gif",),
    "BMP": (".bmp",),
    "PPM": (".ppm", ".pgm", ".pnm", ".pbm"),
}
TIFF_STARTS = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright, and otherwise as its file has it: in its own depth, units and colours."""

    tones: np.ndarray  # H x W or H x W x 3
    alpha: np.ndarray | None = None  # of 8 bits, unless it needs more
    details: Details = field(default_factory=Details)
    later: Sequence[Frame] = ()  # a stack's other frames

    @classmethod
    def from_values(cls, values: Floats, alpha: np.ndarray | None = None, bits: int = 8) -> Self:
        scaled = np.clip(values, 0, 1)
        scaled *= 2**bits - 1
        return cls(np.rint(scaled, out=scaled).astype(f"uint{bits}"), alpha)

    @property
    def size(self) -> tuple[int, int]:
        return self.tones.shape[1], self.tones.shape[0]

    @property
    def bits(self) -> int:
        return 8 * self.tones.itemsize

    @property
    def frames(self) -> list[Frame]:
        return [Frame(self.tones, self.alpha), *self.later]

    def with_frames(self, frames: Sequence[Frame]) -> "Picture":
        return Picture(*frames[0], self.details, frames[1:])

    def with_tones(self, values: Floats) -> "Picture":
        """One frame of these values, in this picture's shape and type. Grey will do for colour."""
        tones, kind = np.empty_like(self.tones), self.tones.dtype
        if kind.kind != "f":
            values = np.rint(values).clip(
                np.iinfo(kind).min, self.details.white or full_scale(kind)
            )
        np.atleast_3d(tones)[:] = np.atleast_3d(values)
        return Picture(tones, self.alpha, self.details)

    def opaque(self) -> "Picture":
        return self.with_frames([Frame(frame.tones) for frame in self.frames])

    def part(self, window: Tile) -> "Picture":
        """Of the first frame."""
        alpha = None if self.alpha is None else window.of(self.alpha)
        return Picture(window.of(self.tones), alpha, self.details)

    @cached_property
    def span(self) -> Span:
        """The values that stand for black and white."""
        return (0, self.details.white) if self.details.white else nominal_span(self.tones)

    @cached_property
    def visible_span(self) -> Span:
        """The same, for showing a dark or flat picture with contrast."""
        return contrast_span(self.tones, self.span)

    def amount(self, grey_levels: float) -> str:
        """In words, and in the picture's own units."""
        if self.tones.dtype == np.uint8:
            return f"{grey_levels:.1f} grey levels"
        own = grey_levels * Levels.across(self.span).step
        return f"{own:,.0f} in its own units" if own >= 100 else f"{own:.3g} in its own units"

    def values(self, span: Span | None = None) -> Floats:
        """The first frame as a viewer shows it: in sRGB, with 0 for black and 1 for white."""
        black, white = span or self.span
        values = self.tones.astype(float)
        values -= black
        values /= white - black
        np.clip(np.nan_to_num(values, copy=False), 0, 1, out=values)
        return through_profile(values, self.details.profile) if self.details.profile else values

    def cover(self) -> Floats:
        """0 where it is transparent and 1 where it is opaque, to multiply the values by."""
        alpha = np.full((1, 1), 255, np.uint8) if self.alpha is None else self.alpha
        return np.asarray(
            (alpha[..., None] if self.tones.ndim == 3 else alpha) / full_scale(alpha.dtype)
        )

    def transparent(self) -> Flags:
        if self.alpha is None:
            return np.zeros(self.tones.shape[:2], bool)
        return self.alpha < full_scale(self.alpha.dtype) / 2

    def on_white(self, span: Span | None = None) -> Floats:
        """The values as they look on paper, where the picture is transparent."""
        values = self.values(span)
        return values if self.alpha is None else 1 - self.cover() * (1 - values)

    def reduced(self, most_pixels: int) -> "Picture":
        """The first frame, at no more than this size."""
        shrink = np.sqrt(most_pixels / (self.size[0] * self.size[1]))
        if shrink >= 1:
            return replace(self, later=())
        width, height = (min(max(1, int(shrink * side)), most_pixels) for side in self.size)

        def resize(array: np.ndarray) -> np.ndarray:
            if array.dtype != np.uint8 and array.ndim == 3:  # Pillow has deep tones only in grey
                return np.dstack([resize(array[..., colour]) for colour in range(3)])
            image = Image.fromarray(array if array.dtype == np.uint8 else array.astype(np.float32))
            return np.asarray(image.resize((width, height), Image.Resampling.BOX), array.dtype)

        alpha = None if self.alpha is None else resize(self.alpha)
        return Picture(resize(self.tones), alpha, self.details)

    @property
    def endings(self) -> list[str]:
        """Of the usual formats that can hold it, with its own first."""
        kinds = dict.fromkeys([self.details.kind, "PNG", "TIFF", "JPEG"])
        return [ENDINGS[kind][0] for kind in kinds if not self._loses(kind)]

    def check_fits(self, suffix: str) -> None:
        if lost := self._loses(picture_format(suffix)):
            better = ".tif" if self._loses("PNG") else ".png"
            raise InputError(f"{suffix} cannot keep this picture's {lost}; use {better}.")

    def _loses(self, kind: str) -> str:
        if kind == "TIFF":
            return ""
        if self.tones.dtype not in (np.uint8, np.uint16):
            return f"values, which are of type {self.tones.dtype}"
        if self.later and (self.bits > 8 or kind not in ("PNG", "GIF", "WEBP", "AVIF")):
            return f"{len(self.frames):,} frames"
        if kind in ("JPEG", "BMP", "PPM", "GIF") and any(f.alpha is not None for f in self.frames):
            return "transparency"
        return ""

    def encode(self, suffix: str = ".png") -> bytes:
        from .picture_formats import write_frames
        from .picture_tiff import write_tiff

        self.check_fits(suffix)
        kind, frames, details = picture_format(suffix), self.frames, self.details
        has_profiles = kind not in ("GIF", "BMP", "PPM") and (kind, self.tones.ndim) != ("WEBP", 2)
        if (details.white and kind != "TIFF") or (
            details.profile and not has_profiles
        ):  # write what a viewer shows
            shown = [self.with_frames([frame]).values() for frame in frames]
            frames = [
                Frame(at_depth(values, self.tones.dtype), frame.alpha)
                for values, frame in zip(shown, frames, strict=True)
            ]
            details = replace(details, profile=None)
        try:
            return (
                write_tiff(frames, details)
                if kind == "TIFF"
                else write_frames(frames, details, kind)
            )
        except (OSError, ValueError, TypeError, RuntimeError, struct.error) as error:
            size = "{} x {}".format(*self.size)
            raise InputError(f"{suffix} cannot hold this {size} picture; use .png.") from error

    def save(self, path: Path) -> None:
        write_whole(path, self.encode(path.suffix))


def picture_format(suffix: str) -> str:
    for kind, endings in ENDINGS.items():
        if suffix.lower() in endings:
            return kind
    raise InputError("The output's name must end in a picture type, such as .png or .jpg.")


def read_picture(
    source: Source, most_pixels: int = MOST_PIXELS, every_frame: bool = True
) -> Picture:
    from .picture_formats import read_frames
    from .picture_tiff import read_tiff

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Path(source).open("rb")
            if isinstance(source, str | PathLike)
            else nullcontext(source) as file,
        ):
            file.seek(0)
            is_tiff = file.read(4) in TIFF_STARTS
            file.seek(0)
            found = read_tiff(file, most_pixels, every_frame) if is_tiff else None
            frames, details = found or read_frames(file, most_pixels, every_frame)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large(most_pixels) from None
    except UnidentifiedImageError:
        raise InputError("This is not a picture. PNG, JPEG, WebP, TIFF and HEIC work.") from None
    except Exception as error:  # a damaged TIFF alone can raise TypeError, KeyError or MemoryError
        reason = getattr(error, "strerror", None) or "it is damaged or cut off"
        raise InputError(f"The picture cannot be read: {reason}.") from error
    if len({frame.tones.shape for frame in frames}) > 1:
        raise InputError("The file's frames differ in size or colours. Save each as its own file.")
    return Picture(*frames[0], details, frames[1:])


def read_image(path: Source) -> Floats:
    """A picture as floats, 0 black and 1 white, of shape H x W or H x W x 3."""
    return read_picture(path, every_frame=False).values()


def read_mask(source: Source, picture: Picture, most_pixels: int = MOST_PIXELS) -> Flags:
    """True where the mask is white or, if it is partly transparent, wherever it is painted."""
    mask = read_picture(source, most_pixels, every_frame=False)
    if mask.size != picture.size:
        sizes = ["{} x {}".format(*each.size) for each in (mask, picture)]
        raise InputError(f"The mask is {sizes[0]} pixels, but the picture is {sizes[1]}.")
    if mask.alpha is not None:
        return ~mask.transparent()
    brightest = np.atleast_3d(mask.tones).max(axis=2)
    # A mask of zeros and ones, or of 255 in a deeper type, is as usual as one of black and white.
    top = brightest.max()
    return np.asarray(brightest > (top if top in (1, 255) else mask.span[1]) / 2)
