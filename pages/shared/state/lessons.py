"""Lessons: TOML files, each a scene with a question to predict and an explanation."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..paths import ASSETS, PAGES

FOLDER_VARIABLE = "LOWRANK_LAB_LESSONS"
LESSON = "lesson"  # in an address


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    page: str
    question: str
    explanation: str
    settings: dict[str, Any]


def read_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """The built-in lessons and the lecturer's, by file name; and what is wrong with any others."""
    folders = [ASSETS / "lessons", *map(Path, filter(None, [os.environ.get(FOLDER_VARIABLE)]))]
    found, faults = {}, []
    for path in sorted((p for f in folders for p in f.glob("*.toml")), key=lambda path: path.stem):
        try:
            fields = tomllib.loads(path.read_text("utf-8-sig"))
            fields["settings"] = _flattened(fields.get("settings", {}))
            lesson = Lesson(path.stem, **fields)
            if lesson.page not in PAGES:
                raise ValueError(f"page must be one of {', '.join(PAGES)}")
            found[lesson.name] = lesson
        except (ValueError, TypeError, AttributeError) as error:
            faults.append(f"The lesson {path.name} cannot be read: {error}.")
    return found, faults


def _flattened(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML reads an unquoted matrix.rank as a table within a table."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flattened(value, f"{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
