"""Tables that are not text: workbooks, data frames, arrays and sparse matrices."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError
from ..ids import as_text
from .cells import Column
from .names import role_of
from .refusals import AmbiguousInput, check_bytes, check_count, listed, quoted
from .table import Table


def choose_part(names: Sequence[str], part: str | None, what: str) -> str:
    """Which sheet, variable or packed file to read."""
    if part is not None and part in names:
        return part
    if not names:
        raise InputError(f"The file has no {what} with a table in it.")
    if part is None and len(names) == 1:
        return names[0]
    cause = f"more than one {what}" if part is None else f"no {what} {quoted(part)}"
    raise AmbiguousInput(
        f"The file has {cause}. Set part to one of {listed(names)}.", "part", names
    )


def read_workbook(data: bytes, part: str | None, decimal: str | None) -> Table:
    """A sheet as text cells, since it can have a title and a header just as a text file can."""
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
    }
    used = [name for name, sheet in sheets.items() if sheet.start is not None]
    tables = [name for name in used if sheets[name].width > 1]  # one column is a page of notes
    sheet = sheets[choose_part(tables if tables and part is None else used, part, "sheet")]
    check_count(sheet.height * sheet.width, "cells")

    def written(cell: object) -> str:
        text = as_text(cell)
        return text.replace(".", decimal) if decimal and isinstance(cell, float) else text

    rows = sheet.to_python()
    columns = [
        pa.chunked_array([[written(cell) for cell in column]], pa.string())
        for column in zip(*rows, strict=True)
    ]
    return Table(columns, np.arange(len(rows)) + (sheet.start or (0, 0))[0] + 1)


def read_parquet(data: bytes) -> Table:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    check_count(file.metadata.num_rows, "rows")
    check_bytes(8 * file.metadata.num_rows * file.metadata.num_columns)
    frame = file.read().to_pandas()
    return from_frame(frame, with_index=not isinstance(frame.index, pd.RangeIndex))


def read_matlab(data: bytes, part: str | None) -> Table:
    import scipy.io

    if data.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's version 7.3 files cannot be read. Save it again with -v7.")
    file: Any = io.BytesIO(data)  # SciPy reads open files, though its type stubs say only paths
    matrices = {
        name: (shape, kind)
        for name, shape, kind in scipy.io.whosmat(file)
        if len(shape) == 2 and shape != (1, 1) and kind not in ("char", "cell", "struct")
    }
    name = choose_part(list(matrices), part, "variable")
    shape, kind = matrices[name]
    if kind != "sparse":
        check_count(shape[0] * shape[1], "cells")
    return from_matrix(scipy.io.loadmat(file, variable_names=[name])[name])


def read_matrix_market(data: bytes) -> Table:
    import scipy.io

    check_count(scipy.io.mminfo(io.BytesIO(data))[2], "entries")
    return from_matrix(scipy.io.mmread(io.BytesIO(data)))


def from_matrix(matrix: Any) -> Table:
    """A NumPy array as it stands, or a SciPy sparse matrix as its entries, numbered from 1."""
    if matrix.dtype.kind not in "biuf" or matrix.ndim not in (1, 2) or 0 in matrix.shape:
        found = f"{matrix.dtype} values in the shape {matrix.shape}"
        raise InputError(f"The file holds {found}, not a matrix of real numbers.")
    if isinstance(matrix, np.ndarray):
        check_count(matrix.size, "cells")
        columns = list(matrix.reshape(len(matrix), -1).T.astype(np.float64, order="C"))
        header, shape = None, None
    else:
        entries = matrix.tocoo()
        columns = [entries.row + 1, entries.col + 1, entries.data.astype(np.float64)]
        header, shape = ["row", "column", "value"], entries.shape
    lines = np.arange(1, len(columns[0]) + 1)
    return Table([pa.chunked_array([c]) for c in columns], lines, header, sparse_shape=shape)


def from_frame(frame: pd.DataFrame, with_index: bool) -> Table:
    header = [as_text(name) for name in frame.columns]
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
