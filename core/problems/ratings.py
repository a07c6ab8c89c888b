"""Ratings as a completion problem: what is left of them once the baseline is taken off."""

from dataclasses import dataclass

from .baseline import Baseline
from .entries import Entries
from .problem import Problem


@dataclass(frozen=True, eq=False)
class RatingsProblem(Problem):
    operator: Entries
    baseline: Baseline  # what was taken off
    biases: Baseline  # the best prediction with no low-rank part; usually the same
    unit: float  # the root mean square of the ratings about the baseline's mean

    @property
    def kinds(self) -> tuple[str, ...]:
        return "entries", "ratings"
