"""A result of the library has no scene. This gives it one, so that the player can show it."""

from collections.abc import Mapping

import numpy as np

from ..api.ratings import RatingsResult
from ..api.regression import RegressionResult
from ..api.result import Outcome
from ..arrays import Floats
from ..errors import InputError
from ..estimates.moments import Moments
from ..linalg.lowrank import LowRank
from ..problems.entries import AllEntries, Entries
from ..problems.picture import PictureProblem
from ..problems.problem import Problem
from ..running.run import Run
from ..scenes import SolverScene
from ..scenes.pictures import PictureScene, picture_preview
from ..scenes.preview import CORNER, Preview, block, corner, scattered
from ..scenes.ratings import RatingsScene, ratings_preview


class Solved(SolverScene):
    page = "result"

    def __init__(self, runs: Mapping[str, Run], preview: Preview, unit: str = "") -> None:
        super().__init__()
        self.solvers = {label: run.solver for label, run in runs.items()}
        self.problem, self.unit, self._preview = next(iter(runs.values())).problem, unit, preview

    def read(self) -> None:
        """It has no settings."""

    def preview(self) -> Preview:
        return self._preview


def scene_of(first: Outcome | Run, runs: Mapping[str, Run]) -> SolverScene:
    run, *rivals = runs.values()
    if not all(_same(rival.problem, run.problem) for rival in rivals):
        raise InputError("Results that are shown together must come from the same data.")
    if isinstance(first, RatingsResult):
        none = first.training.ratings.subset(np.zeros(0, int))
        return Solved(runs, ratings_preview(first.training, none), RatingsScene.unit)
    if isinstance(first, RegressionResult):
        return Solved(runs, _coefficients(first))
    if isinstance(run.problem, PictureProblem):
        return Solved(runs, picture_preview(run.problem), PictureScene.unit)
    return Solved(runs, _entries(run, getattr(first, "labels", None)))


def _same(one: Problem, other: Problem) -> bool:
    return one.shape == other.shape and np.array_equal(one.measurements, other.measurements)


def _entries(run: Run, labels: tuple[list[object], list[object]] | None) -> Preview:
    problem = run.problem
    rows, cols, caption = corner(problem.shape)
    view, given, operator = block(rows, cols), None, problem.operator
    if isinstance(operator, AllEntries):
        given = problem.to_array()[:CORNER, :CORNER]
    elif isinstance(operator, Entries):
        known = operator.pattern
        given = scattered(rows, cols, known.rows, known.cols, problem.measurements)
    last = Moments(view)(run.estimate)[0]
    row_names, names = labels or (rows, cols)
    shown = [*map(str, row_names[:CORNER])], [*map(str, names[:CORNER])]
    if not labels:
        low, high = np.percentile(last, [1, 99])
        span = (low, high) if high > low else (low - 1, high + 1)
        return Preview(
            last.shape, view, span, "ordered", None, given, caption=caption,
            labels=shown, factors=lambda matrix: LowRank(matrix.left[rows], matrix.right[cols]),
        )  # fmt: skip
    # A table's columns are in units of their own.
    centres, units = last.mean(axis=0), np.where(np.ptp(last, axis=0) > 0, last.std(axis=0), 1.0)

    def standard(values: Floats) -> Floats:
        return np.asarray((values - centres) / units)

    return Preview(
        last.shape, view, (-2.5, 2.5), "signed", None, None if given is None else standard(given),
        caption=f"{caption} Colours are standard deviations from each column's mean.".strip(),
        labels=shown, units=units, origins=centres, finish=standard,
    )  # fmt: skip


def _coefficients(result: RegressionResult) -> Preview:
    data, design, shown = result.study.data, result.design, result.coef[:CORNER, :CORNER]
    reach = float(np.percentile(np.abs(shown), 99)) or 1.0
    return Preview(
        shown.shape,
        lambda matrix: matrix.to_array()[:, :CORNER],
        (-reach, reach),
        "signed",
        caption="Coefficients: a row for each predictor, a column for each response.",
        labels=(data.predictors[:CORNER], data.responses[:CORNER]),
        through=design.to_coefficients[:CORNER],
        scales=np.asarray(design.y_scale[:CORNER], float),
    )
