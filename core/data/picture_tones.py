"""From the colours of a picture's profile to those that a screen shows."""

import io
from contextlib import suppress

import numpy as np
from PIL import Image, ImageCms

from ..arrays import Pixels


def through_profile(values: np.ndarray, profile: bytes) -> np.ndarray:
    """From 0 to 1 in the profile's colours to 0 to 1 in sRGB. Pillow does this at 8 bits only."""
    if values.ndim == 2:
        ramp = Image.fromarray(np.arange(256, dtype=np.uint8)[None])
        return np.asarray(
            np.interp(255 * values, range(256), on_screen(ramp, "L", profile)[0]) / 255
        )
    coarse = np.rint(255 * values).astype(np.uint8)
    change = on_screen(Image.fromarray(coarse), "RGB", profile).astype(np.int16) - coarse
    return np.asarray(np.clip(values + change / 255, 0, 1))


def on_screen(image: Image.Image, mode: str, profile: bytes | None) -> Pixels:
    if profile:
        # A viewer ignores a profile that is broken or does not suit the picture.
        with suppress(ImageCms.PyCMSError):
            source, screen = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, source, screen, outputMode="RGB") or image
    return np.asarray(image.convert(mode))
