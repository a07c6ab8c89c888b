"""Tables that are not text: workbooks, data frames, arrays and sparse matrices."""

import io
import math
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...capacity import Capacity
from ...errors import InputError
from ..ids import id_text
from . import decoders
from .cells import Column
from .isolated_decode import decode_apart
from .limits import check_bytes, check_count, check_shape, most_bytes
from .names import role_of
from .questions import choose_part
from .table import Table


def read_workbook(data: bytes, part: str | None, decimal: str | None, room: Capacity) -> Table:
    """A sheet as text cells, since it can have a title and a header just as a text file can."""
    names, size, rows = decode_apart(decoders.workbook, data, room, part, room.values)
    check_count(math.prod(size[:2]), "cells from a sheet's first value to its last", room)
    choose_part(names, part, "sheet")
    height, width, rows_above = size
    check_shape(height, width, room)

    def written(cell: object) -> str:
        text = cell if isinstance(cell, str) else id_text(cell)
        return text.replace(".", decimal) if decimal and isinstance(cell, float) else text

    columns = [
        pa.chunked_array([[written(cell) for cell in column]], pa.string())
        for column in zip(*rows, strict=True)
    ]
    return Table(columns, np.arange(height) + rows_above + 1, is_raw=True)


def read_parquet(data: bytes, room: Capacity) -> Table:
    bounds = room.values, most_bytes(room)
    _, (rows, columns, size), table = decode_apart(decoders.parquet, data, room, *bounds)
    check_count(rows, "rows", room)
    check_shape(rows, columns, room)
    check_bytes(size, room)
    frame = table.to_pandas()
    return from_frame(frame, with_index=not isinstance(frame.index, pd.RangeIndex))


def read_matlab(data: bytes, part: str | None, room: Capacity) -> Table:
    if data.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's version 7.3 files cannot be read. Save it again with -v7.")
    names, size, matrix = decode_apart(decoders.matlab, data, room, part, room.values)
    choose_part(names, part, "variable")
    check_count(size[0], "cells", room)
    return from_matrix(matrix, room)


def read_matrix_market(data: bytes, room: Capacity) -> Table:
    if re.search(rb"\n[^%\n,]*,", data):  # SciPy would read 4,5 as 4
        raise InputError("Numbers in a Matrix Market file need decimal points, not commas.")
    _, (entries,), matrix = decode_apart(decoders.matrix_market, data, room, room.values)
    check_count(entries, "entries", room)
    return from_matrix(matrix, room)


def read_npy(data: bytes, room: Capacity) -> Table:
    file, npy = io.BytesIO(data), np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    check_count(math.prod(shape), "cells", room)  # NumPy allocates whatever the header says
    check_bytes(math.prod(shape) * dtype.itemsize, room)
    return from_matrix(np.load(io.BytesIO(data), allow_pickle=False), room)


def from_matrix(matrix: Any, room: Capacity) -> Table:
    """A NumPy array as it stands, or a SciPy sparse matrix as its entries, numbered from 1."""
    if matrix.dtype.kind not in "biuf" or matrix.ndim not in (1, 2) or 0 in matrix.shape:
        found = f"{matrix.dtype} values in the shape {matrix.shape}"
        raise InputError(f"The file holds {found}, not a matrix of real numbers.")
    if isinstance(matrix, np.ndarray):
        check_shape(len(matrix), matrix.size // len(matrix), room)
        columns = list(matrix.reshape(len(matrix), -1).T.astype(np.float64, order="C"))
        header, shape = None, None
    else:
        entries = matrix.tocoo()
        columns = [entries.row + 1, entries.col + 1, entries.data.astype(np.float64)]
        header, shape = ["row", "column", "value"], entries.shape
    lines = np.arange(1, len(columns[0]) + 1)
    return Table([pa.chunked_array([c]) for c in columns], lines, header, sparse_shape=shape)


def from_frame(frame: pd.DataFrame, with_index: bool) -> Table:
    header = [id_text(name) for name in frame.columns]
    columns = [_column(series) for _, series in frame.items()]
    if frame.empty:
        raise InputError("The table has no rows, or no columns.")
    if with_index:
        levels = frame.index.to_frame()
        # A blank heading marks row labels, unless the index's name says more.
        header[:0] = [str(name) if role_of(str(name)) else "" for name in frame.index.names]
        columns[:0] = [_column(series) for _, series in levels.items()]
    return Table(columns, np.arange(1, len(frame) + 1), header)


def _column(series: "pd.Series[Any]") -> Column:
    if series.dtype.kind in "iuf":
        return pa.table({"cells": pa.array(series)})["cells"]
    cells = pa.array(series.astype("string").str.strip())
    return pa.table({"cells": cells})["cells"].cast(pa.string())
