"""Homework: a planted problem for each student, and the marking of what they hand in."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data.export import csv_bytes
from ..errors import InputError
from ..scoring import rmse
from .matrices import MatrixScene

MOST_CELLS = 30_000_000  # in one export


def problem_for(settings: Mapping[str, Any], secret: str, student: str) -> MatrixScene:
    """The seed comes from the secret, since whoever knows a seed can see its answer."""
    if not secret.strip():
        raise InputError("Choose a secret phrase; you will need it again for marking.")
    name = " ".join(student.casefold().split())
    digest = hashlib.sha256(f"{secret.strip()}\n{name}".encode()).digest()
    return MatrixScene({**settings, "seed": int.from_bytes(digest[:4]) >> 1})


def export(settings: Mapping[str, Any], secret: str, students: Sequence[str]) -> bytes:
    """A zip with one table for each student, in which NA marks the entries to find."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, student in enumerate(students, start=1):
            scene = problem_for(settings, secret, student)
            table = np.full(scene.truth.shape, np.nan)
            table[scene.entries] = scene.values[1]
            name = re.sub(r"[^\w -]", "_", student)
            frame = pd.DataFrame(table).astype(object).fillna("NA")
            archive.writestr(f"{number:02} {name}.csv", csv_bytes(frame, index=False))
    return buffer.getvalue()


def check_size(scene: MatrixScene, students: int) -> None:
    most = min(MOST_CELLS, 10 * scene.capacity.side**2)
    if students * scene.planted.rows * scene.planted.columns > most:
        raise InputError(f"All the tables together can have at most {most:,} cells.")


def mark(scene: MatrixScene, answer: pd.DataFrame) -> Iterator[tuple[str, float] | None]:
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
