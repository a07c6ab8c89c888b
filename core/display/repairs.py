"""A picture before and after its repair."""

import numpy as np
from PIL import Image

from ..data.picture_file import Picture
from ..pictures.levels import Span
from .panels import data_uri

REMOVED_GAIN = 4


def before_and_after(before: Picture, after: Picture | None, span: Span) -> dict[str, str | None]:
    """As compare.js takes them."""
    return {
        "before": picture_uri(before, span),
        "after": picture_uri(after, span) if after else None,
        "removed": _removed_uri(before, after, span) if after else None,
    }


def picture_uri(picture: Picture, span: Span) -> str:
    tones = Picture.from_values(picture.on_white(span)).tones
    return data_uri(Image.fromarray(tones), exact=False, quality=95)


def _removed_uri(before: Picture, after: Picture, span: Span) -> str:
    """Mid-grey where nothing changed."""
    change = (before.tones.astype(float) - after.tones) / (span[1] - span[0])
    return picture_uri(Picture(0.5 + REMOVED_GAIN * np.nan_to_num(change).clip(-1, 1)), (0, 1))
