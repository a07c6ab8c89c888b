"""A caller's DataFrame: which columns are fitted, and how fills go back into it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..arrays import Flags, Floats, Indices
from ..data.tables.columns import CODE_ROWS, are_codes, is_id_column
from ..errors import InputError
from ..inputs import as_numbers, as_pandas


@dataclass(frozen=True, eq=False)
class Frame:
    data: Any  # a copy, of pandas' or polars' kind
    index: "pd.Index[Any]"
    numeric: Indices  # the positions of its columns of numbers
    is_id: Flags  # for each of those
    ids: Floats  # their values
    names: list[Any]  # of the columns that are fitted: numbers, but no ids

    @classmethod
    def split(cls, data: Any) -> tuple[Self, Floats]:
        """The frame, and the numbers that are to be fitted."""
        table = as_pandas(data)
        columns = {at: _numbers(table.iloc[:, at]) for at in range(table.shape[1])}
        numbers = {at: values for at, values in columns.items() if values is not None}
        is_id = np.array([_is_id(table.iloc[:, at], at, numbers[at]) for at in numbers], bool)
        if is_id.all():
            raise InputError("The table has no column of numbers to fill.")
        numeric, array = np.array(list(numbers)), np.column_stack(list(numbers.values()))
        copy = data.clone() if _is_polars(data) else table.copy()
        names = list(table.columns[numeric[~is_id]])
        fitted = np.ascontiguousarray(array[:, ~is_id])
        return cls(copy, table.index, numeric, is_id, array[:, is_id], names), fitted

    def with_ids(self, fitted: Floats) -> Floats:
        """From the fitted columns to all the columns of numbers."""
        array = np.empty((len(fitted), len(self.numeric)))
        array[:, self.is_id], array[:, ~self.is_id] = self.ids, fitted
        return array

    def among_fitted(self, cols: Indices) -> Indices:
        """From positions among the columns of numbers to those among the fitted ones."""
        if self.is_id[cols].any():
            raise InputError(
                f"Column {cols[self.is_id[cols]].min()} holds ids, which are not fitted."
            )
        return np.asarray(np.cumsum(~self.is_id)[cols] - 1)

    def filled(self, values: Floats, is_fill: Flags) -> Any:
        """A copy in which only the filled cells have changed. Types are kept if they can be."""
        is_polars = _is_polars(self.data)
        table = self.data.clone() if is_polars else self.data.copy()
        for column, at in enumerate(self.numeric[~self.is_id].tolist()):
            if len(rows := np.flatnonzero(is_fill[:, column])):
                fills = values[rows, column]
                if is_polars:
                    table.replace_column(at, _polars_filled(table.to_series(at), rows, fills))
                else:
                    table.isetitem(at, _pandas_filled(table.iloc[:, at], rows, fills))
        return table


def _is_id(column: "pd.Series[Any]", position: int, values: Floats) -> bool:
    name = str(column.name)
    if position == 0 and (name in ("", "Unnamed: 0") or is_id_column(name, values)):
        return True
    return are_codes(name, column.iloc[:CODE_ROWS].tolist())


def _numbers(column: "pd.Series[Any]") -> Floats | None:
    """None for text and dates. Numbers with a stray word among them are refused."""
    if column.dtype.kind in "mM":
        return None
    try:
        return as_numbers(column, f"Column {column.name}")
    except InputError:
        if column.dtype.kind == "c":
            raise
    cells = column.dropna().astype(str)
    is_text = pd.to_numeric(cells, errors="coerce").isna()
    if 0 < 2 * is_text.sum() < len(cells):
        raise InputError(
            f"Column {column.name} must hold real numbers only, but has {cells[is_text].iloc[0]!r} "
            "among them. Use NaN for a missing value."
        )
    return None


def _pandas_filled(column: "pd.Series[Any]", rows: Indices, fills: Floats) -> Any:
    cells = column.array.copy()
    try:
        cells[rows] = pd.Series(fills).astype(column.dtype).array
        if np.allclose(pd.Series(cells[rows]).astype(float), fills, rtol=1e-3, atol=0):
            return cells
    except (TypeError, ValueError, OverflowError):
        pass  # such as 300 in an Int8 column, or a new category
    floats = as_numbers(column, "A column").copy()
    floats[rows] = fills
    return floats


def _polars_filled(column: Any, rows: Indices, fills: Floats) -> Any:
    new = type(column)(fills)
    fitting = new.cast(column.dtype, strict=False)
    if fitting.null_count():
        return column.cast(new.dtype).scatter(rows, new)
    return column.clone().scatter(rows, fitting)


def _is_polars(data: Any) -> bool:
    return type(data).__module__.startswith("polars")
