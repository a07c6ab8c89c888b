"""When a user has rated an item more than once, the latest rating counts."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Flags, Indices
from .tables.limits import AmbiguousInput, quoted

ADVICE = "Write times as 2024-01-31, or set time to False to let the later line count."


def latest_of_each(pairs: Indices, times: Any | None) -> Flags:
    """Which ratings to keep: for each pair the latest by time, and on a tie the last."""
    keep = np.ones(len(pairs), bool)
    in_order = np.sort(pairs)
    repeated = in_order[1:][in_order[1:] == in_order[:-1]]
    if not len(repeated):
        return keep
    # Only these ratings' times matter, so no other is ever parsed.
    rivals = np.flatnonzero(pd.Series(pairs).isin(repeated))
    readings = [pd.Series(rivals)] if times is None else _readings(pd.Series(times).iloc[rivals])
    losers = [
        pd.DataFrame({"pair": pairs[rivals], "time": reading.array})
        .sort_values("time", kind="stable", na_position="first")
        .duplicated("pair", keep="last")
        .sort_index()
        for reading in readings
    ]
    if not losers[0].equals(losers[-1]):
        cause = "Which repeated rating is the latest depends on whether dates start with the day."
        raise AmbiguousInput(f"{cause} {ADVICE}")
    keep[rivals[losers[0]]] = False
    return keep


def _readings(times: "pd.Series[Any]") -> "list[pd.Series[Any]]":
    """The times in a form that sorts: twice over if 01/02/2024 could be either of two days."""
    if times.dtype.kind in "iufM":
        return [times]
    text = times.astype("string").replace(["", "NA"], None)
    numbers = pd.to_numeric(text, errors="coerce")
    if numbers.count() == text.count():
        return [numbers]
    leading = text.str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.]").astype(float).max()
    if leading.isna().all() or leading[1] > 12:
        day_first = [False]
    else:
        day_first = [True] if leading[0] > 12 else [True, False]
    readings = [
        pd.to_datetime(text, format="mixed", dayfirst=order, utc=True, errors="coerce")
        for order in day_first
    ]
    if len(unread := text[text.notna() & readings[0].isna()]):
        cause = f"A repeated rating has the time {quoted(unread.iloc[0])}, which cannot be read."
        raise AmbiguousInput(f"{cause} {ADVICE}")
    return readings
