"""Opens a file, unpacks it, and tells its kind by its first bytes."""

import gzip
import io
import os
import re
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
import pyarrow.compute as pc

from ...errors import InputError
from . import refusals, stored
from .delimited import split_text, to_utf8
from .header import find_table
from .refusals import check_bytes, quoted
from .table import Table

Source = str | os.PathLike[str] | IO[bytes]

MOVIELENS_FILES = {"ratings.csv": "movies.csv", "ratings.dat": "movies.dat", "u.data": "u.item"}
NOT_TABLES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x89HDF", b"BZh9", b"\xfd7zXZ")


@dataclass(frozen=True)
class TableOptions:
    """What settles a file that can be read in more than one way. None means: tell from the file."""

    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    part: str | None = None  # a workbook's sheet, a MATLAB variable, or a file in a zip

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {quoted(self.decimal)}.")


def read_table(source: Source, options: TableOptions) -> Table:
    return read_with_titles(source, options)[0]


def read_with_titles(source: Source, options: TableOptions) -> tuple[Table, Source | None]:
    """The table, and the file of titles that a MovieLens zip keeps beside it."""
    try:
        data, titles = _read_bytes(source), None
        if data.startswith(b"\x1f\x8b"):
            data = _read_bytes(io.BufferedReader(gzip.GzipFile(fileobj=io.BytesIO(data))))
        if data.startswith(b"PK\x03\x04") and not _is_workbook(data):
            data, titles = _unzip(data, options.part)
        if (table := _read_stored(data, options)) is not None:
            return table, titles
        data = to_utf8(data, options.encoding)
        sheet = split_text(data)
        del data  # a large file should not be in memory three times over
        if _is_netflix(sheet):
            return _from_netflix(sheet), titles
        return find_table(sheet, options.header, options.decimal), titles
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each format's library has its own errors for a damaged file
        cause = " ".join(str(error).split())[:150]
        raise InputError(f"The file is damaged or is not a table ({cause}).") from error


def _read_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            check_bytes(path.stat().st_size)
            with path.open("rb") as file:
                return _read_bytes(file)
        except OSError as error:
            raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from error
    if source.seekable():
        source.seek(0)  # an upload is read again whenever an option changes
    data = source.read(refusals.MAX_BYTES + 1)
    check_bytes(len(data))
    return data


def _is_workbook(data: bytes) -> bool:
    if not data.startswith(b"PK\x03\x04"):
        return data.startswith(b"\xd0\xcf\x11\xe0")  # Excel before 2007
    files = zipfile.ZipFile(io.BytesIO(data)).infolist()
    check_bytes(sum(file.file_size for file in files))
    return any(file.filename in ("[Content_Types].xml", "content.xml") for file in files)


def _unzip(data: bytes, part: str | None) -> tuple[bytes, Source | None]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = [
        name
        for name in archive.namelist()
        if not re.search(r"/$|(^|/)(\.\w|readme|licen[sc]e)", name, re.IGNORECASE)
    ]
    usual = [name for name in names if PurePosixPath(name).name in MOVIELENS_FILES]
    name = stored.choose_part(usual if usual and part is None else names, part, "packed file")
    beside = [str(PurePosixPath(name).with_name(titles)) for titles in MOVIELENS_FILES.values()]
    found = [titles for titles in beside if titles in names and titles != name]
    return archive.read(name), io.BytesIO(archive.read(found[0])) if found else None


def _read_stored(data: bytes, options: TableOptions) -> Table | None:
    """The table, unless the file is plain delimited text."""
    if _is_workbook(data):
        sheet = stored.read_workbook(data, options.part, options.decimal)
        return find_table(sheet, options.header, options.decimal)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        return stored.read_parquet(data)
    if data.startswith(b"\x93NUMPY"):
        return stored.from_matrix(np.load(io.BytesIO(data), allow_pickle=False))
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
