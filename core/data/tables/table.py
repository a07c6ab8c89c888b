"""A table, whatever kind of file it came from."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats, Indices, Shape
from ...errors import InputError
from .cells import Cells, Column, ask_decimal, may_be_thousands, parse_cells
from .limits import listed, quoted

SAMPLE_ROWS = 1000  # what a column holds is judged from this many rows


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of cells. Each row knows its place in the file, so that a message can name it."""

    columns: list[Column]
    lines: Indices
    header: list[str] | None = None
    unit: str = "Row"  # what `lines` counts
    decimal: str | None = None
    closing_rows: int = 0  # how many last rows were left out: totals, and notes under them
    blank_lines: Sequence[int] = ()  # rows such as `,,,` that were left out from among the others
    sparse_shape: Shape | None = None  # set when the rows are a matrix's (row, column, value)

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column: its heading, or else its position from 1."""
        names: dict[str, None] = {}
        for position, heading in enumerate(self.header or [""] * len(self.columns), start=1):
            name = unicodedata.normalize("NFC", heading) or str(position)
            if heading == "" and self.header:
                name = f"column {position}"
            names[f"{name} (column {position})" if name in names else name] = None
        return list(names)

    @property
    def has_blank_corner(self) -> bool:
        """Whether the first column has no heading, as when pandas or R writes row labels."""
        return self.header is not None and self.header[0] in ("", "Unnamed: 0")

    @cached_property
    def sample(self) -> Cells:
        """The first rows, to judge what columns hold. Here 1,234 is a number, whichever it is."""
        return parse_cells([column[:SAMPLE_ROWS] for column in self.columns], self.decimal or ".")

    def find(self, wanted: str | int) -> int:
        """The column with this name, in any letter case, or else at this position from 1."""
        text = str(wanted).strip()
        folded = [name.casefold() for name in self.names]
        if text in self.names:
            return self.names.index(text)
        if text.casefold() in folded:
            return folded.index(text.casefold())
        if text.isdecimal() and 1 <= int(text) <= len(self.names):
            return int(text) - 1
        raise InputError(f"There is no column {quoted(text)}; there are {listed(self.names)}.")

    def text(self, column: int) -> "pd.Series[str]":
        cells = self.columns[column]
        if pa.types.is_floating(cells.type):
            cells = pc.if_else(pc.is_nan(cells), None, cells)
        return pd.Series(pd.arrays.ArrowExtensionArray(cells.cast(pa.string()).fill_null("")))

    def cells(self, columns: Iterable[int]) -> Cells:
        return parse_cells([self.columns[column] for column in columns], self.decimal)

    def numbers(self, columns: Sequence[int]) -> Floats:
        """These columns as a matrix with NaN for missing, or an error for the first bad cell."""
        cells = self.cells(columns)
        if cells.is_text.any():
            row, position = divmod(int(cells.is_text.argmax()), len(columns))
            raise self.not_a_number(row, columns[position])
        return cells.numbers

    def place(self, row: int, column: int) -> str:
        name = quoted(self.names[column]) if self.header else self.names[column]
        return f"{self.unit} {self.lines[row]}, column {name}"

    def not_a_number(self, row: int, column: int) -> InputError:
        cell = str(self.columns[column][row].as_py())
        found = f"{self.place(row, column)}: {quoted(cell)}"
        if may_be_thousands(cell):
            return ask_decimal(found)
        may_be_header = row == 0 and self.header is None
        advice = " If this row names the columns, set header." if may_be_header else ""
        return InputError(f"{found} is not a finite number.{advice}")
