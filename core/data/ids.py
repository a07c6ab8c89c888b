"""Users' and items' ids, which are always text: `007` is not `7`, and `NA` is a name."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Indices
from ..errors import InputError


def id_text(value: object) -> str:
    """One spelling for values that look alike: 7.0 and 7, or two kinds of accent or space."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    text = unicodedata.normalize("NFC", str(value)).replace("\N{ZERO WIDTH SPACE}", "")
    return " ".join(text.split())


def encode_ids(ids: Any, what: str) -> tuple[Indices, "pd.Index[str]"]:
    """A code for each id, in order of first appearance, and the id that each code stands for."""
    codes, distinct = pd.Series(ids).factorize()
    texts = [id_text(each) for each in distinct.tolist()]
    if all(re.fullmatch(r"\d+\.0+", text) for text in texts):  # whole numbers, saved as floats
        texts = [text.partition(".")[0] for text in texts]
    merged, names = pd.Index(texts).factorize()
    if (codes < 0).any() or "" in names:
        raise InputError(f"Every rating needs its {what}, but one has none.")
    return merged.astype(np.int32)[codes], pd.Index(names)
