"""Reading and writing pictures."""

import io
import struct
import warnings
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from PIL import Image, UnidentifiedImageError

from ..arrays import Flags, Floats, Pixels
from ..errors import InputError
from .picture_tones import as_seen

Source = str | PathLike[str] | BinaryIO

MOST_PIXELS = 64_000_000
FORMATS = ["PNG", "JPEG", "WEBP", "TIFF", "HEIF", "AVIF", "GIF", "BMP", "PPM"]
SETTINGS: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 3},
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True, "exact": True},
    "HEIF": {"quality": 95},
    "AVIF": {"quality": 95},
}


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright, in the tones that a viewer shows, and no larger in memory than it must be."""

    tones: np.ndarray  # H x W or H x W x 3, of 8 or 16 bits
    alpha: Pixels | None = None

    @classmethod
    def from_values(cls, values: Floats, alpha: Pixels | None = None, bits: int = 8) -> Self:
        scaled = np.clip(values, 0, 1)
        scaled *= 2**bits - 1
        return cls(np.rint(scaled, out=scaled).astype(f"uint{bits}"), alpha)

    @property
    def size(self) -> tuple[int, int]:
        return self.tones.shape[1], self.tones.shape[0]

    @property
    def bits(self) -> int:
        return 8 * self.tones.itemsize

    def values(self) -> Floats:
        """0 for black and 1 for white."""
        return np.asarray(self.tones / (2**self.bits - 1), float)

    def transparent(self) -> Flags:
        return np.zeros(self.tones.shape[:2], bool) if self.alpha is None else self.alpha < 128

    def on_white(self) -> Floats:
        """The values as they look on paper, where the picture is transparent."""
        if self.alpha is None:
            return self.values()
        cover = (self.alpha[..., None] if self.tones.ndim == 3 else self.alpha) / 255
        return np.asarray(1 - cover * (1 - self.values()), float)

    def reduced(self, most_pixels: int) -> "Picture":
        shrink = np.sqrt(most_pixels / (self.size[0] * self.size[1]))
        if shrink >= 1:
            return self
        width, height = (min(max(1, int(shrink * side)), most_pixels) for side in self.size)

        def resize(array: np.ndarray) -> np.ndarray:
            return np.asarray(Image.fromarray(array).resize((width, height), Image.Resampling.BOX))

        return Picture(resize(self.tones), None if self.alpha is None else resize(self.alpha))

    def encode(self, suffix: str = ".png") -> bytes:
        kind = picture_format(suffix)
        deep = self.alpha is None and self.tones.ndim == 2 and kind in ("PNG", "TIFF")
        image = Image.fromarray(self.tones if deep else (self.tones >> self.bits - 8).astype("u1"))
        if self.alpha is not None:
            if kind in ("JPEG", "BMP", "PPM", "GIF"):
                raise InputError(f"{suffix} cannot keep this picture's transparency; use .png.")
            image.putalpha(Image.fromarray(self.alpha))
        file = io.BytesIO()
        try:
            image.save(file, kind, **SETTINGS.get(kind, {}))
        except (OSError, ValueError, RuntimeError, struct.error) as error:
            size = "{} x {}".format(*self.size)
            raise InputError(f"{suffix} cannot hold this {size} picture; use .png.") from error
        return file.getvalue()

    def save(self, path: Path) -> None:
        try:
            path.write_bytes(self.encode(path.suffix))
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def picture_format(suffix: str) -> str:
    _teach_pillow_heif()
    kind = Image.registered_extensions().get(suffix.lower())
    if kind is None or kind not in FORMATS:
        raise InputError("The output's name must end in a picture type, such as .png or .jpg.")
    return kind


def read_picture(source: Source, most_pixels: int = MOST_PIXELS) -> Picture:
    _teach_pillow_heif()
    too_large = InputError(f"The picture has more than {most_pixels / 1e6:.3g} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=FORMATS) as file:
            if file.width * file.height > most_pixels:
                raise too_large
            return Picture(*as_seen(file))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError("This is not a picture. PNG, JPEG, WebP, TIFF and HEIC work.") from None
    except Exception as error:  # a damaged TIFF alone can raise TypeError, KeyError or MemoryError
        reason = getattr(error, "strerror", None) or "it is damaged or cut off"
        raise InputError(f"The picture cannot be read: {reason}.") from error


def _teach_pillow_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()


def read_image(path: Source) -> Floats:
    """A picture as floats, 0 black and 1 white, of shape H x W or H x W x 3."""
    return read_picture(path).values()


def read_mask(source: Source, picture: Picture, most_pixels: int = MOST_PIXELS) -> Flags:
    """True where the mask is white or, if it is partly transparent, wherever it is painted."""
    mask = read_picture(source, most_pixels)
    if mask.size != picture.size:
        sizes = ["{} x {}".format(*each.size) for each in (mask, picture)]
        raise InputError(f"The mask is {sizes[0]} pixels, but the picture is {sizes[1]}.")
    if mask.alpha is not None:
        return mask.alpha > 127
    brightest = np.atleast_3d(mask.tones).max(axis=2)
    # A mask of zeros and ones is as usual as one of black and white.
    return np.asarray(brightest > (0 if brightest.max() == 1 else 2 ** (mask.bits - 1) - 1))
