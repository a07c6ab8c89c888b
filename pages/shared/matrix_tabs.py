"""The Matrices page's tabs."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from core.arrays import Flags
from core.linalg.incoherence import leverage_scores
from core.problems.entries import Entries
from core.scenes import MatrixScene
from core.scenes.matrices import numbered_from_one

from .charts import COLOURS
from .figures import GREY, bars, show_figure
from .lab import finished_run
from .page import say
from .playback import Playback
from .takeaway import download_table

if TYPE_CHECKING:
    import pandas as pd

PREVIEW = np.s_[:200, :60]
CELLS = 200


def completed_table(scene: MatrixScene, playback: Playback) -> None:
    if not (run := finished_run(playback)):
        return
    if not scene.is_planted:
        st.caption("Filled cells are shaded. Those that the data cannot determine stay blank.")
        for sentence in scene.gaps(run.estimate.rank).sentences:
            say(sentence)
        table = scene.remember(("completed", run, run.iteration), lambda: scene.completed(run))
        _preview(table, scene.table.isna().to_numpy())
    labelled = not scene.is_planted and scene.table.index.dtype.kind != "i"
    download_table(
        "Download the completed table", "completed.csv", lambda: scene.completed(run), labelled
    )


def _preview(table: "pd.DataFrame", was_blank: Flags) -> None:
    shown = numbered_from_one(table.iloc[PREVIEW]).rename(columns=str, index=str)
    shown = shown.reset_index(names=" ")  # a style needs unique labels, which a file may not have
    shades = np.where(was_blank[PREVIEW], "background-color: #e69f0055", "")
    style = shown.style.apply(lambda _: np.insert(shades, 0, "", axis=1), axis=None)
    st.dataframe(style.format("{:.10g}", shown.columns[1:], na_rep=""), hide_index=True)


def sampling_pattern(scene: MatrixScene, playback: Playback) -> None:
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
        rank = playback.lanes[0].solver.rank or playback.lanes[0].estimate.rank
        limit = {"type": "line", "x0": rank, "x1": rank, "yref": "paper", "y0": 0, "y1": 1}
        limit |= {"line": {"color": GREY, "dash": "dash"}, "label": {"text": "rank"}}
        title = {"text": "Degrees"}
        show_figure(
            "degrees", traces, "Samples in it", "Count", title=title, shapes=[limit], legend=legend
        )
    with leverage:
        svd = (scene.truth if scene.is_planted else playback.lanes[0].estimate).svd()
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
        title = {"text": f"Leverage scores of the {'truth' if scene.is_planted else 'estimate'}"}
        show_figure(
            "leverage", traces, "Row or column", "(m/k) ‖row of U‖²", title=title, legend=legend
        )
