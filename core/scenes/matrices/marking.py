"""Marks homework. A table is matched to its problem by the samples that its student was given."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from functools import partial
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ...arrays import Floats
from ...capacity import Capacity
from ...data.matrix_file import read_matrix
from ...data.tables.archives import packed_names, unzip
from ...errors import InputError
from ...running.scoring import rmse
from ..upload import Upload
from .homework import check_size, first_format_problem, problem_for, roster
from .matching import Samples
from .planted import PlantedScene

NONE_FITS = (
    "No table fits any student's samples, so nothing is marked. The secret phrase, the names and "
    "the problem's settings must all be as they were when the problems were downloaded."
)
FITS_NOBODY = "It fits no student's samples. Is its student's name missing or spelt differently?"
Row = dict[str, Any]


def unpacked(file: Upload, capacity: Capacity) -> list[Upload]:
    """The files in a zip, as a course's web site gives them, or else the file itself."""
    try:
        names = packed_names(file.data, capacity) if file.name.lower().endswith(".zip") else None
        return [Upload(name, unzip(file.data, name, capacity)) for name in names or []] or [file]
    except (BadZipFile, RuntimeError, InputError):  # reading it whole will say what is wrong
        return [file]


def marks(
    scene: PlantedScene, secret: str, names: Sequence[str], files: Sequence[Upload]
) -> Iterator[Row | None]:
    """A row for each file, then for each student without one. None comes between pieces of work."""
    students = roster(names)
    check_size(scene, len(students))
    for setter in problem_for, first_format_problem:
        problem = partial(setter, scene.form.values, secret)
        rows = yield from _matched(scene, problem, students, files)
        if any(row["Student"] for row in rows):
            break
    else:
        if any(row["Note"] == FITS_NOBODY for row in rows):
            raise InputError(NONE_FITS)
    handed_in = Counter(row["Student"] for row in rows)
    for file, row in zip(files, rows, strict=True):
        if student := row["Student"]:
            if handed_in[student] > 1:
                row["Note"] = f"One of {handed_in[student]} files that answer this problem."
            try:
                row |= yield from _errors(problem(student), _answer(file, scene))
            except InputError as error:
                row["Note"] = str(error)
        yield row
    for student in students:
        if not handed_in[student]:
            yield {"Student": student, "File": "", "Note": "No file answers their problem."}


def _matched(
    scene: PlantedScene,
    problem: Callable[[str], PlantedScene],
    students: Sequence[str],
    files: Sequence[Upload],
) -> Generator[None, None, list[Row]]:
    given, rows = {}, []
    for student in students:
        given[student] = Samples.of(problem(student))
        yield None
    for file in files:
        row = {"Student": "", "File": file.name, "Note": FITS_NOBODY}
        try:
            answer = _answer(file, scene)
            fitting = [s for s in students if given[s].fit(answer, len(students))]
            if len(fitting) == 1:
                row |= {"Student": fitting[0], "Note": ""}
            elif fitting:
                row["Note"] = f"It mixes the problems of {' and '.join(fitting)}."
        except InputError as error:
            row["Note"] = str(error)
        rows.append(row)
        yield None
    return rows


def _answer(file: Upload, scene: PlantedScene) -> Floats:
    answer: Floats = file.read(read_matrix, capacity=scene.capacity).to_numpy(float)
    m, n = scene.planted.rows, scene.planted.columns
    if answer.shape != (m, n):
        raise InputError(f"It is {len(answer)} x {answer.shape[1]}, but the problem is {m} x {n}.")
    return answer


def _errors(scene: PlantedScene, answer: Floats) -> Generator[None, None, Mapping[str, float]]:
    """The student's error over all entries, and each solver's."""
    if blanks := int(np.isnan(answer).sum()):
        raise InputError(f"It still has {blanks:,} blank cells.")
    truth = scene.truth.to_array()
    errors = {"Handed in": rmse(answer - truth)}
    for label, run in scene.runs(scored=False).items():
        yield from (None for _ in run)
        errors[label] = rmse(run.estimate.to_array() - truth)
    return errors
