"""The Tables page's tabs."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from core.display.charts import COLOURS
from core.display.traces import GREY, bars, escaped
from core.running.run import Run, Status
from core.scenes.table_filling import TableScene
from core.solvers.mixture.solver import Mixture
from core.tables.filled import FilledTable

from ..ui.downloads import download, download_table
from ..ui.figures import show_figure
from ..ui.filled_grid import show_filled_grid
from ..ui.messages import say
from ..ui.solver_page import SolverPage, mathematics

if TYPE_CHECKING:
    import pandas as pd

FILLED = "The filled table"
LEVELS = 0.9, 0.5, 0.8, 0.95, 0.99
MOST_BARS, MOST_LISTED = 60, 1000
Page = SolverPage[TableScene]


def filled_table(page: Page) -> None:
    if not (run := page.finished_run()):
        return
    scene, table = page.scene, _report(page, run)
    doubts = [f"It is unsure: {doubt}." for doubt in run.step.doubts]
    if run.status is not Status.CONVERGED:
        doubts.append(run.message)
    say(" ".join([*table.sentences(), *doubts]), "warning" if doubts else "info")
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download the filled table", "filled.csv", lambda: scene.filled_file(table.values))
        level = page.notes.one_of(
            "Ranges",
            LEVELS,
            format_func="{:.0%} ranges".format,
            label_visibility="collapsed",
            width=150,
        )
        download_table("Each fill and its range", "fills.csv", lambda: table.fills(level))
        ranges = page.playback.remember(
            ("ranges", run, level), lambda: table.interval(level) if table.has_intervals else None
        )
    cells = page.playback.remember(("cells", run), lambda: scene.filled_cells(table.values))
    show_filled_grid(page, scene, cells, table.values, ranges, table.is_suspect)
    if scene.source == "example" and ranges and table.is_fill.any():
        inside = ((ranges[0] <= scene.truth) & (scene.truth <= ranges[1]))[table.is_fill]
        st.caption(
            f"The example's blanks have true values: {inside.mean():.0%} are in their range."
        )


def column_errors(page: Page) -> None:
    if not (run := page.finished_run()):
        return
    errors = _report(page, run).column_errors()
    shares = (errors.error / errors.error_of_mean.replace(0, np.nan))[:MOST_BARS]
    st.caption(
        "Known cells were hidden and guessed. The error is the root mean square miss, in the "
        "column's own units. Near 100%, the rest of the row says little about that column."
    )
    left, right = st.columns(2)
    with left:
        _show_list(errors.reset_index())
        download_table("Download these errors", "column-errors.csv", lambda: errors, index=True)
    with right:
        rival = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 1, "y1": 1}
        rival |= {"line": {"color": GREY, "dash": "dash"}, "label": {"text": "the column's mean"}}
        show_figure(
            "column errors",
            [bars("Error", escaped(shares.index), shares.to_numpy(), COLOURS[0])],
            {"title": "Column", "type": "category"},
            {"title": "Error, against the mean's", "tickformat": ".0%", "rangemode": "tozero"},
            shapes=[rival],
        )


def outliers(page: Page) -> None:
    if not (run := page.finished_run()):
        return
    found = _report(page, run).outliers()
    if found.empty:
        st.caption("No known cell lies far from what the rest of the table says it should be.")
        return
    st.caption(
        "These cells lie far outside the 90% range, from low to high, that the rest of the table "
        "gives them. They are kept as they are. To have one filled, blank it in your file."
    )
    _show_list(found)
    download_table("Download this list", "outliers.csv", lambda: found)


def the_models(page: Page) -> None:
    mathematics(page, Mixture)


def _report(page: Page, run: Run) -> FilledTable:
    return page.playback.remember(("report", run), lambda: page.scene.report(run))


def _show_list(table: "pd.DataFrame") -> None:
    shown = table.head(MOST_LISTED).rename(columns=lambda name: name.replace("_", " "))
    errors = {
        name: st.column_config.NumberColumn(format="%.4g")
        for name in map(str, shown)
        if "error" in name
    }
    st.dataframe(shown, hide_index=True, column_config=errors)
