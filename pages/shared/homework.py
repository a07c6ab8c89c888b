"""The Homework tab."""

import streamlit as st

from core.data.matrix_file import read_matrix
from core.scenes import MatrixScene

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
        marks = scene.remember(
            ("marks", secret, student, file.file_id),
            lambda: mark(problem_for(settings, secret, student), read_matrix(file)),
        )
        numbers = {"RMSE": st.column_config.NumberColumn(format="%.3g")}
        marking.dataframe(marks, hide_index=True, column_config=numbers)
