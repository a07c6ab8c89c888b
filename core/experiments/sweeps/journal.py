"""Finished trials on disk, a line of JSON each, so that a sweep that is killed resumes."""

import json
from collections import UserDict
from contextlib import suppress
from pathlib import Path

from .trial import Finding


class Journal(UserDict[str, Finding]):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        path.touch()
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # a line that a kill cut short is run again
                key, finding = json.loads(line)
                self.data[key] = Finding(**finding)

    def __setitem__(self, key: str, finding: Finding) -> None:
        super().__setitem__(key, finding)
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps([key, vars(finding)]))
