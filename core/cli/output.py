"""The command's output files: checked before the work, and written whole or not at all."""

import os
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..files import is_stream
from ..files import write_whole as write_whole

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
    if not is_stream(path):
        try:
            with tempfile.TemporaryFile(dir=path.resolve().parent, buffering=0) as trial:
                trial.write(b"?")
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def check_outputs(
    paths: Iterable[Path | None], *inputs: Path | None, endings: Collection[str] = TABLE_ENDINGS
) -> None:
    """The same for several, none of which may replace another."""
    files = [path for path in paths if path]
    for path in files:
        check_output(path, *inputs, endings=endings)
    if len({path.resolve() for path in files}) < len(files):
        raise InputError("Each output needs a file of its own.")


def write_table(path: Path, table: "pd.DataFrame", *, index: bool = False) -> None:
    from ..data.export import csv_bytes

    write_whole(path, csv_bytes(table, index=index))
