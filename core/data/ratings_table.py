"""Takes the ratings out of a table, long or wide."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Floats, Indices
from ..errors import InputError
from .ratings import Ratings, Report
from .ratings_layout import FAR_MARKERS, MARKERS, arrange
from .tables.limits import AmbiguousInput, quoted
from .tables.table import Table

ColumnName = str | int  # a heading, or a position from 1
Missing = float | str | Sequence[float]  # the numbers that mean "not rated", or "none"

GRID_HEADING = re.compile(r"[^[]* \[(.+)\]")


def ratings_from_table(
    table: Table,
    *,
    layout: str | None = None,
    user: ColumnName | None = None,
    item: ColumnName | None = None,
    rating: ColumnName | None = None,
    time: ColumnName | Literal[False] | None = None,
    missing: Missing | None = None,
) -> Ratings:
    if not len(table.lines):
        raise InputError("There are no ratings.")
    given = {"user": user, "item": item, "rating": rating, "time": None if time is False else time}
    chosen = {role: table.find(name) for role, name in given.items() if name is not None}
    plan = arrange(table, layout, chosen)
    roles = {role: at for role, at in plan.roles.items() if role != "time" or time is not False}

    values = table.numbers(plan.rating_columns)
    if missing is not None:
        values[np.isin(values, _markers(missing))] = np.nan
    elif plan.layout == "wide":
        _ask_about_marker(values)
    is_rated = ~np.isnan(values)
    rows, positions = np.nonzero(is_rated)

    users = _ids(table, roles["user"], rows, "user") if "user" in roles else rows + 1
    if plan.layout == "long":
        items: Any = _ids(table, roles["item"], rows, "item")
    else:
        names = [table.names[column] for column in plan.rating_columns]
        items = pd.Categorical.from_codes(positions, pd.Index(names))
    times = _at(table.text(roles["time"]), rows) if "time" in roles else None
    ratings = Ratings.from_columns(users, items, values[is_rated], times)

    used = {*roles.values(), *plan.rating_columns}
    name_of = {role: table.names[column] for role, column in roles.items()}
    report = Report(
        layout=plan.layout,
        columns=tuple(table.names),
        user=name_of.get("user"),
        item=name_of.get("item"),
        rating=name_of.get("rating"),
        time=name_of.get("time"),
        ignored=tuple(name for column, name in enumerate(table.names) if column not in used),
        repeats=len(rows) - len(ratings),
        skipped_rows=int((~is_rated.any(axis=1)).sum()) + table.closing_rows,
    )
    # A form's grid heads each column "The question [The item]".
    matches = map(GRID_HEADING.fullmatch, ratings.items if plan.layout == "wide" else ())
    return replace(ratings, titles={each[0]: each[1] for each in matches if each}, report=report)


def _at(cells: "pd.Series[str]", rows: Indices) -> "pd.Series[str]":
    is_every_row = len(rows) == len(cells) and (np.diff(rows) == 1).all()
    return cells if is_every_row else cells.iloc[rows]  # a large file's column is costly to copy


def _ids(table: Table, column: int, rows: Indices, what: str) -> "pd.Series[str]":
    ids = _at(table.text(column), rows)
    if (is_blank := (ids == "").to_numpy(bool)).any():
        place = table.place(int(rows[is_blank.argmax()]), column)
        raise InputError(f"{place}: the row has a rating but no {what}.")
    return ids


def _markers(missing: Missing) -> Floats:
    try:
        return np.array(() if missing == "none" else missing, np.float64)
    except ValueError:
        raise InputError(f"missing must be a number or 'none', not {quoted(missing)}.") from None


def _ask_about_marker(values: Floats) -> None:
    """Stops if a wide table seems to write some number where an item is not rated."""
    levels = np.unique(values[~np.isnan(values)])
    if len(levels) < 2:
        return
    has_blanks = np.isnan(values).any()
    for marker in MARKERS:
        others = levels[levels != marker]
        if len(others) == len(levels):
            continue
        share = (values == marker).mean()
        gap = max(others[0] - marker, marker - others[-1])  # positive outside the others' range
        if marker in FAR_MARKERS:
            is_suspect = gap > others[-1] - others[0]
        else:
            is_suspect = share > 0.5 or (not has_blanks and marker < others[0])
        if is_suspect:
            raise AmbiguousInput(
                f"{marker} fills {100 * share:.3g}% of the table and looks like a marker for "
                f"missing. Set missing to {marker} if it is, or to 'none' if it is a rating."
            )
