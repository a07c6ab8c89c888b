"""Finds the table in a sheet of text cells: past any title, with or without a header."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ...arrays import Flags
from ...errors import InputError
from .cells import Cells, Column, decimal_mark
from .delimited import wrong_length
from .names import role_of
from .refusals import AmbiguousInput
from .table import SAMPLE_ROWS, Table

PADDING = " \t\n\0\N{NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"
MAX_TITLE_ROWS = 30


def find_table(sheet: Table, header: bool | None, decimal: str | None) -> Table:
    sheet = _without_blanks(sheet)
    decimal = decimal or decimal_mark([column[:SAMPLE_ROWS] for column in sheet.columns])
    sheet = replace(sheet, decimal=decimal)
    if title_rows := _count_title_rows(sheet):
        sheet = _without_blanks(_from_row(sheet, title_rows))
    first_row = [column[0].as_py() for column in sheet.columns]
    if header is None:
        header = _starts_with_header(sheet, first_row)
    if header:
        return _under_header(_from_row(sheet, 1), first_row)
    _refuse_stray_cells(sheet, first_row)
    return sheet


def _is_filled(column: Column) -> Flags:
    return np.asarray(pc.not_equal(column, "").fill_null(False))


def _from_row(table: Table, start: int) -> Table:
    columns = [column[start:] for column in table.columns]
    return replace(table, columns=columns, lines=table.lines[start:])


def _without_blanks(sheet: Table) -> Table:
    """Drops spaces around cells, empty rows, and empty columns on the right."""
    columns = [pc.utf8_trim(column, PADDING) for column in sheet.columns]
    while columns and not _is_filled(columns[-1]).any():
        columns.pop()
    if not columns:
        raise InputError("The file is empty.")
    used = np.zeros(len(sheet.lines), bool)
    for column in columns:
        used |= _is_filled(column)
    if not used.all():
        columns = [column.filter(used) for column in columns]
    return replace(sheet, columns=columns, lines=sheet.lines[used])


def _count_title_rows(sheet: Table) -> int:
    """Rows of words that do not span the table: any above a clear header, else lone cells."""
    filled = np.column_stack([_is_filled(column[:SAMPLE_ROWS]) for column in sheet.columns])
    in_use = filled.any(axis=0)
    filled, is_text = filled[:, in_use], sheet.sample.is_text[:, in_use]
    if filled.shape[1] == 1:
        return 0
    for row in range(min(MAX_TITLE_ROWS, len(filled) - 1)):
        if filled[row, 1:].all():
            # A row of text is a header only when it stands over numbers.
            over_numbers = sheet.sample.is_number[row + 1 :, in_use].any(axis=0)
            if is_text[row, 1:].all() and over_numbers.any() and not _names_roles(sheet, row):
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


def _starts_with_header(sheet: Table, first_row: list[str | None]) -> bool:
    numbers, is_text = sheet.sample
    body = Cells(numbers[1:], is_text[1:])
    words = is_text[0] & ~body.text_columns  # text where the column has numbers
    figures = np.isfinite(numbers[0])
    if not figures.any():
        # `ann,up,four` is a mistyped rating if ann comes again below.
        again = [
            cell in column[1:SAMPLE_ROWS].to_pylist()
            for cell, column in zip(first_row[:3], sheet.columns, strict=False)
        ]
        is_data = len(again) == 3 and any(again[:2]) and not again[2] and words.sum() == 1
        roles = {role_of(cell or "") for cell in first_row}
        return "rating" in roles or bool(words.any() and not (is_data and all(first_row)))
    if words.sum() >= figures.sum() and words.sum() > 1:
        return True
    return _numbers_are_headings(first_row, sheet.sample, body)


def _numbers_are_headings(first_row: list[str | None], sample: Cells, body: Cells) -> bool:
    """Years and item numbers make a header that looks like data; the corner often tells."""
    corner, top = first_row[0] or "", sample.numbers[0]
    if len(first_row) < 3 or not all(first_row[1:-1]) or first_row[-1] == "":
        return False
    if first_row[-1] is None:  # one heading short, as R writes
        return bool(body.text_columns[0] and np.isfinite(top[0]))
    if len(corner) > 1 and role_of(corner) in ("user", "item", "label", "title", "time"):
        return True
    if not corner and body.text_columns[0]:
        return True
    headings = top if np.isfinite(top[0]) else top[1:]
    if not ((headings % 1 == 0).all() and (np.diff(headings) > 0).all()):
        return False
    counts_from_zero = np.array_equal(headings, np.arange(len(headings)))  # as pandas writes
    if sample.is_text[0, 0] and not body.text_columns[0]:
        return True
    if counts_from_zero and (not corner or (len(top) > 4 and (body.numbers % 1 > 0).any())):
        return True
    labels, below = body.numbers[:, 0], body.numbers[:, 1:]
    over_ids = not corner and (labels % 1 == 0).all() and len(set(labels)) == len(labels)
    unlike_data = not ((below >= headings[0]) & (below <= headings[-1])).any()
    if counts_from_zero or over_ids or (sample.is_text[0, 0] and unlike_data):
        message = "The first row could be column labels or data. Set header to say which."
        raise AmbiguousInput(message, "header", (True, False))
    return False


def _under_header(body: Table, first_row: list[str | None]) -> Table:
    if not len(body.lines):
        raise InputError("The file has a header but no rows under it.")
    headings = [" ".join((cell or "").split()) for cell in first_row]
    labels, last = body.columns[0], body.columns[-1]
    is_one_short = first_row[-1] is None and None not in first_row[:-1] and not last.null_count
    if is_one_short and len(labels.unique()) == len(labels):
        headings = ["", *headings[:-1]]  # R gives its row labels no heading
    else:
        _refuse_stray_cells(body, first_row)
    kept = [i for i, column in enumerate(body.columns) if headings[i] or _is_filled(column).any()]
    columns, headings = [body.columns[i] for i in kept], [headings[i] for i in kept]
    return replace(body, columns=columns, header=headings)


def _refuse_stray_cells(table: Table, first_row: list[str | None]) -> None:
    """A row longer than the first has a separator too many, so its cells are out of place."""
    width = sum(cell is not None for cell in first_row)
    for position in reversed(range(width, len(table.columns))):
        if (stray := _is_filled(table.columns[position])).any():
            raise wrong_length(int(table.lines[stray.argmax()]), position + 1, width)
