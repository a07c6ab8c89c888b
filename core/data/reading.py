"""The choices of how a table is read, each declared once.

A reader's keywords, the command's flags, a page's settings and the manual's table all come from
here. Every choice starts as None, which means: tell from the file.
"""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from ..options import Configurable, Option, declared

NONE = "none"  # no column has this role, or no number means missing
LEFT_OUT = "left out"  # the role of a column that is not used
DECIMAL_MARKS = {"point": ".", "comma": ","}
WORD_LABELS = {
    "decimal": {"point": "Point: 4.5", "comma": "Comma: 4,5"},
    "layout": {"long": "A row for each rating", "wide": "A row for each user"},
}

PART = Option("Sheet", "The name of a workbook's sheet, a MATLAB variable or a file in a zip.")
LINES = Option("Lines", "The lines that hold the table and its headings, such as 5-40 or 1,4-.")
HEADER = Option("Has headings", "Whether the table's first line names its columns.")
TRANSPOSE = Option("Transpose", "Swap rows and columns, before columns get their roles.")
MISSING = Option("Means missing", "Numbers or words that mark a gap, such as 99, or none.")
DECIMAL = Option("Decimal mark", "Whether four and a half is written 4.5 or 4,5.")
ENCODING = Option("Text encoding", "Such as cp1251 or shift_jis.")
UNUSED = Option("Left out", "Columns that are not to be used.")

ROW_LABELS = Option("First column is labels", "Whether the first column names the rows.")
LABEL = Option("Label", "The columns that name the rows, or none.")
VALUE = Option("Value", "The columns that make up the matrix.")

LAYOUT = Option("Layout", "Long has a row for each rating, and wide a row for each user.")
USER = Option("User", "The column or columns that name the user, or none to number the rows.")
ITEM = Option("Item", "The column or columns that name the item.")
RATING = Option("Rating", "The column of ratings, or one for each item, or none.")
TIME = Option("Time", "The column that tells which repeat is the latest, or none to go by line.")
DAY_FIRST = Option("Day before month", "Whether 01/02/2024 is in February.")
IMPLICIT = Option("Who chose what", "Take any value above 0 as a choice, not as a rating.")


@dataclass(frozen=True, kw_only=True)
class Reading(Configurable):
    """The choices that any table has."""

    name = "The reader"

    part: Annotated[str | None, PART] = None
    lines: Annotated[str | None, LINES] = None
    header: Annotated[bool | None, HEADER] = None
    transpose: Annotated[bool | None, TRANSPOSE] = None
    missing: Annotated[str | None, MISSING] = None
    decimal: Annotated[Literal["point", "comma"] | None, DECIMAL] = None
    encoding: Annotated[str | None, ENCODING] = None
    left_out: Annotated[str | None, UNUSED] = None

    def __post_init__(self) -> None:
        """Python's lists, numbers and False become the text that a flag or a link would hold."""
        for name, field in declared(type(self)).items():
            if field.number is str and not isinstance(value := getattr(self, name), str | None):
                object.__setattr__(self, name, _as_text(value))
        for word, mark in DECIMAL_MARKS.items():
            if self.decimal == mark:
                object.__setattr__(self, "decimal", word)
        super().__post_init__()

    @property
    def decimal_mark(self) -> str | None:
        return DECIMAL_MARKS[self.decimal] if self.decimal else None


@dataclass(frozen=True, kw_only=True)
class MatrixReading(Reading):
    """The choices for a table of values."""

    label: Annotated[str | None, LABEL] = None  # type: ignore[misc, assignment]
    value: Annotated[str | None, VALUE] = None
    row_labels: Annotated[bool | None, ROW_LABELS] = None


@dataclass(frozen=True, kw_only=True)
class RatingsReading(Reading):
    """The choices for a table of ratings."""

    layout: Annotated[Literal["long", "wide"] | None, LAYOUT] = None
    user: Annotated[str | None, USER] = None
    item: Annotated[str | None, ITEM] = None
    rating: Annotated[str | None, RATING] = None
    time: Annotated[str | None, TIME] = None
    day_first: Annotated[bool | None, DAY_FIRST] = None
    implicit: Annotated[bool | None, IMPLICIT] = None


def split_list(text: str) -> list[str]:
    """Commas separate the entries, and quotes go round an entry that holds a comma."""
    entries = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    return [entry.strip() for entry in entries if entry.strip()]


def join_list(entries: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(entries)
    return line.getvalue() or NONE


def _as_text(value: Any) -> str:
    if value is False:
        return NONE
    return join_list(value) if isinstance(value, Iterable) else str(value)
