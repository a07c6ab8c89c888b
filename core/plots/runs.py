"""Figures of a fit, and of a race."""

from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..api.matrices import Result
from ..api.regression import RegressionResult
from ..api.result import Outcome
from ..arrays import Floats
from ..display.looks import looks_of
from ..estimates.protocol import Estimate
from ..problems.entries import Entries
from ..running.run import Run
from ..scenes.preview import scattered
from .canvas import DASHES, SMALL, WIDTH, Canvas, literal, name_axes

ERRORS = {  # the most telling first
    "truth_rmse": "RMSE, all entries",
    "held_out_rmse": "RMSE, held out",
    "observed_rmse": "RMSE, observed",
}
SIDE = 200  # of the corner that is shown of a larger matrix
MOST_NAMES = 20


def plot_result(result: Outcome) -> Canvas:
    """What was found, beside how the error fell."""
    run, canvas = result.run, Canvas(height=2.5)
    if isinstance(result, Result) and isinstance(run.problem.operator, Entries):
        samples, estimate, curve = canvas.panels(1, 3)
        _completion(samples, estimate, result)
    else:
        found, curve = canvas.panels(1, 2)
        if isinstance(result, RegressionResult):
            _coefficients(found, result)
        else:
            _spectrum(found, run.estimate)
    _errors(curve, {run.solver.label: run}, "iteration")
    name_axes(curve, run.solver.label, "Iteration", curve.get_ylabel())
    return canvas


def plot_race(runs: Mapping[str, Run]) -> Canvas:
    canvas = Canvas(height=2.9)
    by_step, by_time = canvas.panels(1, 2, sharey=True)
    _errors(by_step, runs, "iteration")
    _errors(by_time, runs, "seconds")
    name_axes(by_step, x="Iteration", y=by_step.get_ylabel())
    name_axes(by_time, x="The solver's own time, seconds")
    by_step.set_xscale("log")
    by_time.set_xscale("log")
    canvas.legend(
        by_step.lines, map(literal, runs), loc="outside right center", fontsize=SMALL, frameon=False
    )
    return canvas


def plot_spectrum(estimate: Estimate) -> Canvas:
    canvas = Canvas(WIDTH / 2, 2.5)
    _spectrum(canvas.panels(1, 1)[0], estimate)
    return canvas


def _errors(axes: Axes, runs: Mapping[str, Run], along: str) -> None:
    histories = [run.records.after(0) for run in runs.values()]
    firsts = [history[0] for history in histories if history]
    key = next(key for key in ERRORS if all(key in first for first in firsts))
    looks = looks_of(run.solver for run in runs.values())
    for history, look in zip(histories, looks, strict=True):
        xs, ys = (np.array([record[name] for record in history]) for name in (along, key))
        marker = "o" if len(history) == 1 else ""
        axes.plot(xs, ys, color=look.colour, ls=DASHES[look.dash], lw=1.4, marker=marker)
    low, high = axes.dataLim.intervaly
    if high > 20 * low > 0:
        axes.set_yscale("log")
    if along == "iteration":
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set_ylabel(ERRORS[key])


def _completion(samples: Axes, estimate: Axes, result: Result) -> None:
    problem = result.run.problem
    assert isinstance(problem.operator, Entries)
    rows, cols = (np.arange(min(side, SIDE), dtype=np.int32) for side in problem.shape)
    pattern = problem.operator.pattern
    given = scattered(rows, cols, pattern.rows, pattern.cols, problem.measurements)
    found = result.run.estimate.predict(rows.repeat(len(cols)), np.tile(cols, len(rows)))
    found, scale = found.reshape(given.shape), "Value"
    if result.labels:  # a table's columns are in units of their own
        centres, units = found.mean(axis=0), np.where(np.ptp(found, 0) > 0, found.std(axis=0), 1)
        given, found = (given - centres) / units, (found - centres) / units
        scale = "Standard deviations"
    low, high = np.percentile(found, [1, 99])
    part = "" if given.shape == problem.shape else ", a corner"
    for axes, values in (samples, given), (estimate, found):
        _map(axes, values, "viridis", low, high, scale if axes is estimate else "")
    name_axes(samples, f"Samples{part}", "Column", "Row")
    name_axes(estimate, f"Estimate, rank {result.rank}", "Column")


def _coefficients(axes: Axes, result: RegressionResult) -> None:
    reach, data = float(np.abs(result.coef).max()) or 1.0, result.study.data
    _map(axes, result.coef, "RdBu_r", -reach, reach, "Coefficient")
    name_axes(axes, f"Rank {result.rank}", "Response", "Predictor")
    for axis, names in (axes.xaxis, data.responses), (axes.yaxis, data.predictors):
        if len(names) <= MOST_NAMES:
            axis.set_ticks(range(len(names)), [literal(name)[:16] for name in names], fontsize=6)
    axes.tick_params("x", rotation=90)


def _map(axes: Axes, values: Floats, colours: str, low: float, high: float, scale: str) -> None:
    shades = colormaps[colours].with_extremes(bad="white")
    image = axes.imshow(values, shades, vmin=low, vmax=high, aspect="auto", interpolation="nearest")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(5, integer=True))
    if scale:
        bar = axes.figure.colorbar(image, ax=axes)
        bar.set_label(scale, fontsize=SMALL)
        bar.ax.tick_params(labelsize=SMALL)


def _spectrum(axes: Axes, estimate: Estimate) -> None:
    values = estimate.svd().values
    axes.bar(np.arange(1, len(values) + 1), values, color="0.45")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    name_axes(axes, f"Estimate, rank {estimate.rank}", "Component", "Singular value")
