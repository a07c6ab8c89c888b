"""What a picture file holds beside its tones, so that it can be written back as it was."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError

ORIENTATION = 274  # its tag in EXIF and TIFF


class Frame(NamedTuple):
    tones: np.ndarray
    alpha: np.ndarray | None = None


@dataclass(frozen=True)
class Details:
    kind: str = "PNG"  # the file's format, by Pillow's name
    profile: bytes | None = None  # ICC: which colours the tones stand for
    exif: bytes = b""
    xmp: bytes = b""
    dpi: tuple[float, float] | None = None
    white: int | None = None  # if fewer bits are in use than the type has
    texts: Mapping[str, str] = field(default_factory=dict)  # a PNG's captions
    own: Mapping[str, Any] = field(default_factory=dict)  # for this format's writer alone
    timing: Mapping[str, Any] = field(default_factory=dict)  # an animation's durations and loop


def check_size(pixels: int, frames: int, most_pixels: int) -> None:
    if pixels * frames > most_pixels:
        raise too_large(most_pixels, frames)


def too_large(most_pixels: int, frames: int = 1) -> InputError:
    subject = "The picture has" if frames == 1 else f"The {frames:,} frames together have"
    return InputError(f"{subject} more than {most_pixels / 1e6:.3g} megapixels.")


def split_alpha(samples: np.ndarray) -> Frame:
    """From H x W x C, with 1 to 4 samples to a pixel."""
    colours = 3 if samples.shape[2] > 2 else 1
    tones = np.ascontiguousarray(samples[..., :3] if colours == 3 else samples[..., 0])
    if samples.shape[2] == colours:
        return Frame(tones)
    alpha = samples[..., colours]
    coarse = at_depth(alpha, np.dtype(np.uint8))
    if not np.array_equal(at_depth(coarse, alpha.dtype), alpha):
        return Frame(tones, alpha.copy())
    return Frame(tones, None if coarse.min() == 255 else coarse.copy())


def with_alpha(frame: Frame, *, always: bool = False) -> np.ndarray:
    tones, alpha = frame
    if alpha is None and always:
        alpha = np.full(tones.shape[:2], 255, np.uint8)
    return tones if alpha is None else np.dstack([tones, at_depth(alpha, tones.dtype)])


def full_scale(kind: np.dtype[Any]) -> int:
    return 1 if kind.kind in "fb" else int(np.iinfo(kind).max)


def at_depth(values: np.ndarray, kind: np.dtype[Any]) -> np.ndarray:
    """The same shares of full scale, in another type."""
    if values.dtype == kind:
        return values
    scaled = np.clip(values / np.float32(full_scale(values.dtype)), 0, 1) * full_scale(kind)
    return np.asarray(scaled if kind.kind == "f" else np.rint(scaled), kind)
