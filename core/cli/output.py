"""The command's output files: checked before the work, and written whole or not at all."""

import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..files import is_stream
from ..files import write_whole as write_whole

if TYPE_CHECKING:
    import pandas as pd

TABLE_ENDINGS = ".csv", ".txt"
WRITTEN = ".lowrank-lab"  # in a folder, the list of the files that the command put there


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


def check_folder(folder: Path) -> None:
    """Refuse one that holds anything but an earlier `write_folder`'s work and hidden files."""
    if not folder.is_dir():
        if folder.exists():
            raise InputError(f"{folder} is a file, and a folder is needed.")
        check_output(folder, endings=[folder.suffix.lower()])
        return
    check_output(folder / WRITTEN, endings=[""])
    if not (folder / WRITTEN).exists() and any(each.name[0] != "." for each in folder.iterdir()):
        raise InputError(f"{folder} has other files, which might be lost. Name a new folder.")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Files of an earlier call that are no longer wanted go. Any others stay."""
    record = folder / WRITTEN
    earlier = set(record.read_text("utf-8", "replace").splitlines()) if record.exists() else set()
    folder.mkdir(exist_ok=True)
    write_whole(record, "\n".join(sorted(earlier | files.keys())).encode())  # in case of Ctrl-C
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_whole(folder / name, data)
    for path in list(folder.rglob("*")):
        if path.relative_to(folder).as_posix() in earlier - files.keys():
            path.unlink()
    write_whole(record, "\n".join(sorted(files)).encode())


def write_table(path: Path, table: "pd.DataFrame", *, index: bool = False) -> None:
    from ..data.export import csv_bytes

    write_whole(path, csv_bytes(table, index=index))
