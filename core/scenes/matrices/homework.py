"""Homework: a planted problem for each student, and the marking of what they hand in."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...data.export import csv_bytes
from ...errors import InputError
from ...running.scoring import rmse
from .planted import PlantedScene

MOST_CELLS = 30_000_000  # in one export
TASK = """Your table holds some entries of a {} x {} matrix of low rank, perhaps with noise.
It has no header, and NA marks the entries that are missing.

Estimate the whole matrix. Hand in a table of the same shape, under the same file name, with a
number in every cell. It is scored by its root mean square error over all entries.
"""


def problem_for(settings: Mapping[str, Any], secret: str, student: str) -> PlantedScene:
    """The seed comes from the secret, since whoever knows a seed can see its answer."""
    if not secret.strip():
        raise InputError("Choose a secret phrase; you will need it again for marking.")
    name = " ".join(student.casefold().split())
    digest = hashlib.sha256(f"{secret.strip()}\n{name}".encode()).digest()
    return PlantedScene({**settings, "seed": int.from_bytes(digest[:4]) >> 1})


def export(settings: Mapping[str, Any], secret: str, students: Sequence[str]) -> bytes:
    """A zip with one table for each student, in which NA marks the entries to find."""
    if not students:
        raise InputError("Name at least one student.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, student in enumerate(students, start=1):
            scene = problem_for(settings, secret, student)
            table = np.full(scene.truth.shape, np.nan)
            table[scene.entries] = scene.values[1]
            sheet = csv_bytes(pd.DataFrame(table), index=False, missing="NA")
            archive.writestr(f"{number:02} {_file_name(student)}.csv", sheet)
        archive.writestr("README.txt", TASK.format(*table.shape))
    return buffer.getvalue()


def _file_name(student: str) -> str:
    return re.sub(r"[^\w -]", "_", student)


def author_of(file_name: str, students: Sequence[str]) -> str | None:
    """The student whom a file's name mentions: of Ann and Ann Lee, the longer."""

    def words(text: str) -> str:
        return re.sub(r"[\W_]+", " ", f" {text.casefold()} ")

    named = [student for student in students if words(student) in words(file_name)]
    return max(named, key=len, default=None)


def check_size(scene: PlantedScene, students: int) -> None:
    most = min(MOST_CELLS, 10 * scene.capacity.side**2)
    if students * scene.planted.rows * scene.planted.columns > most:
        raise InputError(f"All the tables together can have at most {most:,} cells.")


def mark(scene: PlantedScene, answer: pd.DataFrame) -> Iterator[tuple[str, float] | None]:
    """The student's error over all entries, then each solver's; None after each iteration."""
    (m, n), given = scene.truth.shape, answer.to_numpy(float)
    if given.shape != (m, n):
        raise InputError(f"The answer is {len(given)} x {given.shape[1]}, but should be {m} x {n}.")
    if blanks := int(np.isnan(given).sum()):
        raise InputError(f"The answer still has {blanks:,} blank cells.")
    truth = scene.truth.to_array()
    yield "Handed in", rmse(given - truth)
    for label, run in scene.runs(scored=False).items():
        yield from (None for _ in run)
        yield label, rmse(run.estimate.to_array() - truth)
