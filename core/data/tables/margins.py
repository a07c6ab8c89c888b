"""Trims what surrounds a table in a sheet of text cells: blanks, a title, rows of totals."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ...arrays import Flags, Floats
from ...errors import InputError
from .cells import Column, are_years, decimal_mark
from .names import role_of
from .questions import counted
from .table import SAMPLE_ROWS, Table

PADDING = " \t\n\0\N{NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"
MAX_TITLE_ROWS = 30
MAX_CLOSING_ROWS = 5


def trim_margins(sheet: Table) -> Table:
    has_cells = np.asarray(sheet.columns[:2][-1].is_valid())  # as a line of spaces has not
    rows, sheet = sheet.lines[has_cells], _without_blanks(sheet)
    blank = rows[~np.isin(rows, sheet.lines, kind="table")]
    decimal = sheet.decimal or decimal_mark([column[:SAMPLE_ROWS] for column in sheet.columns])
    sheet = replace(sheet, decimal=decimal)
    if title_rows := _count_title_rows(sheet):
        sheet = _without_blanks(sheet.take(slice(title_rows, None)))
        sheet = sheet.noting(f"Left out {counted(title_rows, 'row')} above the table.")
        blank = blank[blank > sheet.lines[0]]
    if closing_rows := _count_closing_rows(sheet) or _count_footnotes(sheet):
        note = f"Left out {counted(closing_rows, 'row')} of totals or notes under the table."
        sheet = sheet.take(slice(-closing_rows)).noting(note)
    return replace(sheet, blank_lines=blank[blank < sheet.lines[-1]].tolist())


def is_filled(column: Column) -> Flags:
    return np.asarray(pc.not_equal(column, "").fill_null(False))


def _without_blanks(sheet: Table) -> Table:
    """Drops spaces around cells, empty rows, and empty columns on the right."""
    columns = [pc.utf8_trim(column, PADDING) for column in sheet.columns]
    while columns and not is_filled(columns[-1]).any():
        columns.pop()
    if not columns:
        raise InputError("The file is empty.")
    used = np.zeros(len(sheet.lines), bool)
    for column in columns:
        used |= is_filled(column)
    if not used.all():
        columns = [column.filter(used) for column in columns]
    return replace(sheet, columns=columns, lines=sheet.lines[used])


def _count_title_rows(sheet: Table) -> int:
    """Rows of words that do not span the table: any above a clear header, else lone cells."""
    filled = np.column_stack([is_filled(column[:SAMPLE_ROWS]) for column in sheet.columns])
    in_use = filled.any(axis=0)
    filled, is_text = filled[:, in_use], sheet.sample.is_text[:, in_use]
    if filled.shape[1] == 1:
        return 0
    for row in range(min(MAX_TITLE_ROWS, len(filled) - 1)):
        if filled[row, 1:].all():
            # A row of text is a header only when it stands over numbers.
            over_numbers = sheet.sample.is_number[row + 1 :, in_use].any(axis=0)
            figures = sheet.sample.numbers[row, in_use][1:][~is_text[row, 1:]]
            is_headings = not len(figures) or (len(figures) > 2 and are_years(figures))
            if is_headings and over_numbers.any() and not _names_roles(sheet, row):
                return row
            break
        if not is_text[row, filled[row].argmax()]:
            break
    is_lone_text = (filled.sum(axis=1) == 1) & is_text.any(axis=1)
    return int(is_lone_text.argmin())


def _names_roles(sheet: Table, row_count: int) -> bool:
    """Whether one of the first rows is already a header, by the usual names in it."""
    rows = zip(*(column[:row_count].to_pylist() for column in sheet.columns), strict=True)
    return any({"item", "rating"} <= {role_of(cell or "") for cell in row} for row in rows)


def _count_closing_rows(sheet: Table) -> int:
    """Last rows called Total or Average, whose numbers bear that out, and any notes under them."""
    count = max(min(MAX_CLOSING_ROWS, len(sheet.lines) - 2), 0)
    rows = zip(
        *(column[len(column) - count :].to_pylist() for column in sheet.columns), strict=True
    )
    is_summary = [role_of(next(filter(None, row))) == "summary" for row in rows]
    if not any(is_summary):
        return 0
    numbers = sheet.cells(range(len(sheet.columns))).numbers
    for start in range(-count, 0):
        if is_summary[start] and all(
            _sums_up(numbers[at], numbers[:start])
            if is_summary[at]
            else np.isnan(numbers[at]).all()
            for at in range(start, 0)
        ):
            return -start
    return 0


def _count_footnotes(sheet: Table) -> int:
    """Last rows with a lone cell of text, set off by a gap from a table that has none."""
    last = sheet.take(slice(-MAX_CLOSING_ROWS - 2, None))
    filled = np.column_stack([is_filled(column) for column in last.columns])
    is_lone_text = (filled.sum(axis=1) == 1) & last.sample.is_text[:, 0]
    count, steps = int(is_lone_text[::-1].argmin()), np.diff(last.lines)
    return count if 0 < count < len(steps) and steps[-count] > steps[-count - 1] else 0


def _sums_up(row: Floats, body: Floats) -> bool:
    agrees = np.zeros(len(row), bool)
    for above in (body, body[1:]):  # the first row may be a header of numbers
        sums, counts = np.nansum(above, axis=0), np.isfinite(above).sum(axis=0)
        agrees |= np.isclose(row, sums, rtol=0.01, atol=0)
        agrees |= np.isclose(row * counts, sums, rtol=0.02, atol=0)  # a mean is often rounded
    return bool(2 * agrees.sum() > np.isfinite(row).sum())
