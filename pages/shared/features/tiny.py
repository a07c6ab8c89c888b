"""One SVP step on a grid of numbers: the gradient step and the projection, apart."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.arrays import Floats
from core.display.traces import Trace
from core.errors import InputError
from core.scenes.matrices.tiny import TinyScene, numerical_rank, parse_grid, write_grid
from core.solvers.svp import SVP

from ..state.settings import Settings
from ..ui.figures import show_figure
from ..ui.messages import complain
from ..ui.solver_page import SolverPage

MOST_ITERATIONS = 60
PANEL = 330  # pixels; on a narrow screen the panels stack
NO_EDITS: dict[str, Any] = {"edited_rows": {}, "added_rows": [], "deleted_rows": []}


def show_tiny(page: SolverPage[TinyScene]) -> None:
    with st.sidebar:
        page.controls.show("rank", "svp.step")
    page.introduce("Step through SVP, and watch each half of a step.")
    scene = page.scene
    with st.container(key="tiny", horizontal=True, gap="large"):
        grid, controls = st.container(width=PANEL + 60), st.container(width=PANEL + 60)
    try:
        with grid:
            _edit(page)
        with controls:
            wanted = page.notes.slide("Iteration", 1, MOST_ITERATIONS, 1)
            st.latex(SVP.formula)
        step = scene.half_steps(wanted)
    except InputError as error:
        complain(error)
        return
    controls.markdown(f"The step η is {step.eta:.3g}. {step.ending}")
    stages = {
        "1. The iterate X": step.before,
        "2. Gradient step: only known cells move": step.moved,
        f"3. Projection to rank {scene.rank}: all cells move": step.projected,
    }
    with st.container(horizontal=True):
        for title, values in stages.items():
            with st.container(width=PANEL):
                _show(title, values, scene.grid)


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


def _show(title: str, values: Floats, known: Floats) -> None:
    cells: Trace = {
        "type": "heatmap",
        "z": values,
        "texttemplate": "%{z:.3~g}",
        "textfont": {"size": 17},
    }
    cells |= {"zmin": min(0, np.nanmin(known)), "zmax": 1.5 * np.nanmax(np.abs(known))}
    cells |= {
        "colorscale": [[0, "#f7fbff"], [1, "#4292c6"]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    outline = {"type": "rect", "line": {"color": "#D55E00", "width": 3}}
    blanks = [
        outline | {"x0": j - 0.5, "x1": j + 0.5, "y0": i - 0.5, "y1": i + 0.5}
        for i, j in np.argwhere(np.isnan(known))
    ]
    rank = numerical_rank(values)
    bare = {"showticklabels": False, "showgrid": False, "ticks": ""}
    show_figure(
        f"tiny {title[0]}",
        [cells],
        bare | {"title": f"Rank {rank}. The blanks are outlined."},
        bare | {"title": "", "autorange": "reversed"},
        height=330,
        title={"text": title, "font": {"size": 15}},
        shapes=blanks,
        margin={"l": 4, "r": 4, "t": 34, "b": 30},
    )
