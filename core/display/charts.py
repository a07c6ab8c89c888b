"""The player's charts and its runs' looks, from what the scene and its solvers declare."""

from collections.abc import Mapping
from typing import Any

from ..running.run import Run
from ..scenes import SolverScene
from ..scenes.known import KnownTruth
from ..solvers import own_file
from ..solvers.colours import Colour
from ..solvers.diagnostics import ITERATE_RANK, SPECTRUM, Diagnostic
from .looks import DASHES, looks_of

COLOURS = [colour.value for colour in Colour]
Chart = dict[str, Any]


def colour_of(name: str) -> str:
    return next(kind.colour.value for kind in own_file.offered() if kind.name == name)


def lanes_for(runs: Mapping[str, Run]) -> list[dict[str, Any]]:
    looks = looks_of(run.solver for run in runs.values())
    return [
        {
            "label": label,
            **look._asdict(),
            "samples": run.solver.samples,
            "burnIn": getattr(run.solver, "burn_in", 0),
        }
        for (label, run), look in zip(runs.items(), looks, strict=True)
    ]


def charts_for(scene: SolverScene, levels: Mapping[str, float]) -> list[Chart]:
    """The first three are on show at the start."""
    solvers = list(scene.solvers.values())
    offered = list(dict.fromkeys(each for solver in solvers for each in solver.diagnostics))
    if len(solvers) > 1 and SPECTRUM in offered and ITERATE_RANK in offered:
        offered.remove(ITERATE_RANK)  # a race is better served by lines, which show every run
        offered.insert(offered.index(SPECTRUM), ITERATE_RANK)
    charts = {each: _chart(each, solvers[0].samples) for each in offered}
    if isinstance(scene, KnownTruth) and SPECTRUM in charts:
        values = scene.judge.singular_values[:120]
        charts[SPECTRUM]["truth"] = values[values > 0].tolist()
    return [_errors(scene, levels), *charts.values()]


def _chart(diagnostic: Diagnostic, samples: bool) -> Chart:
    of_draw = " of the draw" if samples and diagnostic.of_draw else ""
    chart: Chart = {
        "title": diagnostic.title + of_draw,
        "y": diagnostic.axis,
        "about": diagnostic.about,
    }
    if diagnostic.index:
        key = next(iter(diagnostic.series))
        return chart | {"bars": key, "x": diagnostic.index, "log": not diagnostic.signed}
    series = zip(diagnostic.series.items(), (None, *DASHES[1:]), strict=False)
    return chart | {
        "series": [_series(key, name, dash) for (key, name), dash in series],
        "fromZero": diagnostic.from_zero,
        "levels": _levels(diagnostic.levels),
    }


def _errors(scene: SolverScene, levels: Mapping[str, float]) -> Chart:
    given, known = scene.samples_name, isinstance(scene, KnownTruth)
    series = [
        _series("truth_rmse", "All entries"),
        _series("held_out_rmse", "Held out", short="held-out RMSE"),
        _series("unobserved_rmse", "Unobserved", "dash"),
        _series("observed_rmse", given, "dot", short=f"{given.lower()} RMSE"),
    ]
    if known:
        series.append(_series("best_rmse", "Best at this rank", "longdash", reference=True))
    return {
        "title": "RMSE",
        "about": "Root mean square error: the size of a typical miss. Lower is better.",
        "y": f"RMSE, {scene.unit}".rstrip(", "),
        "series": series,
        "log": known,
        "white": scene.white,
        "levels": _levels({f"{name} only": value for name, value in levels.items()}),
    }


def _series(key: str, name: str, dash: str | None = None, **more: object) -> dict[str, object]:
    return {"key": key, "name": name, "dash": dash, **more}


def _levels(levels: Mapping[str, float]) -> list[dict[str, object]]:
    dashed = zip(reversed([*levels.items()]), ("longdash", "dot", "dashdot"), strict=False)
    return [{"name": name, "value": value, "dash": dash} for (name, value), dash in dashed][::-1]
