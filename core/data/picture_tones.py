"""From whatever a picture file stores to the tones that a viewer shows."""

import io
from contextlib import suppress

import numpy as np
from PIL import Image, ImageCms, ImageFile, ImageOps

from ..arrays import Pixels

BITS_PER_SAMPLE, PHOTOMETRIC, WHITE_IS_ZERO = 258, 262, 0  # TIFF's tags and codes


def as_seen(file: ImageFile.ImageFile) -> tuple[np.ndarray, Pixels | None]:
    """The upright tones, of 8 bits or 16 for deep grey, and the alpha unless it is all opaque."""
    stored = str(file.tile[0].args) if file.format == "PNG" and file.tile else ""
    tags = dict(getattr(file, "tag_v2", {}))
    image = ImageOps.exif_transpose(file)
    if image.mode[0] in "IF":
        tones, alpha = _deep_grey(image, tags)
    else:
        alpha = _alpha(image, stored)
        grey = stored == "LA;16B" or (Image.getmodebase(image.mode) == "L" and image.mode[0] != "P")
        tones = _on_screen(image, "L" if grey else "RGB", image.info.get("icc_profile"))
    return tones, None if alpha is None or alpha.min() == 255 else alpha


def _deep_grey(image: Image.Image, tags: dict[int, object]) -> tuple[np.ndarray, Pixels | None]:
    """Grey of more than 8 bits, which Pillow's own conversions would clip to white."""
    deep, key = np.asarray(image), image.info.get("transparency")
    alpha = None if key is None else np.where(deep == key, 0, 255).astype(np.uint8)
    values = np.nan_to_num(deep.astype(np.float32), copy=False, posinf=0, neginf=0)
    if image.mode == "F":
        white = next((top for top in (1, 255) if values.max() < 2 * top), 65535)
    else:
        white = 4095 if tags.get(BITS_PER_SAMPLE) == (12,) else 65535
    values = np.clip(values / white, 0, 1)
    if tags.get(PHOTOMETRIC) == WHITE_IS_ZERO:
        values = 1 - values
    if profile := image.info.get("icc_profile"):  # Pillow applies profiles to 8 bits only
        ramp = Image.fromarray(np.arange(256, dtype=np.uint8)[None])
        values = np.interp(255 * values, np.arange(256), _on_screen(ramp, "L", profile)[0]) / 255
    return np.rint(65535 * values).astype(np.uint16), alpha


def _alpha(image: Image.Image, stored: str) -> Pixels | None:
    if not image.has_transparency_data:
        return None
    # Pillow rescales a PNG's tones to 8 bits, but not the one tone that stands for transparent.
    key = image.info.get("transparency")
    if key is not None and stored in ("L;2", "L;4"):
        largest = 2 ** int(stored[-1]) - 1
        image.info["transparency"] = key * 255 // largest if key <= largest else key
    elif key is not None and stored == "RGB;16B":
        image.info["transparency"] = tuple(part >> 8 for part in key)
    return np.asarray(image.convert("RGBA").getchannel("A"))


def _on_screen(image: Image.Image, mode: str, profile: bytes | None) -> Pixels:
    image = image if image.mode == "CMYK" else image.convert(mode)
    if profile:
        # A viewer ignores a profile that is broken or does not suit the picture.
        with suppress(ImageCms.PyCMSError):
            source, screen = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, source, screen, outputMode="RGB") or image
    return np.asarray(image.convert(mode))
