"""Ratings as a completion problem: what is left of them once the baseline is taken off."""

import math
from dataclasses import dataclass

from .baseline import Baseline
from .entries import Entries
from .problem import Problem


@dataclass(frozen=True, eq=False)
class RatingsProblem(Problem):
    operator: Entries
    baseline: Baseline

    @property
    def kinds(self) -> tuple[str, ...]:
        return "entries", "ratings"

    def with_biases(self) -> tuple[float, Problem]:
        """For a solver that fits biases itself: a unit, and the centred ratings in that unit."""
        pattern = self.operator.pattern
        biases = self.baseline.offsets(pattern.rows, pattern.cols) - self.baseline.mean
        unit = math.sqrt(Problem(self.operator, self.measurements + biases).mean_square)
        return unit, Problem(self.operator, (self.measurements + biases) / unit)
