"""A table, whatever kind of file it came from."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Flags, Floats, Indices, Shape
from ...capacity import Capacity
from ...errors import InputError
from ..reading import NONE, join_list, split_list
from .cells import NUMBER, Cells, Column, ask_decimal, may_be_thousands, parse_cells
from .limits import check_count
from .questions import Answer, Preview, TableError, listed, quoted
from .spans import parse_span

SAMPLE_ROWS = 1000  # what a column holds is judged from this many rows
PREVIEW_ROWS = 6


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of cells. Each row knows its place in the file, so that a message can name it."""

    columns: list[Column]
    lines: Indices
    header: list[str] | None = None
    captions: list[str] | None = None  # a second row of headings
    is_raw: bool = False  # its titles and headings are still among its rows
    is_transposed: bool = False
    separator: str | None = None  # of a text file
    decimal: str | None = None
    missing: str | None = None  # what means missing, besides the usual marks
    notes: tuple[str, ...] = ()  # what was assumed so far, in sentences
    blank_lines: Sequence[int] = ()  # rows such as `,,,` that were left out from among the others
    sparse_shape: Shape | None = None  # set when the rows are a matrix's (row, column, value)

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column: its heading, or else its position from 1."""
        names: dict[str, None] = {}
        for position, heading in enumerate(self.header or [""] * len(self.columns), start=1):
            name = _plain(heading) or str(position)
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
        first = [column[:SAMPLE_ROWS] for column in self.columns]
        return parse_cells(first, self.decimal or ".", self.marker_words, not self.is_raw)

    @cached_property
    def markers(self) -> list[str]:
        """The entries of `missing`, and the whole of it if it could be a phrase with a comma."""
        text = self.missing or ""
        is_phrase = "," in text and '"' not in text and any(map(str.isalpha, text))
        return [*split_list(text), *([text] if is_phrase else [])]

    @cached_property
    def marker_words(self) -> list[str]:
        return [marker for marker in self.markers if not re.fullmatch(NUMBER, marker)]

    @cached_property
    def marker_numbers(self) -> Floats:
        """These count only among values: elsewhere a 0 may be an id or a heading."""
        numbers = [marker for marker in self.markers if marker not in self.marker_words]
        return np.array([number.replace(",", ".") for number in numbers], float)

    @property
    def has_marker_number(self) -> bool:
        """Whether the user has said which number, if any, means missing."""
        return NONE in self.markers or len(self.marker_numbers) > 0

    def noting(self, sentence: str) -> Self:
        return replace(self, notes=(*self.notes, sentence))

    def take(self, rows: slice | Flags) -> Self:
        if isinstance(rows, slice):
            columns = [column[rows] for column in self.columns]
        else:
            columns = [column.filter(rows) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows])

    def with_blank_rows(self, room: Capacity) -> Self:
        """Rows without labels are known only by their place, so a blank one must keep its own."""
        if not self.blank_lines:
            return self
        lines = np.union1d(self.lines, self.blank_lines)
        check_count(len(lines) * len(self.columns), "cells", room)
        rows = pa.array(np.searchsorted(self.lines, lines), mask=~np.isin(lines, self.lines))
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, lines=lines, blank_lines=())

    def find(self, wanted: str | None) -> list[int] | None:
        """Columns by name in any letter case, or else by position from 1 or a span such as 3-9."""
        if wanted is None:
            return None
        by_name = {name.casefold(): at for at, name in reversed(list(enumerate(self.names)))}
        by_name |= {name: at for at, name in enumerate(self.names)}
        found: list[int] = []
        for entry in [wanted] if _plain(wanted).casefold() in by_name else split_list(wanted):
            name = _plain(entry)
            if (column := by_name.get(name, by_name.get(name.casefold()))) is not None:
                found.append(column)
            elif span := parse_span(entry, len(self.names)):
                found += [position - 1 for position in span]
            elif name.casefold() not in (NONE, "false"):
                cause = f"There is no column {quoted(entry)}; there are {listed(self.names)}."
                raise InputError(cause)
        return list(dict.fromkeys(found))

    def text(self, column: int) -> "pd.Series[str]":
        cells = self.columns[column]
        if pa.types.is_floating(cells.type):
            cells = pc.if_else(pc.is_nan(cells), None, cells)
        return pd.Series(pd.arrays.ArrowExtensionArray(cells.cast(pa.string()).fill_null("")))

    def cells(self, columns: Iterable[int]) -> Cells:
        chosen = [self.columns[column] for column in columns]
        cells = parse_cells(chosen, self.decimal, self.marker_words, not self.is_raw)
        cells.numbers[np.isin(cells.numbers, self.marker_numbers)] = np.nan
        return cells

    def numbers(self, columns: Sequence[int]) -> Floats:
        """These columns as a matrix with NaN for missing, or an error for the first bad cell."""
        cells = self.cells(columns)
        if cells.is_text.any():
            row, position = divmod(int(cells.is_text.argmax()), len(columns))
            raise self.not_a_number(row, columns[position])
        return cells.numbers

    def place(self, row: int, column: int) -> str:
        name = quoted(self.names[column]) if self.header else self.names[column]
        if self.is_transposed:
            return f"Column {self.lines[row]}, row {name}"
        return f"{'Line' if self.separator else 'Row'} {self.lines[row]}, column {name}"

    def not_a_number(self, row: int, column: int) -> TableError:
        cell = str(self.columns[column][row].as_py())
        found = f"{self.place(row, column)}: {quoted(cell)}"
        if may_be_thousands(cell):
            return ask_decimal(found)
        answers = [Answer("left_out", None, "to do without the column")]
        if len(cell) <= 40 and not any(map(str.isdigit, cell)):
            answers.insert(0, self.as_missing(cell, "if it marks a gap"))
        if row == 0 and self.header is None:
            answers.insert(0, Answer("header", True, "if this row names the columns"))
        return TableError(f"{found} is not a finite number.", *answers)

    def as_missing(self, marker: str | float, reason: str) -> Answer:
        """The choice that adds one more marker to those that the user has given."""
        both = join_list([*self.markers, marker]) if self.markers else marker
        return Answer("missing", both, reason)

    def preview(self, roles: Sequence[str] | None = None) -> Preview:
        first = [column[:PREVIEW_ROWS].to_pylist() for column in self.columns]
        rows = [[_shown(cell) for cell in row] for row in zip(*first, strict=True)]
        return Preview(self.names, self.lines[:PREVIEW_ROWS].tolist(), rows, roles)


@contextmanager
def previewing(table: Table, roles: Sequence[str] | None = None) -> Iterator[None]:
    """An error raised inside takes the first rows along, so that a page can still show them."""
    try:
        yield
    except TableError as error:
        error.preview = error.preview or table.preview(roles)
        raise
    except InputError as cause:
        refusal = TableError(str(cause))
        refusal.preview = table.preview(roles)
        raise refusal from cause


def _plain(heading: str) -> str:
    return " ".join(unicodedata.normalize("NFC", heading).split())


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.12g}"
    return "" if cell is None else str(cell)[:80]
