"""Which of the plain model's assumptions fail. Only then is another model worth its time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from ...arrays import Floats, Indices
from ...linalg.lowrank import LowRank
from ...problems.columns import Columns
from ...problems.mixing import is_well_mixed
from ...problems.subsets import pattern_of
from .exact import PLENTY
from .state import AdaptiveState

CHANCE = 4  # standard errors
SLIGHT = 0.1  # a departure that is certain, in a large matrix, may still be too small to matter


@dataclass(frozen=True, eq=False)
class Findings:
    fit: LowRank
    is_large: bool
    is_weak: bool  # it found nothing, or has few samples for what it found
    adds_little: bool  # to the columns' means
    has_heavy_tails: bool
    is_uneven: bool  # the residual's size differs between rows, or between columns
    is_clustered: bool  # the samples keep to bands or blocks

    @classmethod
    def of(cls, state: AdaptiveState, rng: Generator) -> Self:
        problem, count = state.problem, state.problem.operator.size
        squares = problem.residual(state.estimate) ** 2
        squares /= squares.mean() or 1.0
        kurtosis, pattern = squares @ squares / count, pattern_of(problem)
        spare = max(count - problem.degrees_of_freedom(state.rank), count / 2)
        lines = zip((pattern.rows, pattern.cols), state.degrees, strict=True)
        return cls(
            state.estimate,
            is_large=state.is_large,
            is_weak=not state.rank or count < PLENTY * problem.degrees_of_freedom(state.rank),
            adds_little=state.error**2 / spare
            > (1 - SLIGHT) * np.mean(Columns.of(problem).spreads ** 2),
            has_heavy_tails=kurtosis > 3 * (1 + SLIGHT) + CHANCE * np.sqrt(24 / count),
            is_uneven=any(_differ(squares, *side) for side in lines),
            is_clustered=not is_well_mixed(problem, rng),
        )

    @property
    def are_plain(self) -> bool:
        return not (
            self.is_weak
            or self.adds_little
            or self.has_heavy_tails
            or self.is_uneven
            or self.is_clustered
        )


def _differ(squares: Floats, lines: Indices, counts: Floats) -> bool:
    """Under one Gaussian level, a line's sum of squares has a variance of twice its count."""
    misses = (np.bincount(lines, squares, len(counts)) - counts) ** 2 / np.maximum(counts, 1)
    seen = np.count_nonzero(counts)
    return bool(misses.sum() - 2 * seen > SLIGHT * len(squares) + CHANCE * np.sqrt(8 * seen))
