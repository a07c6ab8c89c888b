"""Tells a file's kind by its first bytes, and reads it as a table."""

import io
import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from ...errors import InputError
from . import stored
from .archives import Source, check_lines, is_workbook, unpack
from .delimited import check_cell_count, split_text, to_utf8
from .header import find_table
from .limits import damaged, quoted
from .table import Table

NOT_TABLES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x89HDF", b"BZh9", b"\xfd7zXZ")


@dataclass(frozen=True)
class TableOptions:
    """What settles a file that can be read in more than one way. None means: tell from the file."""

    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    part: str | None = None  # a workbook's sheet, a MATLAB variable, or a file in a zip
    is_matrix: bool = False  # then every cell counts towards the limit, where a rating takes three

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {quoted(self.decimal)}.")


def read_table(source: Source, options: TableOptions) -> Table:
    return read_with_titles(source, options)[0]


def read_with_titles(source: Source, options: TableOptions) -> tuple[Table, Source | None]:
    """The table, and the file of titles that a MovieLens zip keeps beside it."""
    try:
        data, titles = unpack(source, options.part)
        if (table := _read_stored(data, options)) is not None:
            return table, titles
        check_lines(io.BytesIO(data))
        if options.is_matrix:
            check_cell_count(data, options.decimal)
        data = to_utf8(data, options.encoding)
        sheet = split_text(data, options.decimal)
        del data  # a large file should not be in memory three times over
        if _is_netflix(sheet):
            return _from_netflix(sheet), titles
        return find_table(sheet, options.header, options.decimal), titles
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each format's library has its own errors for a damaged file
        raise damaged(str(error)) from error


def _read_stored(data: bytes, options: TableOptions) -> Table | None:
    """The table, unless the file is plain delimited text."""
    if is_workbook(data):
        sheet = stored.read_workbook(data, options.part, options.decimal)
        return find_table(sheet, options.header, options.decimal)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        return stored.read_parquet(data)
    if data.startswith(b"\x93NUMPY"):
        return stored.read_npy(data)
    if data.startswith((b"MATLAB 5", b"MATLAB 7")):
        return stored.read_matlab(data, options.part)
    if data.startswith(b"%%MatrixMarket"):
        return stored.read_matrix_market(data)
    if data.startswith(NOT_TABLES) or re.match(rb'\s*(<[!?h]|\[?\s*\{\s*"|\[\s*\[)', data):
        raise InputError("This kind of file cannot be read as a table. Save it as CSV or xlsx.")
    return None


def _is_netflix(sheet: Table) -> bool:
    first, *others = (column[0].as_py() for column in sheet.columns)
    return len(others) in (1, 2) and not any(others) and bool(re.fullmatch(r"\d+:", first or ""))


def _from_netflix(sheet: Table) -> Table:
    """In the Netflix Prize files a line `12:` heads the lines `user,rating,date` of film 12."""
    users = sheet.columns[0]
    is_heading = pc.ends_with(users, ":")
    films = pc.fill_null_forward(pc.if_else(is_heading, pc.utf8_rtrim(users, ":"), None))
    kept = ~np.asarray(is_heading) & np.asarray(pc.not_equal(users, ""))
    columns = [column.filter(kept) for column in (films, *sheet.columns)]
    header = ["movie", "user", "rating", "date"][: len(columns)]
    return replace(sheet, columns=columns, lines=sheet.lines[kept], header=header)
