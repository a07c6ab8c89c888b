"""What a cell holds: a number, a mark for missing, or text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Flags, Floats
from .questions import AmbiguousInput, Answer, quoted

Column = Any  # a PyArrow chunked array: text, or numbers where the file stores them as such

MISSING = ["", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "...", ":"]
MISSING += ["na", "n/a", "#n/a", "<na>", "nan", "null", "none"]
MISSING += ["#div/0!", "#num!", "#value!", "#ref!"]  # a spreadsheet's errors
NUMBER = r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?"
DRESSED_NUMBER = re.compile(r"[-+($€£ ]*\d+(,\d+)*(\.\d+)?[-)%$€£ ]*")  # such as 12%, $5 or (3)
# A number and a remark on it: Eurostat's `781 b` or `: c`, or a form's `5 - Loved it` or `4 stars`.
ANNOTATED = r"^([+-]?\d[\d.,]*|:) (?:[bcdefprsuz]{1,3}|[Ss]tars?|(?:[-=] |\()\pL.*)$"
DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{2,4}")


@dataclass(frozen=True)
class Cells:
    """A block of cells, rows by columns. A missing cell is NaN and is not text."""

    numbers: Floats
    is_text: Flags

    @cached_property
    def is_number(self) -> Flags:
        return np.isfinite(self.numbers)

    @cached_property
    def text_columns(self) -> Flags:
        """By majority, so that one mistyped number is an error and not a change of type."""
        return np.asarray(self.is_text.sum(axis=0) > self.is_number.sum(axis=0))


def parse_cells(
    columns: Sequence[Column], decimal: str | None, markers: Sequence[str], annotated: bool
) -> Cells:
    """All text columns are parsed as one, since a wide table can have thousands."""
    shape = len(columns), len(columns[0])
    numbers, is_text = np.empty(shape), np.zeros(shape, bool)
    written = [i for i, column in enumerate(columns) if column.type == pa.string()]
    for i in set(range(len(columns))) - set(written):
        numbers[i] = columns[i].to_numpy()
    if written and shape[1]:
        encoded = joined([columns[i] for i in written]).dictionary_encode().combine_chunks()
        codes = encoded.indices.to_numpy().reshape(len(written), -1)
        words = encoded.dictionary
        if annotated:
            words = pc.replace_substring_regex(words, ANNOTATED, r"\1")
        distinct = _parse_distinct(words, decimal, markers)
        numbers[written], is_text[written] = distinct.numbers[codes], distinct.is_text[codes]
    infinite = np.isinf(numbers)
    numbers[infinite] = np.nan
    return Cells(numbers.T, (is_text | infinite).T)


def decimal_mark(columns: Sequence[Column]) -> str | None:
    """The mark that some cell proves, as 4,5 does and 1,234 does not; None for neither or both."""
    cells = joined([column for column in columns if column.type == pa.string()]).unique()
    proven = []
    for mark, other in (".,", ",."):
        fraction = _matches(cells, rf"[+-]?[\d{other}]*[{mark}]\d+([eE][+-]?\d+)?")
        if (fraction & ~_matches(cells, _grouped(mark)) & ~_matches(cells, DATE.pattern)).any():
            proven.append(mark)
    for mark, other in (".,", ",.") if not proven else ():
        # A number has one decimal mark, so in 1,234,567 the commas are between thousands.
        marked = cells.filter(_matches(cells, rf"[+-]?\d+([{mark}]\d+)+"))
        is_twice = _matches(marked, rf".*[{mark}].*[{mark}].*")
        if is_twice.any() and _matches(marked, _grouped(mark)).all():
            return other
    if proven == [","] and (doubtful := _matches(cells, r"[+-]?[1-9]\d{0,2}\.\d{3}")).any():
        raise ask_decimal(f"Among decimal commas, {quoted(cells[doubtful.argmax()])}")
    return proven[0] if len(proven) == 1 else None


def ask_decimal(found: str) -> AmbiguousInput:
    return AmbiguousInput(
        f"{found} can be read in two ways.",
        Answer("decimal", "comma", "if the decimal mark is a comma"),
        Answer("decimal", "point", "if it is a point"),
    )


def are_years(numbers: Floats) -> bool:
    """Whether these are two or more years, evenly spaced, as headings often are."""
    steps = set(np.diff(numbers))
    is_even = len(steps) == 1 and abs(steps.pop()) in (1, 2, 5, 10)
    return is_even and bool(((numbers >= 1700) & (numbers <= 2200) & (numbers % 1 == 0)).all())


def may_be_thousands(cell: str) -> bool:
    return re.fullmatch(_grouped(","), cell) is not None


def _parse_distinct(cells: Column, decimal: str | None, markers: Sequence[str]) -> Cells:
    words = pc.utf8_lower(pc.utf8_normalize(pa.array([*MISSING, *markers]), "NFKC"))
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\N{MINUS SIGN}", "-")
    missing = np.asarray(pc.is_in(pc.utf8_lower(cells), words))
    spaced = _matches(cells, r"[+-]?\d{1,3}( \d{3})+([.,]\d+)?")
    cells = pc.if_else(spaced, pc.replace_substring(cells, " ", ""), cells)
    thousands = "." if decimal == "," else ","
    grouped = _matches(cells, _grouped(thousands))
    cells = pc.if_else(grouped, pc.replace_substring(cells, thousands, ""), cells)
    readable = _matches(cells, NUMBER)
    if decimal is None:
        readable &= ~grouped
    numbers = pc.if_else(readable, pc.replace_substring(cells, ",", "."), "nan").cast(pa.float64())
    return Cells(numbers.to_numpy(), ~readable & ~missing)


def _grouped(mark: str) -> str:
    """The pattern of a number that has `mark` between its thousands."""
    return rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{'.' if mark == ',' else ','}]\d+)?"


def _matches(cells: Column, pattern: str) -> Flags:
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def joined(columns: Sequence[Column]) -> Column:
    chunks = [chunk for column in columns for chunk in column.chunks]
    return pa.chunked_array(chunks, pa.string()).fill_null("")
