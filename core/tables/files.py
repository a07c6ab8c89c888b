"""A user's file with its gaps filled, and every other cell as it was typed."""

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from ..data.export import rows_as_csv
from .rounding import Style

if TYPE_CHECKING:
    import pandas as pd

    from ..data.labelled import LabelledTable


def labels_of(table: "LabelledTable") -> tuple[list[object], list[object]]:
    """What to call its rows and its columns of values. Unnamed rows are counted from 1."""
    rows = list(table.values.index) if "label" in table.roles else range(1, len(table.values) + 1)
    return list(rows), [table.cells.columns[at] for at in table.value_columns]


def filled_cells(table: "LabelledTable", values: Floats, styles: list[Style]) -> "pd.DataFrame":
    """Every column as text. `values` are the table's own, with fills in some of their gaps."""
    cells = table.cells.astype(object)
    gaps = table.values.isna().to_numpy()
    is_fill = gaps & ~np.isnan(values)
    for column, (at, style) in enumerate(zip(table.value_columns, styles, strict=True)):
        if len(rows := np.flatnonzero(is_fill[:, column])):
            typed = cells.iloc[:, at].to_numpy(copy=True)
            known = typed[~gaps[:, column]][:100]
            # As in 3.00, zeros at the end are kept up if every cell has that many decimals.
            places = min(_typed_places(cell, table.decimal) for cell in known)
            written = style.written(values[rows, column], places)
            typed[rows] = [text.replace(".", table.decimal) for text in written]
            cells.isetitem(at, typed)
    return cells


def as_file(table: "LabelledTable", cells: "pd.DataFrame", ending: str) -> bytes:
    """The text of a file whose name ends so, the way round that the table came."""
    kept = {".tsv": [], ".csv": [",", ";", "|"]}.get(ending.lower(), [",", ";", "|", "\t"])
    usual = "\t" if not kept else ";" if table.decimal == "," else ","
    separator = table.separator if table.separator and table.separator in kept else usual
    headings = [row for row in (table.headings, table.table.captions) if row]
    grid = np.array([*headings, *cells.to_numpy()], dtype=object)
    is_value = np.zeros(grid.shape, bool)
    is_value[len(headings) :, table.value_columns] = True
    if table.transposed:
        grid, is_value = grid.T, is_value.T
    return rows_as_csv(grid, is_value, separator)


def _typed_places(cell: str, mark: str) -> int:
    decimals = cell.partition(mark)[2]
    return len(decimals) if decimals.isdecimal() else 0
