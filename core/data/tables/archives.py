"""A file's bytes, out of a gz or zip if need be, and never more of them than the limit."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ...capacity import Capacity
from ...errors import InputError
from .limits import MAX_LINE_BYTES, check_bytes, check_count

Source = bytes | str | os.PathLike[str] | IO[bytes]
Stream = IO[bytes] | gzip.GzipFile

CHUNK_BYTES = 1 << 20


def read_bytes(source: Source, room: Capacity) -> bytes:
    """The content of a file, unpacked if it is a gz."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            check_bytes(path.stat().st_size, room)
            with path.open("rb") as file:
                data = _read_all(file, room)
        except OSError as error:
            raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from error
    elif isinstance(source, bytes):
        check_bytes(len(data := source), room)
    else:
        data = _read_all(source, room)
    if data.startswith(b"\x1f\x8b"):
        return _inflate(gzip.GzipFile(fileobj=io.BytesIO(data)), room)
    return data


def packed_names(data: bytes, room: Capacity) -> list[str] | None:
    """The files in a zip that may be tables, or None if this is no zip of files."""
    if not data.startswith(b"PK\x03\x04") or is_workbook(data, room):
        return None
    return [
        name
        for name in zipfile.ZipFile(io.BytesIO(data)).namelist()
        if not re.search(r"/$|(^|/)(\.\w|readme|licen[sc]e)", name, re.IGNORECASE)
    ]


def unzip(data: bytes, name: str, room: Capacity) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(data))
    # Python unpacks the other methods whole, however little is asked for.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("This zip is packed by an unusual method. Unpack it first.")
    return _inflate(archive.open(name), room)


def is_workbook(data: bytes, room: Capacity) -> bool:
    if not data.startswith(b"PK\x03\x04"):
        return data.startswith(b"\xd0\xcf\x11\xe0")  # Excel before 2007
    files = zipfile.ZipFile(io.BytesIO(data)).infolist()
    check_bytes(sum(file.file_size for file in files), room)
    return any(file.filename in ("[Content_Types].xml", "content.xml") for file in files)


def check_lines(file: Stream, room: Capacity) -> None:
    """Piece by piece and before decoding, which takes several times the file's size."""
    feeds = returns = unbroken = 0
    for chunk in _chunks(file, room):
        ends = chunk.count(b"\n"), chunk.count(b"\r") if b"\r" in chunk else 0
        feeds, returns = feeds + ends[0], returns + ends[1]
        unbroken = 0 if any(ends) else unbroken + len(chunk)
        if unbroken > MAX_LINE_BYTES:
            raise InputError(f"A line is longer than the limit of {MAX_LINE_BYTES:,} bytes.")
    check_count(max(feeds, returns) - 1, "rows", room)


def _chunks(file: Stream, room: Capacity) -> Iterator[bytes]:
    if file.seekable():
        file.seek(0)  # an upload is read again whenever an option changes
    size = 0
    while chunk := file.read(CHUNK_BYTES):
        check_bytes(size := size + len(chunk), room)
        yield chunk


def _read_all(file: Stream, room: Capacity) -> bytes:
    whole = io.BytesIO()
    whole.writelines(_chunks(file, room))
    return whole.getvalue()


def _inflate(file: Stream, room: Capacity) -> bytes:
    """Measured before any of it is kept, so that a refusal costs no memory."""
    if b"\0" in file.read(1000):  # binary, so it need have no lines
        for _ in _chunks(file, room):
            pass
    else:
        check_lines(file, room)
    return _read_all(file, room)
