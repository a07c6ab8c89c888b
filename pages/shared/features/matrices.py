"""The Matrices page, for a planted matrix and for the user's own table."""

from typing import TypeVar

import numpy as np
import streamlit as st

from core.display.charts import COLOURS
from core.display.traces import GREY, bars
from core.linalg.incoherence import leverage_scores
from core.problems.entries import Entries
from core.scenes.matrices import MatrixScene, OwnTableScene, PlantedScene
from core.solvers.mixture.estimate import samples_needed

from ..ui.downloads import download, download_table
from ..ui.figures import show_figure
from ..ui.filled_grid import show_filled_grid
from ..ui.import_view import import_view
from ..ui.messages import say
from ..ui.solver_page import SolverPage
from .homework import homework

CELLS = 200
COMPLETED, PATTERN = "The completed table", "Samples and leverage"
DOWNLOAD = "Download the completed table"
Matrix = TypeVar("Matrix", bound=MatrixScene)


def show_planted(page: SolverPage[PlantedScene]) -> None:
    with st.sidebar:
        page.controls.show(
            "solver", "rivals", "matrix.rank", "matrix.spikiness", "sampling.density"
        )
        page.controls.fold("Size, sampling and noise", "matrix.*", "sampling*", "noise*")
    page.play(
        "Every algorithm gets the same samples. Compare by iteration, then by seconds: a costly "
        "step can still win."
    )
    page.tabs({COMPLETED: _completed_matrix, PATTERN: _sampling_pattern, "Homework": homework})


def show_own_table(page: SolverPage[OwnTableScene]) -> None:
    with st.sidebar:
        page.controls.upload("table", "A table of numbers, with blanks", tab=COMPLETED)
        page.controls.show("solver", "rivals", "held_out", "find_rank", "rank")
    import_view(page)
    page.play(
        "The blanks are filled from a matrix of low rank. Hold some entries out to see how well."
    )
    page.tabs({COMPLETED: _completed_table, PATTERN: _sampling_pattern})


def _completed_matrix(page: SolverPage[PlantedScene]) -> None:
    if run := page.finished_run():
        download_table(DOWNLOAD, "completed.csv", lambda: page.scene.completed(run))


def _completed_table(page: SolverPage[OwnTableScene]) -> None:
    if not (run := page.finished_run()):
        return
    scene = page.scene
    for sentence in scene.gaps(samples_needed(run.estimate)).sentences:
        say(sentence)
    values = page.playback.remember(("completed", run), lambda: scene.filled_values(run))
    cells = page.playback.remember(("cells", run), lambda: scene.filled_cells(values))
    show_filled_grid(page, scene, cells, values)
    download(DOWNLOAD, "completed.csv", lambda: scene.filled_file(values))
    st.caption("Cells that the data cannot determine stay blank. Tables gives each fill a range.")


def _sampling_pattern(page: SolverPage[Matrix]) -> None:
    scene, first = page.scene, next(iter(page.playback.runs.values()))
    truth = scene.truth if isinstance(scene, PlantedScene) else None
    entries, (m, n) = scene.problem.operator, scene.problem.shape
    assert isinstance(entries, Entries)
    pattern, degrees, leverage = st.columns(3)
    with pattern:
        edges = [np.linspace(0, side, min(side, CELLS) + 1) for side in (m, n)]
        counts = np.histogram2d(*scene.entries, edges)[0]
        trace = {"type": "heatmap", "z": counts, "y": edges[0], "x": edges[1], "showscale": False}
        trace["colorscale"] = [[0, "rgba(136,136,136,0.1)"], [1, COLOURS[0]]]
        y = {"title": "Row", "autorange": "reversed"}
        show_figure("pattern", [trace], "Column", y, title={"text": "Where the samples are"})
    legend = {"orientation": "h", "y": -0.25}
    with degrees:
        traces = [
            bars(name, *np.unique(counts, return_counts=True), colour)
            for name, counts, colour in zip(
                ("Rows", "Columns"), entries.degrees, COLOURS, strict=False
            )
        ]
        rank = first.solver.rank or first.estimate.rank
        limit = {"type": "line", "x0": rank, "x1": rank, "yref": "paper", "y0": 0, "y1": 1}
        limit |= {"line": {"color": GREY, "dash": "dash"}, "label": {"text": "rank"}}
        title = {"text": "Degrees"}
        show_figure(
            "degrees", traces, "Samples in it", "Count", title=title, shapes=[limit], legend=legend
        )
    with leverage:
        svd = (truth or first.estimate).svd()
        traces = [
            {
                "name": name,
                "y": leverage_scores(basis),
                "mode": "markers",
                "marker": {"color": colour, "size": 4},
            }
            for name, basis, colour in zip(
                ("Rows", "Columns"), (svd.u, svd.v), COLOURS, strict=False
            )
        ]
        title = {"text": f"Leverage scores of the {'truth' if truth else 'estimate'}"}
        show_figure(
            "leverage", traces, "Row or column", "(m/k) ‖row of U‖²", title=title, legend=legend
        )
