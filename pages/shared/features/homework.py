"""The Homework tab."""

import pandas as pd
import streamlit as st

from core.scenes.matrices import PlantedScene
from core.scenes.matrices.homework import check_size, export, roster
from core.scenes.matrices.marking import Row, marks, unpacked
from core.scenes.upload import Upload

from ..ui.downloads import download, download_table
from ..ui.jobs import Job, follow
from ..ui.solver_page import SolverPage

HANDED_IN = "handed in"  # the files, by name and content: many may be called answer.csv


def homework(page: SolverPage[PlantedScene]) -> None:
    st.caption(
        "Each student gets their own matrix with the present settings. Keep this page's link, the "
        "secret and the names: together they give back every answer."
    )
    setting, marking = st.columns(2, gap="large")
    with setting:
        secret = page.notes.value(st.text_input, "Secret phrase", "")
        names = page.notes.value(st.text_area, "Students, one to a line", "")
        students = roster(names.splitlines())

        def problems() -> bytes:
            check_size(page.scene, len(students))
            return export(page.scene.form.values, secret, students)

        download("Download the problems", "homework.zip", problems)
    with marking:
        if students and secret.strip():
            _mark(page, secret, students)
        else:
            st.caption("To mark, enter the secret and the names. Then upload the tables here.")


def _mark(page: SolverPage[PlantedScene], secret: str, students: list[str]) -> None:
    notes, capacity = page.notes, page.scene.capacity

    def take(upload: Upload) -> None:
        new = {(file.name, file.digest): file for file in unpacked(upload, capacity)}
        notes.set(HANDED_IN, notes.get(HANDED_IN, {}) | new)

    page.controls.inbox(HANDED_IN, "Their completed tables, or a zip of them", take, many=True)
    if files := notes.get(HANDED_IN, {}):
        label = f"Remove the {len(files)} files" if len(files) > 1 else "Remove the file"
        st.button(label, type="tertiary", on_click=notes.set, args=(HANDED_IN, {}))
        rows = marks(page.scene, secret, students, list(files.values()))
        job = page.playback.remember(("marks", secret, *students, *files), lambda: Job(rows))
        follow(job, lambda: _show_marks(job))


def _show_marks(job: Job[Row]) -> None:
    finished, rows = job.finished, list(job.items)  # in this order, so that no row is missed
    if not finished:
        st.caption("Marking…")
    if rows:
        table = pd.DataFrame(rows)
        table["Note"] = table.pop("Note")
        errors = {
            str(name): st.column_config.NumberColumn(format="%.3g")
            for name in table.select_dtypes(float)
        }
        st.dataframe(table, hide_index=True, column_config=errors, placeholder="")
        st.caption("The RMSE over all entries: as handed in, and each algorithm's on that problem.")
        if finished:
            download_table("Download the marks", "marks.csv", lambda: table)
