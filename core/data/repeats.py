"""When a user has rated an item more than once, the latest rating counts."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Flags, Indices
from .reading import NONE
from .tables.questions import AmbiguousInput, Answer, quoted

DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.]"
BY_LINE = Answer("time", NONE, "to let the later line count")


def latest_of_each(pairs: Indices, times: Any | None, day_first: bool | None) -> Flags:
    """Which ratings to keep: for each pair the latest by time, and on a tie the last."""
    keep = np.ones(len(pairs), bool)
    in_order = np.sort(pairs)
    repeated = in_order[1:][in_order[1:] == in_order[:-1]]
    if not len(repeated):
        return keep
    # Only these ratings' times matter, so no other is ever parsed.
    rivals = np.flatnonzero(pd.Series(pairs).isin(repeated))
    readings = [pd.Series(rivals)]
    if times is not None:
        readings = _readings(pd.Series(times), rivals, day_first)
    losers = [
        pd.DataFrame({"pair": pairs[rivals], "time": reading.array})
        .sort_values("time", kind="stable", na_position="first")
        .duplicated("pair", keep="last")
        .sort_index()
        for reading in readings
    ]
    if not losers[0].equals(losers[-1]):
        raise AmbiguousInput(
            "Which repeated rating is the latest depends on whether dates start with the day.",
            Answer("day_first", True, "if they do"),
            Answer("day_first", False, "if they start with the month"),
            BY_LINE,
        )
    keep[rivals[losers[0]]] = False
    return keep


def _readings(
    every: "pd.Series[Any]", rivals: Indices, day_first: bool | None
) -> "list[pd.Series[Any]]":
    """The times in a form that sorts: twice over if 01/02/2024 could be either of two days."""
    times = every.iloc[rivals]
    if times.dtype.kind in "iufM":
        return [times]
    text = times.astype("string").replace(["", "NA"], None)
    numbers = pd.to_numeric(text, errors="coerce")
    if numbers.count() == text.count():
        return [numbers]
    if not text.str.match(DAY_AND_MONTH).any():
        orders = [False]
    elif day_first is not None:
        orders = [day_first]
    else:  # any date in the column may settle it
        starts = every.astype("string").str[:6].drop_duplicates()
        first, second = starts.str.extract(DAY_AND_MONTH).astype(float).max()
        orders = [False] if second > 12 else [True] if first > 12 else [True, False]
    readings = [
        pd.to_datetime(text, format="mixed", dayfirst=order, utc=True, errors="coerce")
        for order in orders
    ]
    if len(unread := text[text.notna() & readings[0].isna()]):
        cause = f"A repeated rating has the time {quoted(unread.iloc[0])}, which cannot be read."
        raise AmbiguousInput(cause, BY_LINE)
    return readings
