"""Takes the ratings out of a table, long or wide."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Indices
from ..errors import InputError
from .ids import id_text
from .ratings_layout import Arrangement
from .ratings_long import is_count
from .ratings_report import Report
from .reading import LEFT_OUT
from .tables.columns import annotation_notes, role_list
from .tables.markers import ask_about_ratings
from .tables.questions import counted, listed
from .tables.table import Table

GRID_HEADING = re.compile(r"[^[]* \[(.+)\]")  # a form's grid writes "The question [The item]"


class Extract(NamedTuple):
    """Sequences with an entry for each rating. Who chose what has no values."""

    users: Any
    items: Any
    values: Floats | None
    times: Any
    titles: dict[str, str]
    report: Report


def extract(plan: Arrangement, implicit: bool | None) -> Extract:
    table, roles, is_wide = plan.table, plan.roles, plan.layout == "wide"
    columns = roles["rating"]
    values = table.numbers(columns) if columns else np.ones((len(table.lines), 1))
    if implicit is None and not is_wide and columns and is_count(table, columns[0]):
        implicit = True
    if not implicit:
        ask_about_ratings(table, values, is_wide)
    is_rated = values > 0 if implicit else ~np.isnan(values)
    rows, positions = np.nonzero(is_rated)
    ratings = values[is_rated]
    if implicit is None or not columns:
        implicit = bool((ratings == 1).all())

    notes, titles = [*table.notes, *annotation_notes(table, columns)], {}
    users: Any
    items: Any
    if is_wide:
        headings = pd.Index([table.names[column] for column in columns])
        across = pd.Categorical.from_codes(positions, headings)
        names = _row_names(table, roles.get("item") or roles.get("user", []), notes)
        down = pd.Categorical(names)[rows]
        users, items = (across, down) if roles.get("item") else (down, across)
        titles = {} if roles.get("item") else _titles(table, columns)
    else:
        users, items = (_ids(table, roles[role], rows, role) for role in ("user", "item"))
    has_times = roles.get("time") and not implicit
    times = _at(table.text(roles["time"][0]), rows) if has_times else None

    name_of = {role: " + ".join(table.names[at] for at in roles[role]) or None for role in roles}
    each_role = role_list(table, roles)
    report = Report(
        layout=plan.layout,
        columns=tuple(table.names),
        user=name_of.get("user"),
        item=name_of.get("item"),
        rating=None if is_wide else name_of["rating"],
        time=name_of.get("time"),
        ignored=tuple(
            n for n, role in zip(table.names, each_role, strict=True) if role == LEFT_OUT
        ),
        skipped_rows=int((~is_rated.any(axis=1)).sum()),
        implicit=implicit,
        notes=tuple(notes),
        preview=table.preview(each_role),
    )
    return Extract(users, items, None if implicit else ratings, times, titles, report)


def _row_names(table: Table, columns: list[int], notes: list[str]) -> list[str]:
    """A name for each row of a wide table. What had to be assumed is added to `notes`."""
    if not columns:
        return [str(row + 1) for row in range(len(table.lines))]
    names = [id_text(name) for name in _joined(table, columns).tolist()]
    if blanks := names.count(""):
        notes.append(f"Named {counted(blanks, 'row')} without a name by line number.")
        names = [name or f"(line {line})" for name, line in zip(names, table.lines, strict=True)]
    index = pd.Index(names)
    if len(repeated := index[index.duplicated()].unique()):
        notes.append(f"Merged the rows that share a name: {listed(repeated)}.")
    return names


def _titles(table: Table, columns: list[int]) -> dict[str, str]:
    """From a form's headings, or from a second row of them that tells the items apart."""
    names = [table.names[column] for column in columns]
    captions = [id_text(table.captions[column]) for column in columns] if table.captions else []
    if all(captions) and len(set(captions)) == len(names):
        return dict(zip(names, captions, strict=True))
    return {each[0]: each[1] for each in map(GRID_HEADING.fullmatch, names) if each}


def _joined(table: Table, columns: list[int]) -> "pd.Series[str]":
    text = table.text(columns[0])
    for column in columns[1:]:
        text = (text + " " + table.text(column)).str.strip()
    return text


def _at(cells: "pd.Series[str]", rows: Indices) -> "pd.Series[str]":
    is_every_row = len(rows) == len(cells) and (np.diff(rows) == 1).all()
    return cells if is_every_row else cells.iloc[rows]  # a large file's column is costly to copy


def _ids(table: Table, columns: list[int], rows: Indices, what: str) -> "pd.Series[str]":
    ids = _at(_joined(table, columns), rows)
    if (is_blank := (ids == "").to_numpy(bool)).any():
        place = table.place(int(rows[is_blank.argmax()]), columns[0])
        raise InputError(f"{place}: the row has a rating but no {what}.")
    return ids
