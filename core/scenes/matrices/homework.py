"""Homework: a planted problem of their own for each student."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from ...data.export import csv_bytes
from ...errors import InputError
from .matching import Samples
from .planted import PlantedScene

MOST_CELLS = 30_000_000  # in one export
TOO_SMALL = (
    "With these settings even a perfect answer could not be told from another student's. Use a "
    "larger matrix, more samples or less noise."
)
TASK = """Your table holds some entries of a {} x {} matrix of low rank, perhaps with noise.
It has no header, and NA marks the entries that are missing.

Estimate the whole matrix. Hand in a table of the same shape, with a number in every cell. It is
scored by its root mean square error over all entries.

The table is known to be yours by the entries that you were given, whatever the file is called.
"""


def roster(names: Iterable[str]) -> list[str]:
    """A label for each student. The second of one name is "name (2)", and has another problem."""
    labels: dict[str, str] = {}
    for name in filter(None, map(str.strip, names)):
        label, count = name, 1
        while _plain(label) in labels:
            count += 1
            label = f"{name} ({count})"
        labels[_plain(label)] = label
    return list(labels.values())


def problem_for(settings: Mapping[str, Any], secret: str, student: str) -> PlantedScene:
    """The seed comes from the secret, since whoever knows a seed can see its answer.

    It comes from the settings too. Under other settings the same seed would give a similar matrix,
    which would pass for the right one.
    """
    scene = PlantedScene(settings)
    described = map(_described, (scene.planted, scene.sampling, scene.noise))
    return _seeded(settings, secret, _plain(student), *described)


def first_format_problem(settings: Mapping[str, Any], secret: str, student: str) -> PlantedScene:
    """The problem in a zip that version 0.1.0 wrote, which must still be marked."""
    return _seeded(settings, secret, _plain(student))


def export(settings: Mapping[str, Any], secret: str, names: Iterable[str]) -> bytes:
    """A zip with one table for each student, in which NA marks the entries to find."""
    if not (students := roster(names)):
        raise InputError("Name at least one student.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, student in enumerate(students, start=1):
            scene = problem_for(settings, secret, student)
            if not Samples.of(scene).fit(scene.truth.to_array(), len(students)):
                raise InputError(TOO_SMALL)
            table = np.full(scene.truth.shape, np.nan)
            table[scene.entries] = scene.values[1]
            sheet = csv_bytes(pd.DataFrame(table), index=False, missing="NA")
            archive.writestr(f"{number:02} {_file_name(student)}.csv", sheet)
        archive.writestr("README.txt", TASK.format(*table.shape))
    return buffer.getvalue()


def check_size(scene: PlantedScene, students: int) -> None:
    most = min(MOST_CELLS, 10 * scene.capacity.side**2)
    if students * scene.planted.rows * scene.planted.columns > most:
        raise InputError(f"All the tables together can have at most {most:,} cells.")


def _seeded(settings: Mapping[str, Any], secret: str, *words: str) -> PlantedScene:
    if not secret.strip():
        raise InputError("Choose a secret phrase; you will need it again for marking.")
    digest = hashlib.sha256("\n".join([secret.strip(), *words]).encode()).digest()
    return PlantedScene({**settings, "seed": int.from_bytes(digest[:4]) >> 1})


def _described(part: Any) -> str:
    """Defaults are left out, so that a version with one more setting gives the same problems."""
    values = {field.name: (getattr(part, field.name), field.default) for field in fields(part)}
    changed = [
        f"{name}={value:.6g}" if isinstance(value, float | int) else f"{name}={value}"
        for name, (value, default) in sorted(values.items())
        if value != default
    ]
    return " ".join([getattr(part, "name", ""), *changed])


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


def _file_name(student: str) -> str:
    """Without what Windows or a zip reads as something else, and short enough for any disk."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*.]', "_", student)[:60]
