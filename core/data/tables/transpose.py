"""Swaps a table's rows and columns."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...capacity import Capacity
from .cells import Column
from .columns import names_rows
from .limits import check_shape
from .table import Table


def transposed(table: Table, room: Capacity) -> Table:
    """Row labels become the headings, and the headings the first column."""
    if table.sparse_shape:
        rows, cols, values = table.columns
        return replace(table, columns=[cols, rows, values], sparse_shape=table.sparse_shape[::-1])
    has_labels = names_rows(table, 0) and len(table.columns) > 1
    if not has_labels:
        table = table.with_blank_rows(room)
    body = table.columns[has_labels:]
    check_shape(len(body), len(table.lines), room)
    # Numbers that the file stores as such become text, in the notation of the cells around them.
    mark = table.decimal or "."
    cells = pa.chunked_array([_as_text(column, mark).combine_chunks() for column in body])
    cells = cells.take(np.arange(len(cells)).reshape(len(body), -1).T.ravel())
    columns = [cells[start : start + len(body)] for start in range(0, len(cells), len(body))]
    header = table.text(0).tolist() if has_labels else None
    if table.header:
        columns.insert(0, pa.chunked_array([table.header[has_labels:]], pa.string()))
        numbered = [str(number + 1) for number in range(len(table.lines))]
        header = [table.header[0] if has_labels else "", *(header or numbered)]
    return replace(
        table,
        columns=columns,
        lines=np.arange(len(body)) + 1 + has_labels,
        header=header,
        captions=None,
        blank_lines=(),
        is_transposed=True,
    )


def _as_text(column: Column, mark: str) -> Column:
    if column.type == pa.string():
        return column
    return pc.replace_substring(column.cast(pa.string()), ".", mark)
