"""The Ratings page's tabs, for once the run has ended."""

from typing import TYPE_CHECKING

import streamlit as st

from core.api.ratings import RatingsResult
from core.display.charts import colour_of
from core.display.traces import GREY, bars, line
from core.experiments.analyses.ratings import (
    error_against_rank,
    error_by_activity,
    error_by_rating,
)
from core.scenes.ratings import RatingsScene

from ..ui.downloads import download_table
from ..ui.figures import show_figure
from ..ui.jobs import Job, follow
from ..ui.solver_page import SolverPage

if TYPE_CHECKING:
    import pandas as pd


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
        st.caption(
            "The error on hidden ratings: by the rating given, by how much is known of the user, "
            "and by the rank of the model. Lower is better."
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
