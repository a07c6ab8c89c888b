"""The Homework tab."""

from collections.abc import Iterator, Sequence
from typing import IO, Any

import pandas as pd
import streamlit as st

from core.data.matrix_file import read_matrix
from core.errors import InputError
from core.scenes import MatrixScene
from core.scenes.homework import author_of, check_size, export, mark, problem_for

from .jobs import Job, follow
from .takeaway import download, download_table


def homework(scene: MatrixScene) -> None:
    settings = scene.form.values
    st.caption(
        "Each student gets their own matrix with the present settings. Keep this page's link and "
        "the secret: together they give back every answer."
    )
    setting, marking = st.columns(2, gap="large")
    secret = setting.text_input("Secret phrase", key="homework secret", persist_state="session")
    names = setting.text_area(
        "Students, one to a line", key="homework names", persist_state="session"
    )
    students = list(dict.fromkeys(filter(None, map(str.strip, names.splitlines()))))
    if not students or not secret.strip():
        return
    with setting:
        check_size(scene, len(students))
        download(
            "Download the problems", "homework.zip", lambda: export(settings, secret, students)
        )
    with marking:
        _mark(scene, secret, students)


def _mark(scene: MatrixScene, secret: str, students: list[str]) -> None:
    files = st.file_uploader(
        "Their completed tables",
        accept_multiple_files=True,
        max_upload_size=scene.capacity.upload_megabytes,
    )
    handed_in = []
    for file in files:
        student = author_of(file.name, students)
        if not student:
            st.text(file.name)
            student = st.selectbox("Whose is this?", students, None, key=f"by {file.file_id}")
        handed_in += [(student, file)] if student else []
    if handed_in:
        key = "marks", secret, *((student, file.file_id) for student, file in handed_in)
        job = scene.remember(key, lambda: Job(_marks(scene.form.values, secret, handed_in)))
        follow(job, lambda: _show_marks(job.items))


def _marks(
    settings: dict[str, Any], secret: str, handed_in: Sequence[tuple[str, IO[bytes]]]
) -> Iterator[dict[str, object] | None]:
    for student, file in handed_in:
        row: dict[str, object] = {"Student": student}
        try:
            for found in mark(problem_for(settings, secret, student), read_matrix(file)):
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
