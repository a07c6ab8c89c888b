"""Numbers that stand for a gap: -999 among temperatures, or 0 in a table of ratings."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ..reading import NONE
from .questions import AmbiguousInput, counted
from .table import Table

FAR_MARKERS = (99, 999, 9999, -9, -99, -999, -9999)
FEWEST_OTHERS = 8  # with fewer values, a column's range says little
FAR = 5  # a marker lies this many times the others' range away from them


def blank_markers(table: Table, columns: Sequence[int], values: Floats) -> list[str]:
    """Makes a negative marker in a matrix NaN, and says so. A positive one could be a value."""
    if table.has_marker_number:
        return []
    notes = []
    for marker in FAR_MARKERS:
        is_marker = values == marker
        marked = np.flatnonzero(is_marker.any(axis=0)).tolist()
        is_far_from_all = bool(marked) and _is_far(values, marker)
        far = [at for at in marked if is_far_from_all or _is_far(values[:, at], marker)]
        if not far:
            continue
        count, row = int(is_marker[:, far].sum()), int(is_marker[:, far[0]].argmax())
        place = table.place(row, columns[far[0]])
        if marker <= -99:
            values[:, far] = np.where(is_marker[:, far], np.nan, values[:, far])
            notes.append(
                f"{place}: {marker} is far from the other values, so it is taken as missing "
                f"({counted(count, 'cell')} in all)."
            )
        elif count > 1 or is_far_from_all:
            raise ask_marker(table, f"{place}: {marker} is far from the other values", marker)
    return notes


def ask_about_ratings(table: Table, values: Floats, is_wide: bool) -> None:
    """Stops if some number seems to be written where an item is not rated."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if table.has_marker_number or len(levels) < 2:
        return
    for marker in (*FAR_MARKERS, -1, 0, levels[-1], levels[0]):
        others, count = levels[levels != marker], counts[levels == marker].sum()
        if not count:
            continue
        share, is_lowest = count / values.size, marker < others[0]
        if marker in FAR_MARKERS:
            is_suspect = _gap(others, marker) > np.ptp(others)
        elif marker == -1:  # -1 and 1, or -1 to 2, are scales
            is_suspect = is_lowest and others[0] >= 0 and others[-1] > 2
        elif marker == 0:  # a long file need not list what is not rated
            has_no_gaps = counts.sum() == values.size
            is_suspect = is_wide and (share > 0.5 or (has_no_gaps and is_lowest and count > 1))
        else:  # a slip, such as 55 for 5
            is_suspect = share < 0.05 and 2 < len(others) <= 21 and _is_far(values, marker)
        if is_suspect:
            cause = f"{marker:g} is {100 * share:.3g}% of the values, beside others from "
            raise ask_marker(table, cause + f"{others[0]:g} to {others[-1]:g}", marker)


def ask_marker(table: Table, found: str, marker: float) -> AmbiguousInput:
    number = int(marker) if float(marker).is_integer() else float(marker)
    return AmbiguousInput(
        f"{found}, and looks like a marker for missing.",
        table.as_missing(number, "if it is"),
        table.as_missing(NONE, "if it is a real value"),
    )


def _is_far(values: Floats, marker: float) -> bool:
    others = values[~np.isnan(values) & ~np.isin(values, (marker, -999, -9999))]
    if len(others) < FEWEST_OTHERS:
        return False
    is_only_negative = marker <= -99 and others.min() >= 0  # as among incomes, however spread out
    return bool(is_only_negative or _gap(others, marker) > FAR * np.ptp(others) > 0)


def _gap(others: Floats, marker: float) -> float:
    """Positive outside the others' range."""
    return float(max(others.min() - marker, marker - others.max()))
