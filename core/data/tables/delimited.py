"""Text with one row to a line, split into cells."""

import csv
import io
import re
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from ...arrays import Indices
from ...capacity import Capacity
from ...errors import InputError
from .cells import MISSING, NUMBER, Column, ask_decimal
from .limits import MAX_LINE_BYTES, check_count, check_shape
from .margins import MAX_CLOSING_ROWS, MAX_TITLE_ROWS
from .questions import Answer, TableError, quoted, wrong_length
from .spans import chosen_lines
from .table import Table

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # among more, a short file's accents are guessed wrongly
MOST_CHAOS = 0.6  # read as cp1252, Finnish names can score 0.5, and other alphabets 1 or more
UNIT_SEPARATOR = "\x1f"  # stands in for `::`, since parsers split on one character
SEPARATORS = ("\t", "::", ";", "|", ",")  # on a tie the comma loses: it is also a decimal mark
HEAD_LINES = 100
QUOTED = re.compile(r'"[^"]*"')
LEADING_COMMENTS = re.compile(rb"(?:(?:[#%] .*|#|```\w*)?\n)*")


def check_cell_count(data: bytes, decimal: str | None, room: Capacity) -> None:
    """Before decoding and parsing, which take gigabytes. It counts low: margins are not cells."""
    if len(data) <= room.values or b"\n" not in data:
        return
    head = _head(data[:MAX_LINE_BYTES].replace(b"\0", b"").replace(b"\r", b""))  # even if UTF-16
    head = head[len(head) // 2 :]  # clear of a byte-order mark, comments and titles
    separator = _separator(head, decimal or ".")  # any doubt is raised later, from the true text
    if separator == " ":
        head = [" ".join(line.split()) for line in head]
    width = mode(_width(line.rstrip(f"{separator} \n"), separator) for line in head)
    if width * data.count(b"\n") <= room.values:
        return
    mark, blanks = separator.encode(), f'{separator} \t\r\n\0"'.encode()
    rows = sum(
        line.count(mark) >= width - 1  # unlike most lines within a quoted cell
        for line in io.BytesIO(data)
        if line.strip(blanks)
    )
    rows -= MAX_TITLE_ROWS + 1 + MAX_CLOSING_ROWS  # one is the header
    check_count(rows * width, "cells or more", room)


def to_utf8(data: bytes, encoding: str | None) -> bytes:
    """The text in UTF-8, with every line ended by a line feed."""
    matches = from_bytes(data, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=9)
    match = max(matches, key=lambda match: match.multi_byte_usage, default=None)  # UTF-8 if valid
    is_garbled = match and not encoding and match.encoding == "cp1252" and match.chaos > MOST_CHAOS
    if match is None or is_garbled or "\0\0\0" in str(match)[:1000]:
        raise TableError(
            "This is no known kind of table, or is text that was not saved as UTF-8.",
            Answer("encoding", None, "to its own, such as cp1251 or shift_jis"),
        )
    return str(match).encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def keep_lines(text: bytes, lines: str) -> bytes:
    """The other lines become empty ones, so that every line keeps its number."""
    feeds = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    starts = np.concatenate([[0], feeds + 1, [len(text)]])
    is_kept = chosen_lines(lines, len(feeds) + (not text.endswith(b"\n")))[1:]
    edges = np.flatnonzero(np.diff(is_kept, prepend=False, append=False))
    pieces, done = [], 0
    for first, past in edges.reshape(-1, 2):
        pieces += [b"\n" * (first - done), text[starts[first] : starts[past]]]
        done = past
    return b"".join(pieces)


def split_text(text: bytes, decimal: str | None, room: Capacity, has_free_text: bool) -> Table:
    """Every line as a row of text cells. Where a line ends early, its last cells are null."""
    line_count = text.count(b"\n") + (not text.endswith(b"\n"))
    comments = LEADING_COMMENTS.findall(text[:100_000])[0]
    text = text[len(comments) :]
    if b"```" in comments:  # copied from a chat or a README with its code fence
        text = text.replace(b"\n```", b"\n")
    separator = written = _separator(_head(text), decimal)
    if separator == "::":
        text, separator = text.replace(b"::", UNIT_SEPARATOR.encode()), UNIT_SEPARATOR
    elif separator == " ":
        text = re.sub(rb"  +", b" ", text).replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
    elif any(f'{separator} "' in line for line in _head(text)):
        text = re.sub(re.escape(separator.encode()) + rb' +"(?!")', f'{separator}"'.encode(), text)

    first_line = comments.count(b"\n") + 1
    columns = _columns(text, separator, first_line, room, has_free_text)
    lines = np.arange(len(columns[0]), dtype=np.int32) + first_line
    if lines[-1] < line_count:
        lines = _past_line_breaks(lines, columns, has_open_quote=text.count(b'"') % 2 == 1)
    if b"\n\n" in text:  # PyArrow makes an empty line look like `,,,`, which is a row
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        is_row = ~np.isin(lines, np.flatnonzero(np.diff(ends) == 1) + first_line + 1)
        columns, lines = [column.filter(is_row) for column in columns], lines[is_row]
    return Table(columns, lines, is_raw=True, separator=written)


def _head(text: bytes) -> list[str]:
    lines = (line.decode(errors="replace") for line in io.BytesIO(text) if line.strip())
    if head := list(islice(lines, HEAD_LINES)):
        return head
    raise InputError("The file is empty.")


def _separator(head: list[str], decimal: str | None) -> str:
    """The separator found on most lines. Spaces count only when nothing else splits them."""
    lines = [QUOTED.sub("text", line).strip(" \n") for line in head]
    if 2 * sum(map(_is_spaced_numbers, lines)) > len(lines):
        return " "
    counts = {mark: sum(mark in line for line in lines) for mark in (*SEPARATORS, " ")}
    best = max(SEPARATORS, key=counts.__getitem__)
    if 2 * counts[best] < len(lines) < 2 * counts[" "]:
        return " "
    # Under a header that only spaces split, commas between digits are decimal marks.
    is_even = len({len(line.split()) for line in lines}) == 1 and " " in lines[0]
    has_other_commas = any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines)
    if is_even and best not in lines[0] and best == "," and not has_other_commas:
        return " "
    if counts[best] and best != ",":
        return best
    return "\t" if _is_one_column(head, decimal) else ","


def _is_spaced_numbers(line: str) -> bool:
    cells = [cell for cell in line[:10_000].split(" ") if cell][:100]
    if any(cell.endswith(",") for cell in cells):  # as in 1, 10, 4
        return False
    return len(cells) > 1 and all(re.fullmatch(NUMBER, c) or c.lower() in MISSING for c in cells)


def _is_one_column(head: list[str], decimal: str | None) -> bool:
    """Whether lines such as `4,5` are each one number, with a decimal comma, and not two."""
    split = [line.strip() for line in head if "," in line]
    if not split or not all(re.fullmatch(r"[+-]?\d+,\d+([eE][+-]?\d+)?", line) for line in split):
        return False
    has_lone_cell = len(split) < len(head) and not re.fullmatch(r"\d+:\s*", head[0])  # not Netflix
    if decimal is None and (has_lone_cell or any(re.search(r",0\d|[eE]", line) for line in split)):
        raise ask_decimal(f"The line {quoted(split[0])}")
    return decimal == ","


def _width(line: str, separator: str) -> int:
    return QUOTED.sub("", line).count(separator) + 1


def _columns(
    text: bytes, separator: str, first_line: int, room: Capacity, has_free_text: bool
) -> list[Column]:
    """PyArrow reads the rows of the usual length; the few others are then put back among them."""
    quote = None if separator == UNIT_SEPARATOR else '"'  # titles in `::` files keep theirs
    widths = [_width(line, separator) for line in _head(text)]
    check_shape(text.count(b"\n"), max(widths), room)
    usual = max(min(widths), 2) if has_free_text and max(widths) > 1 else mode(reversed(widths))
    names = [str(position) for position in range(usual)]
    odd_lines: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd_lines[row.number - 1] = row.text
        return "skip"

    columns: list[Column] = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        # Rows are numbered only when one thread reads them.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=MAX_LINE_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            quote_char=quote or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    ).columns
    if not odd_lines:
        return columns

    usual_count = len(columns[0])
    is_odd = np.zeros(usual_count + len(odd_lines), bool)
    is_odd[list(odd_lines)] = True
    first_usual, odd_rows = is_odd.argmin(), []
    for row, line in odd_lines.items():
        rows = csv.reader([line], delimiter=separator, quotechar=quote, strict=not has_free_text)
        try:
            cells = next(rows)
        except csv.Error:
            raise _open_quote(row + first_line) from None
        if has_free_text:
            cells[len(names) - 1 :] = [separator.join(cells[len(names) - 1 :])]
        # Between spaces nothing shows which cell was left out.
        has_gap = separator == " " and row > first_usual and len(cells) > 0
        if has_gap or any(cells[max(widths) :]):
            raise wrong_length(row + first_line, len(cells), len(names))
        odd_rows.append(cells)

    columns += [pa.chunked_array([pa.nulls(usual_count, pa.string())])] * (max(widths) - len(names))
    order = np.where(is_odd, usual_count + is_odd.cumsum(), (~is_odd).cumsum()) - 1
    for i, column in enumerate(columns):
        extra = pa.array([cells[i] if i < len(cells) else None for cells in odd_rows], pa.string())
        columns[i] = pa.chunked_array([*column.chunks, extra]).take(order)
    return columns


def _past_line_breaks(lines: Indices, columns: list[Column], has_open_quote: bool) -> Indices:
    """Line numbers, corrected for quoted cells that run over several lines."""
    breaks = np.zeros_like(lines)
    for column in columns:
        breaks += pc.count_substring(column, "\n").fill_null(0).to_numpy()
    lines = np.asarray(lines + breaks.cumsum() - breaks)
    if has_open_quote:
        raise _open_quote(int(lines[breaks.argmax()]))
    return lines


def _open_quote(line: int) -> InputError:
    return InputError(f"Line {line} has a quotation mark that is not closed.")
