"""The Matrices page, for a planted matrix and for the user's own table."""

from typing import TypeVar

import streamlit as st

from core.display.views.samples import samples
from core.scenes.matrices import MatrixScene, OwnTableScene, PlantedScene
from core.solvers.mixture.estimate import samples_needed

from ..ui.downloads import download, download_table
from ..ui.filled_grid import show_filled_grid
from ..ui.import_view import import_view
from ..ui.messages import say
from ..ui.solver_page import SolverPage
from ..ui.view import show_part
from .homework import homework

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
    show_part("samples", samples(page.scene, page.playback.runs))
