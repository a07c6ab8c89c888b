"""Writes a table for a spreadsheet to open."""

import csv
import io
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Flags

# A spreadsheet runs a cell that starts like this, unless it is a plain number such as -1.5.
FORMULA = re.compile(r"(?![+-]\d+\.?\d*$)\s*[=+\-@]|[\t\r]")


def csv_bytes(frame: pd.DataFrame, index: bool, missing: str = "") -> bytes:
    """CSV in UTF-8, with the byte-order mark without which Excel garbles accents.

    A matrix with no labels at all is written bare: a header 0, 1, 2 would pass for a row of it.
    """
    has_header = index or not isinstance(frame.columns, pd.RangeIndex)
    safe = frame.rename(index=_defused, columns=_defused)
    safe.index.names = [_defused(name) for name in frame.index.names]
    safe.columns.names = [_defused(name) for name in frame.columns.names]
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufmM":
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(_defused).array)
    return safe.to_csv(
        index=index, header=has_header, na_rep=missing, lineterminator="\r\n"
    ).encode("utf-8-sig")


def rows_as_csv(cells: NDArray[np.object_], is_number: Flags, separator: str) -> bytes:
    """The same for a grid of text. A number is left as it is, however it is written."""
    safe = cells.copy()
    safe[~is_number] = [_defused(cell) for cell in cells[~is_number]]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(safe.tolist())
    return text.getvalue().encode("utf-8-sig")


def _defused(cell: Any) -> Any:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
