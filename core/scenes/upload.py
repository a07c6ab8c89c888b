"""A file that a user has given."""

import hashlib
import io
from collections.abc import Callable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from ..capacity import ALONE
from ..data.tables.limits import check_bytes
from ..errors import InputError

Content = TypeVar("Content")


class Upload:
    """It remembers its last reading, since a page asks again at every click."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data
        self.digest = hashlib.sha256(data).hexdigest()
        self._last: tuple[object, Any] | None = None

    def read(self, reader: Callable[..., Content], **options: Any) -> Content:
        """An option may be another upload, which the reader gets as a file."""
        if self._last is None or self._last[0] != (reader, options):
            files = {k: io.BytesIO(v.data) for k, v in options.items() if isinstance(v, Upload)}
            try:
                self._last = (reader, options), reader(io.BytesIO(self.data), **options | files)
            except InputError as error:
                self._last = (reader, options), error
        if isinstance(content := self._last[1], InputError):
            raise content.with_traceback(None)
        return content

    def __reduce__(self) -> tuple[Callable[[str, bytes], "Upload"], tuple[str, bytes]]:
        return _received, (self.name, self.data)


@lru_cache(3)
def _received(name: str, data: bytes) -> Upload:
    """A sweep's worker gets the same file with every trial, and should read it once."""
    return Upload(name, data)


def read_file(path: Path) -> Upload:
    try:
        check_bytes(path.stat().st_size, ALONE)
        return Upload(path.name, path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def read_files(paths: Mapping[str, str | PathLike[str]]) -> dict[str, Upload]:
    return {role: read_file(Path(path)) for role, path in paths.items()}


def stamp_of(files: Mapping[str, Upload]) -> str:
    """It changes when the files do, and is empty without any."""
    digests = "".join(sorted(role + file.digest for role, file in files.items()))
    return digests and hashlib.sha256(digests.encode()).hexdigest()[:6]
