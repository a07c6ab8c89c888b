"""A user's table as it was typed, with its fills marked."""

from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from core.arrays import Flags, Floats
from core.scenes.filled_file import FilledFile

from .page import Page

if TYPE_CHECKING:
    import pandas as pd

ROWS, COLUMNS = 200, 40  # on show at once


def show_filled_grid(
    page: Page[Any],
    scene: FilledFile,
    cells: "pd.DataFrame",
    values: Floats,
    ranges: tuple[Floats, Floats] | None = None,
    is_suspect: Flags | None = None,
) -> None:
    """`cells` has every column. The arrays have only the columns of values."""
    is_fill = np.isnan(scene.numbers) & ~np.isnan(values)
    places = {at: column for column, at in enumerate(scene.labelled.value_columns)}
    grid = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        rows, columns = (
            _part(page, "Rows", len(cells), ROWS),
            _part(page, "Columns", cells.shape[1], COLUMNS),
        )
        key = "Shaded cells are fills"
        if ranges:
            key += ", each over the range in which its true value should lie"
        if is_suspect is not None and is_suspect.any():
            key += ". A ringed cell looks wrong"
        st.caption(f"{key}.")

    def cell(row: int, at: int, text: str) -> str:
        if (column := places.get(at)) is None:
            return f'<td class="text">{escape(text)}</td>'
        looks_wrong = is_suspect is not None and is_suspect[row, column]
        if not (looks_wrong or is_fill[row, column]):
            return f"<td>{escape(text)}</td>"
        under = ""
        if ranges:
            ends = scene.styles[column].written(np.array([end[row, column] for end in ranges]))
            under = f"<small>{' to '.join(ends).replace('.', scene.labelled.decimal)}</small>"
        return f'<td class="{"suspect" if looks_wrong else "fill"}">{escape(text)}{under}</td>'

    head = "".join(
        f'<th class="{"" if at in places else "text"}">{escape(str(cells.columns[at]))}</th>'
        for at in columns
    )
    shown = cells.iloc[rows.start : rows.stop].to_numpy()
    body = "".join(
        f"<tr>{''.join(cell(row, at, line[at]) for at in columns)}</tr>"
        for row, line in zip(rows, shown, strict=True)
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    grid.html(f'<div class="filled-grid" tabindex="0">{table}</div>')


def _part(page: Page[Any], noun: str, count: int, size: int) -> range:
    start = 0
    if count > size:
        size_of_step = max(size, -(-count // 2000))  # a menu cannot list a million rows' pages
        start = page.notes.one_of(
            noun,
            range(0, count, size_of_step),
            format_func=lambda at: f"{noun} {at + 1:,} to {min(at + size, count):,} of {count:,}",
            label_visibility="collapsed",
            width=250,
        )
    return range(start, min(start + size, count))
