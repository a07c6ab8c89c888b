"""The Homework tab."""

import streamlit as st

from core.data.matrix_file import read_matrix
from core.scenes import MatrixScene

from .jobs import Job, follow
from .takeaway import download


def homework(scene: MatrixScene) -> None:
    from core.scenes.homework import check_size, export, mark, problem_for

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
    student = marking.selectbox("Mark the work of", students)
    limit = scene.capacity.upload_megabytes
    if file := marking.file_uploader(
        "Their completed table", key=f"work of {student}", max_upload_size=limit
    ):
        job = scene.remember(
            ("marks", secret, student, file.file_id),
            lambda: Job(mark(problem_for(settings, secret, student), read_matrix(file))),
        )
        with marking:
            follow(job, lambda: _show_marks(job.items))


def _show_marks(marks: list[tuple[str, float]]) -> None:
    rows = [f"| {who} | {error:.3g} |" for who, error in sorted(marks, key=lambda mark: mark[1])]
    if rows:
        st.markdown("\n".join(["| Who | RMSE over all entries |", "|---|---|", *rows]))
