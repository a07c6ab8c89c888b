"""What every page's scene has: settings that it reads, and places for files."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from ..capacity import ALONE, Capacity
from ..errors import InputError
from .form import Form
from .upload import Upload


@dataclass(frozen=True)
class Slot:
    """A place for a file, with what belongs to that file and so must go when it is replaced."""

    settings: tuple[str, ...] = ()  # or the page's notes: names, or patterns such as "file.*"
    files: tuple[str, ...] = ()  # other slots
    has_example: bool = False  # which the first upload replaces


class Scene:
    """Making one only reads settings. Data are touched when asked for, and may then be refused."""

    page: ClassVar[str]  # its name in addresses, lessons and scene files
    uploads: ClassVar[Mapping[str, Slot]] = {}

    def __init__(
        self,
        settings: Mapping[str, Any] | None = None,
        files: Mapping[str, Upload] | None = None,
        defaults: Mapping[str, Any] | None = None,
        capacity: Capacity = ALONE,
    ) -> None:
        self.form = Form(dict(settings or {}), defaults)
        self.files, self.capacity = dict(files or {}), capacity
        self.used: dict[str, Upload] = {}  # the files that have been read, which a copy needs
        self.table_files: list[Any] = []  # each `TableFile` that `read` makes adds itself
        self.read()

    def read(self) -> None:
        """Ask `self.form` for each setting."""
        raise NotImplementedError

    @property
    def identity(self) -> str:
        """Equal for scenes that give the same results."""
        digests = {name: file.digest for name, file in self.files.items()}
        return json.dumps([self.page, self.form.values, digests], sort_keys=True)

    def upload(self, name: str, what: str) -> Upload:
        if name not in self.files:
            raise InputError(f"Upload {what} to begin.")
        return self.used.setdefault(name, self.files[name])
