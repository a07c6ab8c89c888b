"""The items, placed by the tastes that a ratings model has found."""

import numpy as np

from ...api.ratings import RatingsResult
from ...arrays import Floats
from ...experiments.analyses.ratings import item_positions
from ...scenes.ratings import RatingsScene
from ..traces import Chart, escaped
from .parts import Part, Runs, chart, column, for_each_run, note

MOST_LABELS = 25


def item_map(scene: RatingsScene, runs: Runs) -> Part:
    return column(
        for_each_run(runs, lambda run: _map(scene.model(run))),
        note("The most rated items. Neighbours are liked and disliked by the same people."),
    )


def _map(result: RatingsResult) -> Part:
    items = item_positions(result)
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
            "colorbar": {"title": {"text": "Predicted mean", "side": "right"}, "thickness": 12},
        },
    }
    margin = 0.12 * np.ptp(items["x"]) + 1e-9  # for the outermost labels
    x = {
        "title": "First taste factor",
        "range": [items["x"].min() - margin, items["x"].max() + margin],
    }
    return chart(Chart([trace], x, "Second taste factor", 520))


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
