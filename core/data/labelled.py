"""A user's table of values, with its labels and its columns of text kept beside them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..capacity import Capacity
from ..errors import InputError
from .ids import id_text
from .reading import LEFT_OUT, MatrixReading
from .tables.cells import DRESSED_NUMBER, Cells
from .tables.columns import (
    CODE_ROWS,
    annotation_notes,
    are_codes,
    chosen_roles,
    distinct_share,
    names_rows,
    role_list,
    shared_words,
)
from .tables.markers import blank_markers
from .tables.questions import AmbiguousInput, Preview, counted, listed
from .tables.table import Table, previewing


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """Each column's role is "value", "label" or "left out". `values` has the rows of `cells`."""

    table: Table
    roles: list[str]

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Every column as the text that was typed."""
        return pd.DataFrame({name: self.table.text(at) for at, name in enumerate(self.table.names)})

    @property
    def headings(self) -> list[str] | None:
        return self.table.header

    @property
    def decimal(self) -> str:
        return self.table.decimal or "."

    @property
    def separator(self) -> str | None:
        return self.table.separator

    @property
    def transposed(self) -> bool:
        return self.table.is_transposed

    @cached_property
    def value_columns(self) -> list[int]:
        return self._having("value")

    @cached_property
    def preview(self) -> Preview:
        return self.table.preview(self.roles)

    @cached_property
    def values(self) -> pd.DataFrame:
        """The matrix, with NaN for missing, under its headings and its first column of labels."""
        table, numbers, is_text = self.table, self._parsed[0].numbers, self._parsed[0].is_text
        with previewing(table, self.roles):
            if is_text.any():
                row, position = divmod(int(is_text.argmax()), is_text.shape[1])
                raise table.not_a_number(row, self.value_columns[position])
            if np.isnan(numbers).all():
                raise InputError("The table has no numbers in it.")
        frame = pd.DataFrame(numbers)
        if table.header:
            frame.columns = pd.Index(self._names("value"))
        for column in self._having("label")[:1]:
            name = table.names[column] if table.header and table.header[column] else None
            frame.index = pd.Index(self._labels(column), name=name)
        return frame

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Every column: as floats if all its cells are numbers or missing, and otherwise as text.

        `attrs["labels"]` and `attrs["left_out"]` name the columns that are not values. For values
        that are text because of a stray word, or of signs as in 12% or $5,
        `attrs["not_numbers"][name]` names the first such cell.
        """
        table, columns, reasons = self.table, dict[str, Any](), {}
        positions = {column: at for at, column in enumerate(self.value_columns)}
        for column, name in enumerate(table.names):
            cells = self._parsed[0] if column in positions else table.cells([column])
            at = positions.get(column, 0)
            numbers, is_text = cells.numbers[:, at], cells.is_text[:, at]
            columns[name] = self._labels(column) if is_text.any() else numbers
            if is_text.any() and column in positions:
                error = table.not_a_number(int(is_text.argmax()), column)
                if isinstance(error, AmbiguousInput):  # not text at all, but a number in doubt
                    with previewing(table, self.roles):
                        raise error
                reasons[name] = error.cause
        frame = pd.DataFrame(columns)
        frame.attrs["not_numbers"] = reasons
        frame.attrs |= {"labels": self._names("label"), "left_out": self._names(LEFT_OUT)}
        return frame

    def summary(self) -> str:
        numbers = self._parsed[0].numbers
        known, (rows, columns) = numbers[~np.isnan(numbers)], numbers.shape
        span = f" from {known.min():,.6g} to {known.max():,.6g}" if len(known) else ""
        return (
            f"{counted(rows, 'row')} by {counted(columns, 'column')}: "
            f"{counted(len(known), 'value')}{span}, and {numbers.size - len(known):,} missing."
        )

    def sentences(self) -> list[str]:
        """What the reader assumed."""
        said = [*self.table.notes, *self._parsed[1]]
        if labels := self._names("label"):
            said.append(f"Rows are named by {listed(labels)}.")
        if left_out := self._names(LEFT_OUT):
            said.append(f"Columns not used: {listed(left_out)}.")
        return said + annotation_notes(self.table, self.value_columns)

    @cached_property
    def _parsed(self) -> tuple[Cells, list[str]]:
        with previewing(self.table, self.roles):
            if not self.value_columns:
                raise InputError("The table has no column of numbers.")
            cells = self.table.cells(self.value_columns)
            return cells, blank_markers(self.table, self.value_columns, cells.numbers)

    def _having(self, role: str) -> list[int]:
        return [column for column, each in enumerate(self.roles) if each == role]

    def _names(self, role: str) -> list[str]:
        return [self.table.names[column] for column in self._having(role)]

    def _labels(self, column: int) -> list[str]:
        return [id_text(cell) for cell in self.table.text(column).tolist()]


def with_roles(table: Table, reading: MatrixReading, room: Capacity) -> LabelledTable:
    """Leading columns of text or ids are labels, other text is left out, and numbers are values."""
    with previewing(table):
        chosen = chosen_roles(table, reading, "label", "value")
    taken = {column for columns in chosen.values() for column in columns}
    free = [column for column in range(len(table.columns)) if column not in taken]
    is_numeric = shared_words(table, free)[1]
    numeric = {at for at in free if is_numeric[at] or _is_dressed(table, at)}
    has_ids = names_rows(table, 0) and not table.sample.text_columns[0]
    numeric -= {at for at in numeric if _holds_codes(table, at)}
    if reading.row_labels is False:
        numeric.add(0)
    elif reading.row_labels or (has_ids and len(numeric) > 1):  # a lone column is what was measured
        numeric.discard(0)
    values = chosen.get("value", [column for column in free if column in numeric])
    texts = [column for column in free if column not in numeric and column not in values]
    labels = chosen["label"] if "label" in chosen else _labels(table, texts, min(values, default=1))
    table = _without_empty_rows(table, labels[0], values) if labels else table.with_blank_rows(room)
    return LabelledTable(table, role_list(table, {"label": labels, "value": values}))


def _labels(table: Table, texts: list[int], first_value: int) -> list[int]:
    """The text before the values, unless that has gaps and later text tells every row apart."""
    leading = [column for column in texts if column < first_value]
    filled = [column for column in texts if (table.text(column) != "").all()]
    if set(leading) & set(filled):
        return leading
    return [column for column in filled if distinct_share(table, column) == 1][:1] or leading


def _holds_codes(table: Table, column: int) -> bool:
    return are_codes(table.names[column], table.columns[column][:CODE_ROWS].to_pylist())


def _is_dressed(table: Table, column: int) -> bool:
    """Cells such as 12% or $5 are meant as numbers, so they must not pass for remarks."""
    first = table.columns[column][int(table.sample.is_text[:, column].argmax())].as_py()
    return DRESSED_NUMBER.fullmatch(str(first)) is not None


def _without_empty_rows(table: Table, label: int, values: list[int]) -> Table:
    """Among labelled rows, one with no label and only marks for missing is a ruled line."""
    is_empty = (table.text(label) == "").to_numpy(bool, copy=True)
    if not is_empty.any() or not values:
        return table
    cells = table.take(is_empty).cells(range(len(table.columns)))
    is_empty[is_empty] = ~(cells.is_number | cells.is_text).any(axis=1)
    return table.take(~is_empty)
