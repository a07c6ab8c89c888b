"""A grid of a few numbers, on which each half of an SVP step can be followed by hand."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...options import Option
from ...problems.problem import Problem
from ...running.run import Scorer
from ...running.scoring import structure
from ...solvers.base import RANK
from ...solvers.svp import SVP
from .base import MatrixScene

GRID = "1 2 ? 4 5;2 ? 6 8 10;3 6 9 ? 15;? 8 12 16 20;5 10 15 20 ?"
LONGEST_SIDE = 8


def parse_grid(text: str) -> Floats:
    try:
        grid = np.array([row.replace("?", "nan").split() for row in text.split(";")], float)
    except ValueError:
        raise InputError(
            "The grid needs rows of one length, of numbers or ? for a blank."
        ) from None
    if not 0 < min(grid.shape) <= max(grid.shape) <= LONGEST_SIDE:
        raise InputError(f"The grid can have 1 to {LONGEST_SIDE} rows and columns.")
    return grid


def write_grid(grid: Floats) -> str:
    return ";".join(" ".join(f"{value:.15g}" for value in row) for row in grid).replace("nan", "?")


def numerical_rank(values: Floats) -> int:
    return int(np.linalg.matrix_rank(values, 1e-9 * np.abs(values).max()))


@dataclass(frozen=True)
class HalfSteps:
    before: Floats
    moved: Floats  # after the gradient step
    projected: Floats
    eta: float
    ending: str  # if the run ended before the step that was asked for


class TinyScene(MatrixScene):
    source = "tiny"

    def read_problem(self) -> None:
        self.text: str = (
            self.form.text("grid", Option("Numbers", "Rows end in semicolons.")) or GRID
        )
        self.rank: int = self.form.number("rank", 1, replace(RANK, high=5))
        fixed = {"rank": self.rank, "power_steps": 1}
        self.solvers[SVP.label] = self.form.build(SVP, "svp", fixed)

    @cached_property
    def grid(self) -> Floats:
        return parse_grid(self.text)

    @cached_property
    def problem(self) -> Problem:
        return Problem.from_array(self.grid)

    def scorer(self) -> Scorer:
        return structure

    def half_steps(self, iteration: int) -> HalfSteps:
        (run,) = self.runs(scored=False).values()
        before = after = run.estimate.to_array()
        while run.iteration < iteration and run.advance():
            before, after = after, run.step.estimate.to_array()
        eta = float(np.asarray(run.step.details.get("step", 0.0)))
        moved = before + eta * np.nan_to_num(self.grid - before)
        return HalfSteps(
            before, moved, after, eta, run.message if run.iteration < iteration else ""
        )
