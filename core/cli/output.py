"""The command's output files: checked before the work, and written whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    import pandas as pd

TABLE_ENDINGS = ".csv", ".txt"


def check_output(
    path: Path | None, *inputs: Path | None, endings: Collection[str] = TABLE_ENDINGS
) -> None:
    """Refuse a path that could not be written, or would misname the file or replace an input."""
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: it must name a file in a folder that exists.")
    if path.suffix and path.suffix.lower() not in endings:
        raise InputError(f"{path} cannot be written: its name must end in {' or '.join(endings)}.")
    if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is also an input, and would be overwritten.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path} cannot be written: it is read-only.")
    if not _is_stream(path):
        try:
            with tempfile.TemporaryFile(dir=path.resolve().parent, buffering=0) as trial:
                trial.write(b"?")
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def write_whole(path: Path, data: bytes) -> None:
    """An old file stays as it is until the new one is all on the disk."""
    if _is_stream(path):
        path.write_bytes(data)
        return
    target = path.resolve()  # a link stays a link
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # some disks only now say that they are full
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def write_table(path: Path, table: "pd.DataFrame", *, index: bool = False) -> None:
    from ..data.export import csv_bytes

    write_whole(path, csv_bytes(table, index=index))


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout or a pipe, which cannot be replaced."""
    return path.exists() and not path.is_file()
