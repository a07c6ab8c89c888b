"""A file's bytes, out of a gz or zip if need be, and never more of them than the limit."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from ...errors import InputError
from .limits import MAX_LINE_BYTES, check_bytes, check_count, choose_part

Source = str | os.PathLike[str] | IO[bytes]

MOVIELENS_FILES = {"ratings.csv": "movies.csv", "ratings.dat": "movies.dat", "u.data": "u.item"}
CHUNK_BYTES = 1 << 20


def unpack(source: Source, part: str | None) -> tuple[bytes, Source | None]:
    """The table's bytes, and the file of titles that a MovieLens zip keeps beside it."""
    data = _read_bytes(source)
    if data.startswith(b"\x1f\x8b"):
        data = _inflate(gzip.GzipFile(fileobj=io.BytesIO(data)))
    if data.startswith(b"PK\x03\x04") and not is_workbook(data):
        return _unzip(data, part)
    return data, None


def is_workbook(data: bytes) -> bool:
    if not data.startswith(b"PK\x03\x04"):
        return data.startswith(b"\xd0\xcf\x11\xe0")  # Excel before 2007
    files = zipfile.ZipFile(io.BytesIO(data)).infolist()
    check_bytes(sum(file.file_size for file in files))
    return any(file.filename in ("[Content_Types].xml", "content.xml") for file in files)


def check_lines(file: IO[bytes] | gzip.GzipFile) -> None:
    """Piece by piece and before decoding, which takes several times the file's size."""
    feeds = returns = unbroken = 0
    for chunk in _chunks(file):
        ends = chunk.count(b"\n"), chunk.count(b"\r") if b"\r" in chunk else 0
        feeds, returns = feeds + ends[0], returns + ends[1]
        unbroken = 0 if any(ends) else unbroken + len(chunk)
        if unbroken > MAX_LINE_BYTES:
            raise InputError(f"A line is longer than the limit of {MAX_LINE_BYTES:,} bytes.")
    check_count(max(feeds, returns) - 1, "rows")


def _read_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            check_bytes(path.stat().st_size)
            with path.open("rb") as file:
                return _read_all(file)
        except OSError as error:
            raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from error
    return _read_all(source)


def _chunks(file: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    if file.seekable():
        file.seek(0)  # an upload is read again whenever an option changes
    size = 0
    while chunk := file.read(CHUNK_BYTES):
        check_bytes(size := size + len(chunk))
        yield chunk


def _read_all(file: IO[bytes] | gzip.GzipFile) -> bytes:
    whole = io.BytesIO()
    whole.writelines(_chunks(file))
    return whole.getvalue()


def _inflate(file: IO[bytes] | gzip.GzipFile) -> bytes:
    """Measured before any of it is kept, so that a refusal costs no memory."""
    if b"\0" in file.read(1000):  # binary, so it need have no lines
        for _ in _chunks(file):
            pass
    else:
        check_lines(file)
    return _read_all(file)


def _unzip(data: bytes, part: str | None) -> tuple[bytes, Source | None]:
    archive = zipfile.ZipFile(io.BytesIO(data))

    def read(name: str) -> bytes:
        # Python unpacks the other methods whole, however little is asked for.
        if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("This zip is packed by an unusual method. Unpack it first.")
        return _inflate(archive.open(name))

    names = [
        name
        for name in archive.namelist()
        if not re.search(r"/$|(^|/)(\.\w|readme|licen[sc]e)", name, re.IGNORECASE)
    ]
    usual = [name for name in names if PurePosixPath(name).name in MOVIELENS_FILES]
    name = choose_part(usual if usual and part is None else names, part, "packed file")
    beside = [str(PurePosixPath(name).with_name(titles)) for titles in MOVIELENS_FILES.values()]
    found = [titles for titles in beside if titles in names and titles != name]
    return read(name), io.BytesIO(read(found[0])) if found else None
