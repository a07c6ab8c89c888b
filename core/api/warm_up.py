"""Running a solver once on a toy problem, so that compiling its kernels is not timed as solving."""

from functools import cache

import numpy as np

from ..data.ratings import Ratings
from ..problems.clip import ClipProblem
from ..problems.picture import PictureProblem
from ..problems.problem import Problem
from ..ratings.training import Preparation, Training
from ..running.run import Limits, Run
from ..solvers.adaptive.solver import AdaptiveALS
from ..solvers.base import Solver


def rehearse(kind: type[Solver]) -> None:
    if not kind.is_own():  # a fault in a user's solver should show on the user's problem
        _rehearse(kind)  # type: ignore[arg-type]


@cache
def _rehearse(kind: type[Solver]) -> None:
    rng = np.random.default_rng(0)
    rows, cols = np.nonzero(rng.random((24, 24)) < 0.7)
    values = rng.uniform(0, 255, len(rows))
    if "tables" in kind.handles:  # given a rank, it would leave its kernels unused
        Run(Problem.from_entries(rows, cols % 3, values, (24, 3)), kind()).finish()
        return
    solver = kind(rank=2)
    if kind is AdaptiveALS:  # only an exact fit takes it to its last checks
        Run(Problem.from_entries(rows, cols, (rows + 1.0) * (cols + 1), (24, 24)), solver).finish()
    for problem in (
        PictureProblem.from_pixels(rows, cols, values, (24, 24)),
        Training(Ratings.from_columns(rows, cols, values), Preparation()).problem,
        ClipProblem.from_frames(rng.uniform(0, 255, (6, 3, 8, 8))),
    ):
        if not solver.declines(problem):
            Run(problem, solver, limits=Limits(max_iter=2)).finish()
            return
