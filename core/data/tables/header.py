"""Whether the first row of a sheet of text cells is a header, and the table under it."""

from dataclasses import replace

import numpy as np

from ...errors import InputError
from .cells import Cells
from .limits import AmbiguousInput, wrong_length
from .margins import is_filled, take_rows, trim_margins
from .names import role_of
from .table import SAMPLE_ROWS, Table


def find_table(sheet: Table, header: bool | None, decimal: str | None) -> Table:
    sheet = trim_margins(sheet, decimal)
    first_row = [column[0].as_py() for column in sheet.columns]
    if header is None:
        header = _starts_with_header(sheet, first_row)
    if header:
        sheet = replace(sheet, blank_lines=[at for at in sheet.blank_lines if at > sheet.lines[0]])
        return _under_header(take_rows(sheet, slice(1, None)), first_row)
    _refuse_stray_cells(sheet, first_row)
    return sheet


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
        return bool(roles & {"rating", "label"}) or bool(
            words.any() and not (is_data and all(first_row))
        )
    if len(body.numbers) and words.sum() >= max(figures.sum(), 2):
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
    is_series = len(headings) > 2 and (np.diff(headings) == 1).all()
    is_apart = headings[0] > 100 and not ((below >= headings[0]) & (below <= headings[-1])).any()
    if counts_from_zero or over_ids or (sample.is_text[0, 0] and (is_series or is_apart)):
        message = "The first row could be column labels or data. Set header to say which."
        raise AmbiguousInput(message)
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
    kept = [i for i, column in enumerate(body.columns) if headings[i] or is_filled(column).any()]
    columns, headings = [body.columns[i] for i in kept], [headings[i] for i in kept]
    return replace(body, columns=columns, header=headings)


def _refuse_stray_cells(table: Table, first_row: list[str | None]) -> None:
    """A row longer than the first has a separator too many, so its cells are out of place."""
    width = sum(cell is not None for cell in first_row)
    for position in reversed(range(width, len(table.columns))):
        if (stray := is_filled(table.columns[position])).any():
            raise wrong_length(int(table.lines[stray.argmax()]), position + 1, width)
