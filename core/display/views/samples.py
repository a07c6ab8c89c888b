"""Where a matrix is sampled, and which of its rows and columns most need to be."""

import numpy as np

from ...linalg.incoherence import leverage_scores
from ...scenes.matrices import MatrixScene, PlantedScene
from ..charts import COLOURS
from ..traces import GREY, Chart, bars
from .parts import BELOW, Part, Runs, chart, column, note, row, titled

CELLS = 200
SIDES = {"Rows": COLOURS[0], "Columns": COLOURS[1]}


def samples(scene: MatrixScene, runs: Runs) -> Part:
    first, truth = next(iter(runs.values())), isinstance(scene, PlantedScene) and scene.truth
    svd = (truth or first.estimate).svd()
    traces = [
        {"name": name, "y": leverage_scores(basis), "mode": "markers"}
        | {"marker": {"color": colour, "size": 4}}
        for (name, colour), basis in zip(SIDES.items(), (svd.u, svd.v), strict=True)
    ]
    layout = titled(f"Leverage scores of the {'truth' if truth else 'estimate'}", legend=BELOW)
    return column(
        row(
            chart(_pattern(scene)),
            chart(_degrees(scene, first.solver.rank or first.estimate.rank)),
            chart(Chart(traces, "Row or column", "(m/k) ‖row of U‖²", layout=layout)),
        ),
        note(
            "A row or column needs at least as many samples as the rank. Its **leverage** says how "
            "much of the matrix rests on it: 1 is an even share, and one far above needs more."
        ),
    )


def _pattern(scene: MatrixScene) -> Chart:
    edges = [np.linspace(0, side, min(side, CELLS) + 1) for side in scene.problem.shape]
    counts = np.histogram2d(*scene.entries, edges)[0]
    trace = {"type": "heatmap", "z": counts, "y": edges[0], "x": edges[1], "showscale": False}
    trace["colorscale"] = [[0, "rgba(136,136,136,0.1)"], [1, COLOURS[0]]]
    y = {"title": "Row", "autorange": "reversed"}
    return Chart([trace], "Column", y, layout=titled("Where the samples are"))


def _degrees(scene: MatrixScene, rank: int) -> Chart:
    degrees = scene.problem.operator.degrees
    traces = [
        bars(name, *np.unique(counts, return_counts=True), colour)
        for (name, colour), counts in zip(SIDES.items(), degrees, strict=True)
    ]
    limit = {"type": "line", "x0": rank, "x1": rank, "yref": "paper", "y0": 0, "y1": 1}
    limit |= {"line": {"color": GREY, "dash": "dash"}, "label": {"text": "rank"}}
    layout = titled("Samples in each row and column", shapes=[limit], legend=BELOW)
    return Chart(traces, "Samples in it", "Count", layout=layout)
