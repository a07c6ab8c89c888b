"""What the rows of a sweep vary: one of the usual quantities, or any setting that is a number."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Floats
from ...options import Declared, Option
from ...scenes import SolverScene
from ...scenes.form import Form

SPACINGS = {"even": "Equal steps", "log": "Equal ratios"}
WIDE = 50  # last over first, from which on equal ratios are the default


@dataclass(frozen=True)
class Quantity:
    label: str
    setting: str
    ends: tuple[float, float] | None = None  # by default
    followers: tuple[str, ...] = ()  # settings that take its value too


USUAL = {
    "rank": Quantity("Rank k", "matrix.rank", (1, 12), ("rank",)),
    "size": Quantity("Size n", "matrix.rows", (50, 350), ("matrix.columns",)),
    "noise": Quantity("Noise, against the signal", "noise.level", (0.0, 0.6)),
    "spikiness": Quantity("Spikiness", "matrix.spikiness", (0.0, 1.2)),
    "condition": Quantity("Condition number", "matrix.condition", (1, 100)),
    "solver.rank": Quantity("The solvers' rank", "rank", (2, 8)),
}


def quantities(scene: SolverScene, fixed: set[str]) -> dict[str, Quantity]:
    """All that this scene's rows could vary, by name."""
    solvers = {solver.name: solver.label for solver in scene.solvers.values()}
    others = {}
    for key, field in scene.form.fields.items():
        if field.number in (int, float) and key not in fixed:
            owner, label = solvers.get(key.partition(".")[0]), field.option.label
            others[key] = Quantity(f"{owner}: {label.lower()}" if owner else label, key)
    return USUAL | others


def read_rows(
    form: Form, name: str, field: Declared, ends: tuple[float, float] | None
) -> list[Any]:
    option = field.option
    usual = np.clip(ends or _around(field), option.low, option.high).tolist()
    numeric = Declared(field.name, option, None, field.number, ())
    first, last = (
        form.get(f"{name}.{end}", numeric.adapted(default=numeric.check(value), label=end.title()))
        for end, value in zip(("from", "to"), usual, strict=True)
    )
    count = form.number(
        "rows", 12 if name == "rank" else 7, Option("Rows", "How many values to try.", 1, 20)
    )
    spacing = "even"
    if min(first, last) > 0:
        is_wide = name not in ("rank", "size", "noise", "spikiness") and last >= WIDE * first
        spacing = form.word(
            "spacing", "log" if is_wide else "even", SPACINGS, Option("Spacing", "")
        )
    values = (np.geomspace if spacing == "log" else np.linspace)(first, last, count)
    rounded = values.round() if field.number is int else [float(f"{y:.4g}") for y in values]
    return [numeric.check(value) for value in np.unique(rounded)]


def _around(field: Declared) -> tuple[float, float]:
    """From a quarter of the default to four times it."""
    if isinstance(field.default, str) or not field.default:
        return (1, 10) if field.number is int else (0.1, 1.0)
    low, high = sorted([field.default / 4, field.default * 4])
    return (math.ceil(low), high) if field.number is int else (low, high)


def columns(fewest: float, most: float, count: int) -> list[float]:
    return sorted({float(f"{x:.4g}") for x in np.geomspace(fewest, most, count)})


def edges(centres: list[float], is_logarithmic: bool) -> Floats:
    """Of the cells along one side of a diagram."""
    places = np.log(centres) if is_logarithmic else np.array(centres, float)
    gaps = np.diff(places) if len(places) > 1 else np.array([abs(places[0]) or 1.0])
    between = np.concatenate(
        [places[:1] - gaps[:1] / 2, places + np.append(gaps, gaps[-1])[: len(places)] / 2]
    )
    return np.exp(between) if is_logarithmic else between
