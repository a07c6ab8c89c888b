"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import InputError


def write_whole(path: Path, data: bytes) -> None:
    """An old file stays as it is until the new one is all on the disk."""
    with whole_file(path) as file:
        file.write(data)


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """The same, for a file that is written piece by piece."""
    if is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()  # a link stays a link
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())  # some disks only now say that they are full
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """Such as /dev/stdout or a pipe, which cannot be replaced."""
    return path.exists() and not path.is_file()
