"""The Homework tab."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from core.capacity import Capacity
from core.data.matrix_file import read_matrix
from core.errors import InputError
from core.scenes.matrices import PlantedScene
from core.scenes.matrices.homework import author_of, check_size, export, mark, problem_for
from core.scenes.upload import Upload

from ..ui.downloads import download, download_table
from ..ui.jobs import Job, follow
from ..ui.solver_page import SolverPage

HANDED_IN = "handed in"  # the files, by name
NOBODY = "Choose a student"


def homework(page: SolverPage[PlantedScene]) -> None:
    st.caption(
        "Each student gets their own matrix with the present settings. Keep this page's link and "
        "the secret: together they give back every answer."
    )
    setting, marking = st.columns(2, gap="large")
    with setting:
        secret = page.notes.value(st.text_input, "Secret phrase", "")
        names = page.notes.value(st.text_area, "Students, one to a line", "")
        students = list(dict.fromkeys(filter(None, map(str.strip, names.splitlines()))))

        def problems() -> bytes:
            check_size(page.scene, len(students))
            return export(page.scene.form.values, secret, students)

        download("Download the problems", "homework.zip", problems)
    with marking:
        if students and secret.strip():
            _mark(page, secret, students)


def _mark(page: SolverPage[PlantedScene], secret: str, students: list[str]) -> None:
    notes, handed_in = page.notes, []
    page.controls.inbox(
        HANDED_IN,
        "Their completed tables",
        lambda file: notes.set(HANDED_IN, notes.get(HANDED_IN, {}) | {file.name: file}),
        many=True,
    )
    files: dict[str, Upload] = notes.get(HANDED_IN, {})
    for name, file in files.items():
        if not (student := author_of(name, students)):
            st.text(name)
            student = notes.one_of("Whose is this?", [NOBODY, *students], name=f"by {file.digest}")
        if student != NOBODY:
            handed_in.append((student, file))
    if files:
        label = f"Remove the {len(files)} files" if len(files) > 1 else "Remove the file"
        st.button(label, type="tertiary", on_click=notes.set, args=(HANDED_IN, {}))
    if handed_in:
        key = "marks", secret, *((student, file.digest) for student, file in handed_in)
        marks = _marks(page.scene.form.values, secret, handed_in, page.scene.capacity)
        job = page.playback.remember(key, lambda: Job(marks))
        follow(job, lambda: _show_marks(list(job.items)))


def _marks(
    settings: dict[str, Any],
    secret: str,
    handed_in: Sequence[tuple[str, Upload]],
    capacity: Capacity,
) -> Iterator[dict[str, object] | None]:
    for student, file in handed_in:
        row: dict[str, object] = {"Student": student}
        try:
            answer = file.read(read_matrix, capacity=capacity)
            for found in mark(problem_for(settings, secret, student), answer):
                row |= dict([found] if found else [])
                yield None
        except InputError as error:
            row["Fault"] = str(error)
        yield row


def _show_marks(rows: list[dict[str, object]]) -> None:
    if rows:
        table = pd.DataFrame(rows)
        errors = {
            str(name): st.column_config.NumberColumn(format="%.3g")
            for name in table.select_dtypes(float)
        }
        st.dataframe(table, hide_index=True, column_config=errors, placeholder="")
        st.caption("The RMSE over all entries: as handed in, and each algorithm's on that problem.")
        download_table("Download the marks", "marks.csv", lambda: table)
