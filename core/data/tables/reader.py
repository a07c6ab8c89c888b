"""Tells a file's kind by its first bytes, and reads it as a table."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ...capacity import Capacity
from ...errors import InputError
from ..reading import Reading
from . import stored
from .archives import Source, check_lines, is_workbook, packed_names, read_bytes, unzip
from .delimited import check_cell_count, keep_lines, split_text, to_utf8
from .header import find_table
from .questions import choose_part, damaged
from .spans import chosen_lines
from .table import Table, previewing
from .transpose import transposed

NOT_TABLES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x89HDF", b"BZh9", b"\xfd7zXZ")


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Each format's library has its own errors for a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise damaged(str(error)) from error


def read_sheet(
    source: Source,
    reading: Reading,
    room: Capacity,
    *,
    is_matrix: bool = False,
    has_free_text: bool = False,
) -> Table:
    """Every cell of the chosen part. For text or a workbook that includes titles and headings.

    In a matrix every cell counts towards the limit, where a rating takes three. With
    `has_free_text`, the last column may hold the separator without quotes.
    """
    with reporting_damage():
        data = read_bytes(source, room)
        if (names := packed_names(data, room)) is not None:
            name = choose_part(names, reading.part, "packed file")
            data = unzip(data, name, room)
        if (sheet := _read_stored(data, reading, room)) is not None:
            return select_lines(sheet, reading)
        check_lines(io.BytesIO(data), room)
        if is_matrix and not reading.lines:
            check_cell_count(data, reading.decimal_mark, room)
        data = to_utf8(data, reading.encoding)
        if reading.lines:
            data = keep_lines(data, reading.lines)
            if is_matrix:
                check_cell_count(data, reading.decimal_mark, room)
        return split_text(data, reading.decimal_mark, room, has_free_text)


def select_lines(sheet: Table, reading: Reading) -> Table:
    if not reading.lines:
        return sheet
    return sheet.take(chosen_lines(reading.lines, int(sheet.lines[-1]))[sheet.lines])


def as_table(sheet: Table, reading: Reading, room: Capacity) -> Table:
    """The table in a sheet: under its headings, clear of its margins, and the right way round."""
    table = replace(sheet, missing=reading.missing, decimal=reading.decimal_mark)
    with previewing(table), reporting_damage():
        if table.is_raw:
            table = find_table(table, reading.header)
        return transposed(table, room) if reading.transpose else table


def _read_stored(data: bytes, reading: Reading, room: Capacity) -> Table | None:
    """None if the file is plain delimited text."""
    if is_workbook(data, room):
        return stored.read_workbook(data, reading.part, reading.decimal_mark, room)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        return stored.read_parquet(data, room)
    if data.startswith(b"\x93NUMPY"):
        return stored.read_npy(data, room)
    if data.startswith((b"MATLAB 5", b"MATLAB 7")):
        return stored.read_matlab(data, reading.part, room)
    if data.startswith(b"%%MatrixMarket"):
        return stored.read_matrix_market(data, room)
    if data.startswith(NOT_TABLES) or re.match(rb'\s*(<[!?h]|\[?\s*\{\s*"|\[\s*\[)', data):
        raise InputError("This kind of file cannot be read as a table. Save it as CSV or xlsx.")
    return None
