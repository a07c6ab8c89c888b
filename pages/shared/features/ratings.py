"""The Ratings page's tabs, for once the run has ended."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from core.api.ratings import RatingsResult
from core.arrays import Floats
from core.display.charts import colour_of
from core.display.traces import GREY, bars, escaped, line
from core.experiments.analyses.ratings import (
    error_against_rank,
    error_by_activity,
    error_by_rating,
    item_positions,
)
from core.scenes.ratings import RatingsScene

from ..ui.downloads import download_table
from ..ui.figures import show_figure
from ..ui.jobs import Job, follow
from ..ui.solver_page import SolverPage

if TYPE_CHECKING:
    import pandas as pd

MOST_LABELS = 25


def _result(page: SolverPage[RatingsScene]) -> RatingsResult | None:
    run = page.finished_run()
    return page.scene.model(run) if run else None


def error_breakdown(page: SolverPage[RatingsScene]) -> None:
    scene = page.scene
    test = scene.parts[1]
    if not len(test):
        st.caption("No ratings are held out.")
    elif result := _result(page):
        run, colour = result.run, colour_of(result.solver)
        table: pd.DataFrame = page.playback.remember(
            ("predictions", run, run.iteration), lambda: result.table(test)
        )
        by_rating, by_activity, by_rank = st.columns(3)
        for column, title, errors in (
            (by_rating, "True rating", error_by_rating(table)),
            (by_activity, "The user's training ratings", error_by_activity(table, scene.training)),
        ):
            with column:
                trace = bars(
                    "", list(errors), list(errors.values()), colour, texttemplate="%{y:.2f}"
                )
                show_figure(title, [trace], {"title": title, "type": "category"}, "Held-out RMSE")
        with by_rank:
            job = page.playback.remember(
                ("ranks", run), lambda: Job(error_against_rank(scene, run.solver))
            )
            follow(
                job,
                lambda: _against_rank(
                    job.items, colour, page.playback.stage.preview.levels["Biases"]
                ),
            )
        download_table("Download the held-out predictions", "predictions.csv", lambda: table)


def _against_rank(points: list[tuple[int, float]], colour: str, baseline: float) -> None:
    ranks, errors = [rank for rank, _ in points], [error for _, error in points]
    traces = [
        line("Refitted", ranks, errors, colour),
        line("Biases only", ranks, [baseline] * len(ranks), GREY, "dash", mode="lines"),
    ]
    show_figure(
        "against rank", traces, "Rank", "Held-out RMSE", legend={"orientation": "h", "y": 1.12}
    )


def item_map(page: SolverPage[RatingsScene]) -> None:
    if not (result := _result(page)):
        return
    items = page.playback.remember(
        ("map", result.run, result.run.iteration), lambda: item_positions(result)
    )
    titles = escaped(items["title"])
    trace = {
        "x": items["x"],
        "y": items["y"],
        "mode": "markers+text",
        "text": _where_there_is_room(titles, items[["x", "y"]].to_numpy()),
        "textposition": "top center",
        "textfont": {"shadow": "auto"},
        "cliponaxis": False,
        "hovertext": titles,
        "hoverinfo": "text",
        "marker": {
            "size": 4 + 14 * np.sqrt(items["count"] / items["count"].max()),
            "color": items["mean"],
            "colorscale": "Viridis",
            "colorbar": {"title": {"text": "Predicted mean"}},
        },
    }
    margin = 0.12 * np.ptp(items["x"]) + 1e-9  # for the outermost labels
    x = {
        "title": "First taste factor",
        "range": [items["x"].min() - margin, items["x"].max() + margin],
    }
    show_figure("item map", [trace], x, "Second taste factor", height=520)
    st.caption("The most rated items. Neighbours are liked and disliked by the same people.")


def _where_there_is_room(titles: list[str], points: Floats) -> list[str]:
    """The first titles that do not overlap an earlier one, and nothing for the rest."""
    if len(titles) <= MOST_LABELS:
        return titles
    points = points / (np.ptp(points, axis=0) * [0.25, 0.05] + 1e-12)  # in sizes of a label
    shown: list[int] = []
    for place, point in enumerate(points):
        if len(shown) < MOST_LABELS and not (np.abs(points[shown] - point) < 1).all(axis=1).any():
            shown.append(place)
    return [title if place in shown else "" for place, title in enumerate(titles)]
