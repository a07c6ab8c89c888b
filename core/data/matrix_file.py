"""Reads a matrix, or a table of named columns, from a file."""

from typing import Any

import numpy as np
import pandas as pd

from ..capacity import ALONE, Capacity
from .labelled import LabelledTable, with_roles
from .reading import MatrixReading
from .tables.archives import Source
from .tables.limits import check_count
from .tables.reader import as_table, read_sheet
from .tables.stored import from_matrix
from .tables.table import Table


def read_labelled(source: Source, *, capacity: Capacity = ALONE, **options: Any) -> LabelledTable:
    """A table with every cell as typed, and each column's role. See `MatrixReading` for options."""
    reading = MatrixReading.from_options(options)
    sheet = _dense(read_sheet(source, reading, capacity, is_matrix=True), capacity)
    table = as_table(sheet, reading, capacity)
    check_count(len(table.lines) * len(table.columns), "cells", capacity)
    return with_roles(table, reading, capacity)


def read_matrix(source: Source, **options: Any) -> pd.DataFrame:
    """Numbers, with NaN for missing, under the file's own row and column labels if it has any."""
    return read_labelled(source, **options).values


def read_columns(source: Source, **options: Any) -> pd.DataFrame:
    """Every column, as numbers if all its cells are numbers or missing, and otherwise as text."""
    return read_labelled(source, **options).columns


def _dense(sheet: Table, room: Capacity) -> Table:
    """For a sparse file, its matrix with NaN where nothing is stored."""
    if sheet.sparse_shape is None:
        return sheet
    check_count(sheet.sparse_shape[0] * sheet.sparse_shape[1], "cells", room)
    rows, cols, values = (column.to_numpy() for column in sheet.columns)
    matrix = np.full(sheet.sparse_shape, np.nan)
    matrix[rows - 1, cols - 1] = values
    return from_matrix(matrix, room)
