"""Whether the first row of a sheet of text cells is a header, and the table under it."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ...arrays import Indices
from ...errors import InputError
from .cells import Cells, are_years
from .margins import is_filled, trim_margins
from .names import role_of
from .questions import AmbiguousInput, Answer, TableError, counted, wrong_length
from .table import SAMPLE_ROWS, Table

MOST_EXTRA_HEADINGS = 3


def find_table(sheet: Table, header: bool | None) -> Table:
    sheet = trim_margins(sheet)
    first_row = [column[0].as_py() for column in sheet.columns]
    if header is None:
        header = _starts_with_header(sheet, first_row)
    if header:
        sheet = replace(sheet, blank_lines=[at for at in sheet.blank_lines if at > sheet.lines[0]])
        table = _under_header(replace(sheet.take(slice(1, None)), is_raw=False), first_row)
        table = _without_extra_headings(table)
    else:
        _refuse_short_start(sheet)
        _refuse_stray_cells(sheet, first_row)
        table = replace(sheet, is_raw=False)
    return _as_one_table(table)


def _starts_with_header(sheet: Table, first_row: list[str | None]) -> bool:
    numbers, is_text = sheet.sample.numbers, sheet.sample.is_text
    body = Cells(numbers[1:], is_text[1:])
    words = is_text[0] & ~body.text_columns  # text where the column has numbers
    figures = np.isfinite(numbers[0])
    if not figures.any():
        return _words_are_headings(sheet, first_row, body)
    if len(body.numbers) and words.sum() >= max(figures.sum(), 2):
        return True
    return _numbers_are_headings(first_row, sheet.sample, body)


def _words_are_headings(sheet: Table, first_row: list[str | None], body: Cells) -> bool:
    """For a first row without a number."""
    roles = {role_of(cell or "") for cell in first_row}
    if roles & {"rating", "label"} or {"user", "item"} <= roles:
        return True
    is_text, below = sheet.sample.is_text[0], sheet.take(slice(1, SAMPLE_ROWS))
    columns = [below.text(column) for column in range(min(3, len(first_row)))]
    again = [
        bool((cells == (cell or "")).any()) for cell, cells in zip(first_row, columns, strict=False)
    ]
    if over_numbers := int((is_text & ~body.text_columns).sum()):
        # `ann,up,four` is a mistyped rating if ann comes again below.
        is_data = len(again) == 3 and any(again[:2]) and not again[2] and over_numbers == 1
        return not (is_data and all(first_row))
    if first_row[0] == "" and is_text.any() and is_text[1:].all() and body.is_number[:, 0].all():
        return True  # over the row numbers that pandas writes
    # Among columns of names that nearly all come again, only headings never do.
    recur = (cells.duplicated(keep=False).mean() > 0.9 for cells in columns)
    return bool(is_text.all() and len(below.lines) >= 10 and not any(again) and all(recur))


def _numbers_are_headings(first_row: list[str | None], sample: Cells, body: Cells) -> bool:
    """Years and item numbers make a header that looks like data; the corner often tells."""
    corner, top = first_row[0] or "", sample.numbers[0]
    if _starts_with_years(sample, body):
        return True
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
        raise AmbiguousInput(
            "The first row could be headings or data.",
            Answer("header", True, "if it names the columns"),
            Answer("header", False, "if it is data"),
        )
    return False


def _starts_with_years(sample: Cells, body: Cells) -> bool:
    """Whether the first row's numbers are years, over numbers most of which are nothing like."""
    is_figure = sample.is_number[0]
    years, below = sample.numbers[0, is_figure], body.numbers[:, is_figure]
    if len(years) + sample.is_text[0].any() < 3 or not are_years(years):
        return False
    is_alike = np.abs(below - years) < 100
    return bool(2 * is_alike.sum() < np.isfinite(below).sum())


def _under_header(body: Table, first_row: list[str | None]) -> Table:
    if not len(body.lines):
        raise InputError("The file has a header but no rows under it.")
    headings = [cell or "" for cell in first_row]
    labels, last = body.columns[0], body.columns[-1]
    is_one_short = first_row[-1] is None and None not in first_row[:-1] and not last.null_count
    if is_one_short and len(labels.unique()) == len(labels):
        headings = ["", *headings[:-1]]  # R gives its row labels no heading
    else:
        _refuse_stray_cells(body, first_row)
    kept = [i for i, column in enumerate(body.columns) if headings[i] or is_filled(column).any()]
    columns, headings = [body.columns[i] for i in kept], [headings[i] for i in kept]
    return replace(body, columns=columns, header=headings)


def _without_extra_headings(table: Table) -> Table:
    """Questions or units under the headings: rows of words where the columns have numbers."""
    count, sample = 0, table.sample
    while count < min(MOST_EXTRA_HEADINGS, len(table.lines) - 1):
        if sample.is_number[count].any():
            break
        count += 1
    if not count:
        return table
    body = Cells(sample.numbers[count:], sample.is_text[count:])
    numeric = np.flatnonzero(body.is_number.any(axis=0) & ~body.text_columns)
    # An answer such as "Not seen" comes again further down, and a heading does not.
    answers = {
        word for at in numeric for word in table.columns[at][count:SAMPLE_ROWS].unique().to_pylist()
    }
    is_heading = [
        sum(word not in answers for word in _words(table, row, numeric)) > 1 for row in range(count)
    ]
    if not (count := [*is_heading, False].index(False)):
        return table
    captions = [column[0].as_py() or "" for column in table.columns]
    table = replace(table.take(slice(count, None)), captions=captions)
    return table.noting(f"Took {counted(count, 'row')} under the first as more headings.")


def _words(table: Table, row: int, columns: Indices) -> list[str]:
    return [table.columns[at][row].as_py() for at in columns if table.sample.is_text[row, at]]


def _as_one_table(table: Table) -> Table:
    """Headings that come again with no gap are from files joined end to end. Else it is two."""
    headed = [(at, text) for at, text in enumerate(table.header or []) if text]
    is_repeat = np.full(len(table.lines), len(headed) > 1)
    for at, text in headed:
        if is_repeat.any():
            is_repeat &= np.asarray(pc.equal(table.columns[at], text).fill_null(False))
    starts = set(np.flatnonzero(is_repeat).tolist())
    steps = np.diff(table.lines if starts else table.lines[:SAMPLE_ROWS])
    numeric = np.flatnonzero(~table.sample.text_columns)
    for gap in (np.flatnonzero(steps > steps.min(initial=2)) + 1).tolist():
        for row in (gap, gap + 1):  # the next table may have a title
            is_words = row < len(table.sample.numbers) and not table.sample.is_number[row].any()
            if row in starts or (is_words and len(set(_words(table, row, numeric))) > 1):
                raise AmbiguousInput(
                    f"Line {table.lines[row]} has headings again, so there is more than one table.",
                    Answer("lines", f"1-{table.lines[gap - 1]}", "for the first"),
                    Answer("lines", f"{table.lines[row]}-", "for what follows"),
                )
    if not starts or is_repeat.all():
        return table
    return table.take(~is_repeat).noting(
        f"Left out {counted(len(starts), 'repeat')} of the headings."
    )


def _refuse_short_start(sheet: Table) -> None:
    """Lines of one number each, such as a count of the rows, above a table without headings."""
    if len(sheet.columns) > 2 and not sheet.columns[1][0].is_valid:
        start = sheet.lines[np.asarray(sheet.columns[1].is_valid()).argmax()]
        raise TableError(
            f"The lines above line {start} have one cell each, where the table has more.",
            Answer("lines", f"{start}-", "to leave them out"),
        )


def _refuse_stray_cells(table: Table, first_row: list[str | None]) -> None:
    """A row longer than the first has a separator too many, so its cells are out of place."""
    width = sum(cell is not None for cell in first_row)
    for position in reversed(range(width, len(table.columns))):
        if (stray := is_filled(table.columns[position])).any():
            raise wrong_length(int(table.lines[stray.argmax()]), position + 1, width)
