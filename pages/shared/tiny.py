"""One SVP step on a grid of numbers: the gradient step and the projection, apart."""

import numpy as np
import streamlit as st

from core.arrays import Floats
from core.errors import InputError
from core.scenes import MatrixScene

from .figures import Trace, show_figure
from .lab import Lab, introduce
from .page import complain

MOST_ITERATIONS = 60
PANEL = 330  # pixels; on a narrow screen the panels stack


def show_tiny(lab: Lab[MatrixScene]) -> None:
    with st.sidebar:
        lab.controls.show("rank", "svp.step")
    introduce(lab.settings, "Step through SVP, and watch each half of a step.")
    scene = lab.scene
    with st.container(key="tiny", horizontal=True, gap="large"):
        grid, controls = st.container(width=PANEL + 60), st.container(width=PANEL + 60)
    try:
        with grid:
            _edit(lab)
        with controls:
            wanted = st.slider(
                "Iteration", 1, MOST_ITERATIONS, key="tiny iteration", persist_state="session"
            )
            st.latex(scene.solvers["SVP"].formula)
        (run,) = scene.runs(scored=False).values()
    except InputError as error:
        complain(error)
        return
    before = after = run.estimate.to_array()
    while run.iteration < wanted and run.advance():
        before, after = after, run.estimate.to_array()
    known = scene.table.to_numpy()
    eta = np.asarray(run.step.details.get("step", 0.0))
    moved = before + eta * np.nan_to_num(known - before)
    controls.markdown(f"The step η is {eta:.3g}. {run.message * (run.iteration < wanted)}")
    stages = {
        "1. The iterate X": before,
        "2. Gradient step: only known cells move": moved,
        f"3. Projection to rank {run.solver.rank}: all cells move": after,
    }
    with st.container(horizontal=True):
        for title, values in stages.items():
            with st.container(width=PANEL):
                _show(title, values, known)


def _edit(lab: Lab[MatrixScene]) -> None:
    table = lab.scene.table.rename(columns=lambda place: str(place + 1))
    edited = st.data_editor(
        table,
        hide_index=True,
        key=f"grid {lab.scene.grid}",
        placeholder="?",
        column_config={str(name): st.column_config.NumberColumn(width=44) for name in table},
        num_rows="add",  # or a click on a heading would sort the rows
    )
    st.caption("Double-click a number to change it, or delete it to make a blank.")
    if not edited.equals(table):
        rows = [" ".join(f"{value:.15g}" for value in row) for row in edited.to_numpy(float)]
        if (grid := ";".join(rows).replace("nan", "?")) != lab.scene.grid:
            lab.settings.chosen["grid"] = grid
            st.rerun()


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
    rank = np.linalg.matrix_rank(values, 1e-9 * np.abs(values).max())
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
