"""A table for regression, from a file or a caller: its columns of numbers, and its labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.ids import id_text
from ..data.labelled import LabelledTable
from ..data.tables.cells import DRESSED_NUMBER
from ..data.tables.names import heads_row_labels
from ..errors import InputError
from ..inputs import as_numbers, as_pandas

MOST_COLUMNS = 5000
LARGEST = 1e150  # its square must not overflow


@dataclass(frozen=True, eq=False)
class Columns:
    frame: pd.DataFrame  # every column, under a name of its own
    usable: list[str]  # those to use unless told otherwise
    labels: Mapping[str, "pd.Series[Any]"]  # those that may be ids, the likeliest first
    faults: Mapping[str, str] = field(default_factory=dict)  # why a column is not numbers
    notes: tuple[str, ...] = ()  # a file's reader gives its own

    @classmethod
    def of_file(cls, table: LabelledTable) -> Self:
        """Text is passed over. Numbers with a stray word stay in, so that the word is reported."""
        frame = table.columns
        labels, left_out, faults = (frame.attrs[k] for k in ("labels", "left_out", "not_numbers"))
        frame = pd.DataFrame(frame)  # without the attributes, which each column would copy
        numbers = [name for name, kind in frame.dtypes.items() if kind.kind == "f"]
        filled = set(frame[numbers].dropna(axis=1, how="all")) | set(faults)
        usable = [str(name) for name in frame if name in filled - {*labels, *left_out}]
        typed = {name: table.table.text(table.table.names.index(name)) for name in labels}
        text = {
            name: f"Column {name} holds text, not numbers." for name in frame if name not in numbers
        }
        return cls(frame, usable, {k: pd.Series(v) for k, v in typed.items()}, text | faults)

    @classmethod
    def of_data(cls, data: Any, noun: str) -> Self:
        """A column that is headed like an id, or is text and never repeats, is a label."""
        frame = _as_frame(data, noun)
        names = [str(name) for name in frame.columns]
        if repeated := pd.Index(names)[pd.Index(names).duplicated()].tolist():
            raise InputError(f"Two of the {noun}s are called {repeated[0]}.")
        frame = frame.set_axis(names, axis=1)
        others = [name for name, kind in frame.dtypes.items() if kind.kind not in "biuf"]
        labels = {
            name: frame[name]
            for name in names
            if len(names) > 1
            and (heads_row_labels(name) or name in others)
            and _are_ids(frame[name])
        }
        notes = tuple(f"Column {name} names the rows, so is not fitted." for name in labels)
        return cls(frame, [name for name in names if name not in labels], labels, notes=notes)

    def __len__(self) -> int:
        return len(self.frame)

    def numbers(self, names: Sequence[str], noun: str) -> Floats:
        if not 1 <= len(names) <= MOST_COLUMNS:
            raise InputError(f"The {noun}s must be 1 to {MOST_COLUMNS:,} columns of numbers.")
        for name in names:
            self.check(name)
            if name in self.faults:
                raise InputError(self.faults[name])
        numbers = as_numbers(self.frame[list(names)], f"The {noun}s")
        for row, column in np.argwhere(np.abs(numbers) > LARGEST)[:1]:
            what = "an infinite value" if np.isinf(numbers[row, column]) else "too large a value"
            raise InputError(f"Column {names[column]} has {what}, in row {row + 1} of the data.")
        return numbers

    def check(self, name: str) -> None:
        if name not in self.frame:
            raise InputError(f"There is no column called {name}.")

    def ids(self, names: Sequence[str]) -> "pd.Index[str]":
        """Each row's id as text, from some columns or else from the index; blank if it has none."""
        parts = [self.labels.get(name, self.frame[name]).tolist() for name in names]
        rows = zip(*parts or [self.frame.index.tolist()], strict=True)
        texts = [["" if pd.isna(cell) is True else id_text(cell) for cell in row] for row in rows]
        ids: pd.Index[str] = pd.Index(
            [", ".join(row) if any(row) else "" for row in texts], dtype=str
        )
        return ids.rename(", ".join(names) or str(self.frame.index.name or "index"))


def _as_frame(data: Any, noun: str) -> pd.DataFrame:
    data = as_pandas(data)
    if isinstance(data, pd.Series):
        return data.to_frame(f"{noun} 1" if data.name is None else data.name)
    if isinstance(data, pd.DataFrame):
        return data
    array = as_numbers(data, f"The {noun}s")
    if array.ndim not in (1, 2):
        raise InputError(f"The {noun}s must be a table, not an array of {array.ndim} dimensions.")
    return pd.DataFrame(array).rename(columns=lambda place: f"{noun} {place + 1}")


def _are_ids(column: "pd.Series[Any]") -> bool:
    """Text that holds numbers, such as 12%, is a value that was not converted."""
    if not column.is_unique or (column.dtype.kind == "f" and (column % 1 > 0).any()):
        return False
    if heads_row_labels(str(column.name)) or column.dtype.kind == "M":
        return True
    is_number = pd.to_numeric(column.astype(str), errors="coerce").notna()
    return not (is_number.any() or any(DRESSED_NUMBER.fullmatch(str(cell)) for cell in column))
