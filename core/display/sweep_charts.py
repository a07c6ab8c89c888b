"""The Thresholds page's figures."""

from collections import Counter
from typing import Any

import numpy as np

from ..experiments.sweeps.boundary import (
    COVERAGE,
    INFORMATION,
    coverage_limit,
    fit_boundary,
    fit_constant,
    law,
)
from ..experiments.sweeps.plan import MEASURES, Cell, Plan
from ..experiments.sweeps.rows import edges
from ..experiments.sweeps.sweep import RECOVERED, UNFINISHED, Sweep
from ..experiments.sweeps.trial import Finding
from .charts import COLOURS
from .looks import RunLook, looks_of
from .traces import GREY, Chart, Trace, line

Findings = dict[Cell, Finding]
SUCCESS_SCALE = [[0, "#4b4b58"], [1, "#f6edb8"]]  # quiet, so that the algorithms' colours show
LEGEND = {"orientation": "h", "y": 1, "yanchor": "bottom"}


def phase_chart(sweep: Sweep, solver: str) -> Chart:
    plan = sweep.plan
    return Chart(phase_diagram(sweep, solver), x_axis(plan), y_axis(plan), 540, {"legend": LEGEND})


def summary_chart(sweep: Sweep, solver: str) -> Chart:
    plan = sweep.plan
    if plan.measure == "success":
        y = {"title": f"Threshold: {x_axis(plan)['title'].lower()}", "rangemode": "tozero"}
        traces = boundaries(sweep)
    elif plan.measure == "incoherence":
        y = {"title": "Largest √n max|U|", "rangemode": "tozero"}
        traces = incoherence_curves(sweep, solver)
    else:
        traces, y = error_curves(sweep, [solver]), {"title": "Relative error", "type": "log"}
    x = x_axis(plan) if plan.measure == "error" else y_axis(plan)
    return Chart(traces, x, y, 540, {"legend": LEGEND})


def own_data_chart(sweep: Sweep) -> Chart:
    plan = sweep.plan
    traces = error_curves(sweep, list(plan.scene.solvers))
    return Chart(traces, x_axis(plan), plan.axis.score_title, 400)


def tally(sweep: Sweep) -> str:
    """How the trials ended, and how to read the diagram."""
    verdicts = Counter(sweep.verdict(finding) for finding in sweep.findings.copy().values())
    counts = "".join(f", {count:,} {verdict}" for verdict, count in verdicts.items() if verdict)
    return f"{verdicts.total():,} trials{counts}. {_rule(sweep.plan)}"


def _rule(plan: Plan) -> str:
    if plan.measure != "success":
        return ""
    noise = "" if plan.scene.form.values["noise"] == "none" else " plus the noise level"
    early = " A trial stops once its outcome is clear." if plan.stops_early else ""
    return (
        f"Success is a relative error below {plan.success:g}{noise}, within "
        f"{plan.scene.limits.max_iter or 'the usual'} iterations.{early} A dot marks a cell that "
        "was tried, and a ring one where most trials ran out of iterations. The other cells are "
        "inferred, and bands are 90% intervals for the 50% boundary."
    )


def x_axis(plan: Plan) -> dict[str, Any]:
    ticks = [first * 10.0**power for power in range(-4, 2) for first in (1, 2, 3, 5)]
    ends = np.log10(edges(plan.xs, True)[[0, -1]])
    return {
        "title": plan.axis.title,
        "type": "log",
        "tickvals": ticks,
        "tickformat": ".3~g",
        "range": ends,
    }


def y_axis(plan: Plan) -> dict[str, Any]:
    axis = {"title": plan.y_label, "tickvals": plan.ys, "showgrid": False}
    return axis | ({"type": "log"} if _is_logarithmic(plan) else {})


def _is_logarithmic(plan: Plan) -> bool:
    return plan.form.values.get("spacing") == "log"


def _looks(plan: Plan) -> dict[str, RunLook]:
    return dict(zip(plan.scene.solvers, looks_of(plan.scene.solvers.values()), strict=True))


def _value(sweep: Sweep, found: Findings) -> float:
    if sweep.plan.measure == "success":
        return float(np.mean([sweep.verdict(each) == RECOVERED for each in found.values()]))
    values = [getattr(each, sweep.plan.measure) for each in found.values()]
    return float(np.median(values) if sweep.plan.measure == "error" else np.max(values))


def _describe(sweep: Sweep, found: Findings) -> str:
    verdicts = Counter(sweep.verdict(finding) for finding in found.values())
    error = np.median([finding.error for finding in found.values()])
    return "<br>".join(
        [*(f"{n} {verdict}" for verdict, n in verdicts.items() if verdict), f"error {error:.3g}"]
    )


def phase_diagram(sweep: Sweep, solver: str) -> list[Trace]:
    plan = sweep.plan
    measured, inferred = np.full((2, len(plan.ys), len(plan.xs)), np.nan)
    texts = np.full(measured.shape, "not tried", object)
    marks: list[tuple[float, float, bool]] = []  # tried cells; did most run out of iterations?
    for row, y in enumerate(plan.ys):
        columns = sweep.line(solver, row)
        for column, found in columns.items():
            measured[row, column], texts[row, column] = (
                _value(sweep, found),
                _describe(sweep, found),
            )
            unfinished = sum(sweep.verdict(each) == UNFINISHED for each in found.values())
            marks.append((plan.xs[column], y, 2 * unfinished > len(found)))
        if tried := sorted(columns):
            inferred[row] = np.interp(range(len(plan.xs)), tried, measured[row, tried])
    colours: Trace = {"colorscale": SUCCESS_SCALE, "zmin": 0, "zmax": 1}
    title = MEASURES[plan.measure]
    if plan.measure == "error":
        inferred = np.log10(np.clip(inferred, 1e-6, 1))
        colours, title = (
            {"colorscale": "Cividis", "reversescale": True, "zmin": -6, "zmax": 0},
            "log₁₀ error",
        )
    elif plan.measure == "incoherence":
        colours = {"colorscale": "Cividis", "zmin": 1, "zmax": np.nanmax(measured, initial=2)}
    # Cell edges, since Plotly would put them halfway on a linear scale.
    sides = {"x": edges(plan.xs, True), "y": edges(plan.ys, _is_logarithmic(plan))}
    cells = {"type": "heatmap", **sides, **colours}
    links = [
        [[solver, row, column, 0] for column in range(len(plan.xs))] for row in range(len(plan.ys))
    ]
    bar = {"title": {"text": title, "side": "right"}, "thickness": 12}
    dots = {
        "x": [x for x, _, _ in marks],
        "y": [y for _, y, _ in marks],
        "mode": "markers",
        "marker": {
            "symbol": ["circle-open" if ringed else "circle" for *_, ringed in marks],
            "size": [8 if ringed else 4 for *_, ringed in marks],
            "color": "#9a9aa2",
        },
        "showlegend": False,
    }
    over = [dots, *_limits(plan, flip=False), *_boundaries(sweep, flip=False)]
    cells |= {"z": inferred, "text": texts, "customdata": links, "hoverinfo": "text"}
    return [cells | {"colorbar": bar}, *(trace | {"hoverinfo": "skip"} for trace in over)]


def _along(
    plan: Plan, name: str, densities: Any, colour: str, dash: str, flip: bool, **more: Any
) -> Trace:
    x, y = (plan.ys, densities) if flip else (densities, plan.ys)
    return line(name, x, y, colour, dash, **more)


def _limits(plan: Plan, flip: bool) -> list[Trace]:
    rows = range(len(plan.ys))
    limits = {INFORMATION: ([plan.information_limit(row) for row in rows], "dash")}
    if plan.scene.form.values.get("sampling") == "uniform":
        limits[COVERAGE] = [coverage_limit(plan, row) for row in rows], "dot"
    return [
        _along(
            plan,
            name,
            values,
            GREY if flip else "white",
            dash,
            flip,
            mode="lines",
            showlegend=flip,
        )
        for name, (values, dash) in limits.items()
    ]


def _boundaries(sweep: Sweep, flip: bool) -> list[Trace]:
    plan, traces = sweep.plan, []
    for label, (colour, dash) in _looks(plan).items() if plan.measure == "success" else ():
        boundary = fit_boundary(sweep, label)
        known = np.isfinite(boundary.middle)
        outline = [*boundary.low[known], *boundary.high[known][::-1]]
        ys = [*np.array(plan.ys)[known], *np.array(plan.ys)[known][::-1]]
        band = {"x": ys if flip else outline, "y": outline if flip else ys, "mode": "none"}
        traces.append(
            band
            | {
                "fill": "toself",
                "fillcolor": colour + "55",
                "showlegend": False,
                "hoverinfo": "skip",
            }
        )
        traces.append(_along(plan, label, boundary.middle, colour, dash, flip, showlegend=not flip))
        if flip and plan.has_law and known.any():
            constant = fit_constant(plan, boundary)
            name = f"{label}: {constant:.2f} k log(n) / n"
            traces.append(
                _along(
                    plan,
                    name,
                    constant * law(plan),
                    colour,
                    "dot",
                    flip,
                    mode="lines",
                    showlegend=True,
                )
            )
    return traces


def boundaries(sweep: Sweep) -> list[Trace]:
    """Each solver's threshold against the rows' quantity, with the paper's law fitted."""
    return [*_limits(sweep.plan, flip=True), *_boundaries(sweep, flip=True)]


def error_curves(sweep: Sweep, solvers: list[str]) -> list[Trace]:
    plan, traces = sweep.plan, []
    for solver in solvers:
        for row, y in enumerate(plan.ys):
            columns = dict(sorted(sweep.line(solver, row).items()))
            name = f"{plan.against} {y:g}" if plan.planted else solver
            colour = COLOURS[row % len(COLOURS)] if plan.planted else _looks(plan)[solver].colour
            errors = [_value(sweep, found) for found in columns.values()]
            links = [next(iter(found)) for found in columns.values()]
            traces.append(
                line(
                    name, [plan.xs[column] for column in columns], errors, colour, customdata=links
                )
            )
    return traces


def incoherence_curves(sweep: Sweep, solver: str) -> list[Trace]:
    plan = sweep.plan
    rows = [sweep.line(solver, row) for row in range(len(plan.ys))]
    return [
        line(
            f"p = {x:.2g}",
            plan.ys,
            [_value(sweep, row[column]) if column in row else None for row in rows],
            colour,
        )
        for (column, x), colour in zip(list(enumerate(plan.xs))[::2], COLOURS, strict=False)
    ]
