"""The Ratings page's tabs, for once the run has ended."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from core.api.ratings import RatingsResult
from core.arrays import Floats
from core.experiments.analyses.ratings import (
    error_against_rank,
    error_by_activity,
    error_by_rating,
    item_positions,
)
from core.ratings.training import lookup
from core.scenes import RatingsScene

from .charts import colour_of
from .figures import GREY, as_text, bars, line, show_figure
from .jobs import Job, follow
from .lab import finished_run
from .playback import Playback
from .takeaway import download_table

if TYPE_CHECKING:
    import pandas as pd

MOST_CHOICES, MOST_LABELS = 2000, 25
NUMBERS = {
    name: st.column_config.NumberColumn(label, format="%.2f")
    for name, label in (("prediction", "prediction"), ("low", "90% from"), ("high", "90% to"))
}


def _result(scene: RatingsScene, playback: Playback) -> RatingsResult | None:
    run = finished_run(playback)
    return RatingsResult(run, scene.training) if run else None


def recommendations(scene: RatingsScene, playback: Playback) -> None:
    if not (result := _result(scene, playback)):
        return
    # Held-out ratings are of items that the user has seen, too.
    ratings, everything = scene.training.ratings, scene.ratings
    asking, answer = st.columns([2, 3], gap="large")
    with asking:
        if st.radio("For", ["A user in the data", "Me"], horizontal=True) == "Me":
            user: object = _my_ratings(scene)
        else:
            counts = np.bincount(everything.rows, minlength=everything.shape[0])
            has_more = np.where(counts < everything.shape[1], counts, 0)  # to be recommended
            busiest = np.argsort(-has_more, kind="stable")[:MOST_CHOICES]
            user = st.selectbox(
                "User: pick one, or type any id", everything.users[busiest], accept_new_options=True
            )
            if user not in ratings.users:
                st.caption("This user has no training ratings, so these go by the biases alone.")
    with answer:
        row = lookup(user, everything.users)[0] if isinstance(user, str) else -1
        table = result.recommend(
            user, without=everything.items[everything.cols[everything.rows == row]]
        )
        if table.empty:
            st.markdown("Every item has been rated already, so nothing is left to recommend.")
            return
        st.dataframe(table, hide_index=True, column_config=NUMBERS)
        download_table("Download these", "recommendations.csv", lambda: table)


def _my_ratings(scene: RatingsScene) -> dict[str, float]:
    ratings, (low, high) = scene.training.ratings, scene.training.span
    popular = ratings.items[
        np.argsort(-scene.problem.operator.degrees[1], kind="stable")[:MOST_CHOICES]
    ]
    mine: dict[str, float] = {}
    for label, rating in (
        ("I love", high),
        ("I find middling", (low + high) / 2),
        ("I dislike", low),
    ):
        picked = st.multiselect(
            f"{label} ({rating:g})",
            popular,
            format_func=lambda item: ratings.titles.get(item, item),
        )
        mine |= dict.fromkeys(picked, rating)
    return mine


def error_breakdown(scene: RatingsScene, playback: Playback) -> None:
    test = scene.parts[1]
    if not len(test):
        st.caption("No ratings are held out.")
    elif result := _result(scene, playback):
        run, colour = result.run, colour_of(result.solver)
        table: pd.DataFrame = scene.remember(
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
            job = scene.remember(("ranks", run), lambda: Job(error_against_rank(scene, run.solver)))
            follow(job, lambda: _against_rank(job.items, colour, playback.stage.levels["Biases"]))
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


def item_map(scene: RatingsScene, playback: Playback) -> None:
    if not (result := _result(scene, playback)):
        return
    items = scene.remember(
        ("map", result.run, result.run.iteration), lambda: item_positions(result)
    )
    titles = as_text(items["title"])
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
