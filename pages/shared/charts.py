"""Which charts the player offers, and each algorithm's colour."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from core.problems.picture import WHITE
from core.running.run import Run
from core.scenes.base import Scene
from core.scenes.known import KnownTruth
from core.solvers import SOLVERS
from core.solvers.diagnostics import LEVEL

from .stage import Stage

# Okabe and Ito's colours and Paul Tol's, which colour-blind readers can tell apart.
COLOURS = [
    "#0072B2", "#D55E00", "#CC79A7", "#E69F00", "#009E73", "#56B4E9", "#AA4499", "#999933",
    "#CC6677", "#44AA99", "#7766DD",
]  # fmt: skip
DASHES = "solid", "dash", "dot", "dashdot"
Chart = dict[str, Any]


def colour_of(name: str) -> str:
    return COLOURS[[kind.name for kind in SOLVERS].index(name) % len(COLOURS)]


def lanes_for(runs: Mapping[str, Run]) -> list[dict[str, Any]]:
    """An algorithm's further runs borrow spare colours. Runs of one colour differ in dashes."""
    lanes, taken, names = [], Counter[str](), [run.solver.name for run in runs.values()]
    spare = [colour for colour in COLOURS if colour not in map(colour_of, names)]
    for place, (label, run) in enumerate(runs.items()):
        again, burn_in = run.solver.name in names[:place], getattr(run.solver, "burn_in", None)
        colour = spare.pop(0) if again and spare else colour_of(run.solver.name)
        lanes.append({
            "label": label,
            "colour": colour,
            "dash": DASHES[taken[colour] % len(DASHES)],
            "burnIn": burn_in,
            "barName": "Iterate" if burn_in is None else "Draw",
        })  # fmt: skip
        taken[colour] += 1
    return lanes


def _series(key: str, name: str, dash: str | None = None, **more: object) -> dict[str, object]:
    return {"key": key, "name": name, "dash": dash, **more}


def _lines(title: str, y: str, *series: dict[str, object], **more: object) -> Chart:
    return {"title": title, "y": y, "series": series, **more}


def charts_for(scene: Scene, stage: Stage) -> list[Chart]:
    """The first three are on show at the start."""
    solvers = list(scene.solvers.values())
    names, first = {solver.name for solver in solvers}, solvers[0]
    of_draw = " of the draw" if hasattr(first, "burn_in") else ""
    known = isinstance(scene, KnownTruth) and scene.knows_truth
    spectrum: Chart = {"title": f"Spectrum{of_draw}", "bars": "singular_values", "log": True}
    spectrum |= {"x": "Index", "y": "Singular value"}
    if isinstance(scene, KnownTruth) and known:
        spectrum["truth"] = [value for value in scene.judge.singular_values[:120] if value > 0]
    incoherence = _lines(
        f"Incoherence{of_draw}",
        "√m max|U|, √n max|V|",
        _series("incoherence_u", "U"),
        _series("incoherence_v", "V", "dash"),
        fromZero=True,
    )
    leverage = _lines(
        f"Leverage coherence{of_draw}",
        "(m/k) max ‖row‖²",
        _series("leverage_u", "U"),
        _series("leverage_v", "V", "dash"),
        fromZero=True,
    )
    rank = _lines("Rank", "Rank of the iterate", _series("rank", "Rank"), fromZero=True)
    plain = [incoherence, *([rank, spectrum] if len(solvers) > 1 else [spectrum, rank]), leverage]
    if "patches" in names:
        groups = _lines("Rank of a group", "Mean", _series("group_rank", "Rank"), fromZero=True)
        plain = [spectrum, groups, incoherence, rank, leverage]
    bayesian = _bayesian(names)
    others = bayesian + plain if first.name in ("gibbs", "vb") else plain + bayesian
    return [_errors(scene, stage, known), *others]


def _errors(scene: Scene, stage: Stage, known: bool) -> Chart:
    measured = "Training" if scene.page in ("ratings", "regression") else "Observed"
    series = [
        _series("truth_rmse", "All entries"),
        _series("held_out_rmse", "Held out", short="held-out RMSE"),
        _series("unobserved_rmse", "Unobserved", "dash"),
        _series("observed_rmse", measured, "dot", short=f"{measured.lower()} RMSE"),
    ]
    # An exact low-rank truth can be matched exactly, and a logarithmic axis has no zero.
    series += [_series("best_rmse", "Best at this rank", "longdash", reference=True)] * known
    return _lines(
        "RMSE",
        f"RMSE, {stage.unit}".rstrip(", "),
        *series,
        log=known,
        white=WHITE if scene.page == "images" else None,
        levels=[
            {"name": f"{name} only", "value": value, "dash": dash}
            for (name, value), dash in zip(stage.levels.items(), ("dot", "longdash"), strict=False)
        ],
    )


def _bayesian(names: set[str]) -> list[Chart]:
    gammas = {"title": "Column variances γ", "bars": "gammas", "log": True, "x": "Column", "y": "γ"}
    coverage = _lines(
        "Coverage",
        "Share in 90% intervals",
        _series("coverage", "Measured"),
        levels=[{"name": "Nominal", "value": LEVEL, "dash": "longdash"}],
    )
    draws = _lines(
        "Effective sample size",
        "Draws, median prediction",
        _series("effective_draws", "Effective draws"),
        fromZero=True,
    )
    offers = [
        (gammas, {"gibbs", "vb"}),
        (coverage, {"gibbs", "vb", "gibbs-ratings"}),
        (_lines("ELBO", "Lower bound, nats", _series("elbo", "ELBO")), {"vb"}),
        (draws, {"gibbs", "gibbs-ratings"}),
        (_lines("Noise level σ", "σ", _series("sigma", "σ")), {"gibbs", "vb", "adaptive-als"}),
    ]
    return [chart for chart, suits in offers if suits & names]
