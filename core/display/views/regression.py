"""What rank a regression needs, and what its factors are made of."""

import numpy as np

from ...api.regression import RegressionResult
from ...experiments.analyses.regression import errors_against_rank
from ...running.run import Run
from ...scenes.regression import RegressionScene
from ...solvers import LABELS
from ..charts import colour_of
from ..traces import Chart, escaped, line, signed_map
from .parts import BELOW, Part, Runs, chart, column, for_each_run, note, row

MOST_SHOWN = 150  # predictors, or responses


def error_by_rank(scene: RegressionScene) -> Part:
    if not scene.study.hidden.any():
        return note("No rows are held out.")
    traces = [
        line(LABELS[name], range(len(errors)), errors, colour_of(name))
        | ({} if np.ptp(errors) else {"mode": "lines"})
        for name, errors in errors_against_rank(scene).items()
    ]
    y = f"Held-out RMSE, {scene.unit}".rstrip(", ")
    return column(
        chart(Chart(traces, "Rank", y, 340, {"legend": BELOW})),
        note("Each ridge is cross-validated on the training rows alone."),
    )


def loadings(scene: RegressionScene, runs: Runs) -> Part:
    return for_each_run(runs, lambda run: loadings_of(scene, run))


def loadings_of(scene: RegressionScene, run: Run) -> Part:
    if not run.estimate.rank:
        return note(
            "The fitted rank is 0: the predictors explain nothing, so there are no factors."
        )
    maps, tables = [], RegressionResult(run, scene.study).loadings()
    for table, noun in zip(tables, ("Predictor", "Response"), strict=True):
        shown = table.iloc[:MOST_SHOWN]
        trace = signed_map(shown.to_numpy(), list(shown.columns), escaped(shown.index))
        y = {"title": noun, "type": "category", "autorange": "reversed"}
        maps.append(chart(Chart([trace], "", y, 460)))
    return column(
        row(*maps),
        note("The predictors' loadings make each factor; the responses' say what it drives."),
    )
