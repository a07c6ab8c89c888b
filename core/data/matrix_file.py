"""Reads a matrix, or a table of named columns, from a file."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .ids import id_text
from .tables.archives import Source
from .tables.cells import DRESSED_NUMBER
from .tables.limits import AmbiguousInput, check_count
from .tables.names import heads_row_labels
from .tables.reader import TableOptions, read_table
from .tables.stored import from_matrix
from .tables.table import Table


def read_matrix(
    source: Source,
    *,
    header: bool | None = None,
    row_labels: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    part: str | None = None,
) -> pd.DataFrame:
    """Numbers, with NaN for missing, under the file's own row and column labels if it has any."""
    table = _read_dense(source, TableOptions(header, decimal, encoding, part, is_matrix=True))
    if row_labels is None:
        is_named = heads_row_labels(table.names[0])
        row_labels = table.has_blank_corner or is_named or bool(table.sample.text_columns[0])
    columns = range(row_labels, len(table.columns))
    if not columns:
        raise InputError("The table has no column of numbers.")
    frame = pd.DataFrame(table.numbers(columns))
    if frame.isna().all(axis=None):
        raise InputError("The table has no numbers in it.")
    if table.header:
        frame.columns = pd.Index(table.names[row_labels:])
    if not row_labels:
        return _with_blank_rows(frame, table)
    name = table.names[0] if table.header and not table.has_blank_corner else None
    frame.index = pd.Index(_labels(table, 0), name=name)
    return frame[(frame.index != "") | frame.notna().any(axis=1).to_numpy()]


def read_columns(
    source: Source,
    *,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    part: str | None = None,
) -> pd.DataFrame:
    """Every column, as numbers if all its cells are numbers or missing, and otherwise as text.

    For a column that is text because of a few cells, or of signs as in 12% or $5,
    `attrs["not_numbers"][name]` names the first such cell.
    """
    table = _read_dense(source, TableOptions(header, decimal, encoding, part, is_matrix=True))
    cells = table.cells(range(len(table.columns)))
    mostly_text = cells.text_columns
    columns: dict[str, Any] = {}
    reasons = {}
    for column, name in enumerate(table.names):
        is_text = cells.is_text[:, column]
        columns[name] = _labels(table, column) if is_text.any() else cells.numbers[:, column]
        if is_text.any():
            row = int(is_text.argmax())
            error = table.not_a_number(row, column)
            if isinstance(error, AmbiguousInput):  # not text at all, but a number in doubt
                raise error
            if not mostly_text[column] or DRESSED_NUMBER.fullmatch(columns[name][row]):
                reasons[name] = str(error)
    frame = pd.DataFrame(columns)
    if not cells.is_text.any():
        frame = _with_blank_rows(frame, table)
    frame.attrs["not_numbers"] = reasons
    return frame


def _with_blank_rows(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Rows without labels are known only by their place, so a blank one must keep its own."""
    if not table.blank_lines:
        return frame
    lines = np.union1d(table.lines, table.blank_lines)
    check_count(len(lines) * len(table.columns), "cells")
    return frame.set_axis(pd.Index(table.lines)).reindex(lines).reset_index(drop=True)


def _labels(table: Table, column: int) -> list[str]:
    return [id_text(cell) for cell in table.text(column).tolist()]


def _read_dense(source: Source, options: TableOptions) -> Table:
    """The table; for a sparse file, its matrix with NaN where nothing is stored."""
    table = read_table(source, options)
    if table.sparse_shape is None:
        check_count(len(table.lines) * len(table.columns), "cells")
        return table
    check_count(table.sparse_shape[0] * table.sparse_shape[1], "cells")
    rows, cols, values = (column.to_numpy() for column in table.columns)
    matrix = np.full(table.sparse_shape, np.nan)
    matrix[rows - 1, cols - 1] = values
    return from_matrix(matrix)
