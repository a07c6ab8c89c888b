"""One SVP step on a grid of numbers: the gradient step and the projection, apart."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.course.mathematics import ACCOUNTS
from core.display.views import offered
from core.display.views.svp_step import describe, halves
from core.errors import InputError
from core.scenes.matrices.tiny import TinyScene, parse_grid, write_grid
from core.solvers.svp import SVP

from ..state.settings import Settings
from ..ui.messages import complain
from ..ui.solver_page import SolverPage
from ..ui.view import show_part, show_view

MOST_ITERATIONS = 60
PANEL = 390  # pixels; on a narrow screen the panels stack
NO_EDITS: dict[str, Any] = {"edited_rows": {}, "added_rows": [], "deleted_rows": []}


def show_tiny(page: SolverPage[TinyScene]) -> None:
    with st.sidebar:
        page.controls.show("rank", "svp.step")
    page.introduce("Step through SVP, and watch each half of a step.")
    scene = page.scene
    with st.container(key="tiny", horizontal=True, gap="large"):
        grid, controls = st.container(width=PANEL), st.container(width=PANEL)
    try:
        with grid:
            _edit(page)
        with controls:
            wanted = page.notes.slide("Iteration", 1, MOST_ITERATIONS, 1)
            st.latex(ACCOUNTS[SVP.name].update[0])
        step = scene.half_steps(wanted)
    except InputError as error:
        complain(error)
    else:
        controls.markdown(describe(step))
        show_part("halves", halves(scene, step))
    tabs = offered(scene)
    if opened := page.pick_tab(list(tabs)):
        show_view(tabs[opened], scene)


def _edit(page: SolverPage[TinyScene]) -> None:
    table = pd.DataFrame(page.scene.grid).rename(columns=lambda place: str(place + 1))
    take = partial(_take_edits, page.settings, table)
    st.data_editor(
        table,
        hide_index=True,
        key=page.desk.views.key("grid", NO_EDITS, take, page.scene.text),
        placeholder="?",
        column_config={str(name): st.column_config.NumberColumn(width=44) for name in table},
        num_rows="add",  # or a click on a heading would sort the rows
    )
    st.caption("Double-click a number to change it, or delete it to make a blank.")


def _take_edits(settings: Settings, table: pd.DataFrame, edits: dict[str, Any]) -> None:
    rows = [*table.to_dict("records"), *edits["added_rows"]]
    for place, cells in edits["edited_rows"].items():
        rows[int(place)] |= cells
    text = write_grid(pd.DataFrame(rows, columns=table.columns).to_numpy(float))
    try:
        parse_grid(text)
    except InputError as error:
        settings.complaints = [f"{error} It is as it was."]
    else:
        settings.choose("grid", text)
