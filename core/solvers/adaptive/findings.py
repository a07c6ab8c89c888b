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
from .state import PLENTY, AdaptiveState

CHANCE = 4  # standard errors
UNLIKE = 15  # the widest column's spread over the narrowest's, if they differ in units
SLIGHT = 0.1  # a departure that is certain, in a large matrix, may still be too small to matter


@dataclass(frozen=True, eq=False)
class Findings:
    fit: LowRank
    is_large: bool
    is_weak: bool  # it found nothing, or has few samples for what it found
    adds_little: bool  # to the columns' means
    has_means: bool  # that differ from 0 by more than chance
    has_unlike_columns: bool
    has_heavy_tails: bool
    is_uneven: bool  # the residual's size differs between rows, or between columns
    is_clustered: bool  # the samples keep to bands or blocks

    @classmethod
    def of(cls, state: AdaptiveState, rng: Generator) -> Self:
        problem, count = state.problem, state.problem.operator.size
        squares = problem.residual(state.estimate) ** 2
        squares /= squares.mean() or 1.0
        pattern, columns = pattern_of(problem), Columns.of(problem)
        spreads = columns.spreads
        spare = max(count - problem.degrees_of_freedom(state.rank), count / 2)
        lines = zip((pattern.rows, pattern.cols), state.degrees, strict=True)
        return cls(
            state.estimate,
            is_large=state.is_large,
            is_weak=not state.rank or count < PLENTY * problem.degrees_of_freedom(state.rank),
            adds_little=state.error**2 / spare > (1 - SLIGHT) * np.mean(spreads**2),
            has_means=bool(np.mean(state.degrees[1] * (columns.means / spreads) ** 2) > CHANCE),
            has_unlike_columns=spreads.max() > UNLIKE * spreads.min(),
            has_heavy_tails=_robust_gain(squares) > 1 + SLIGHT * state.is_large,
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


def _robust_gain(squares: Floats) -> float:
    """The variance of a least-squares fit over that of one by Huber's loss, given residuals whose
    `squares` have the mean 1. It is 0.96 if they are Gaussian."""
    return float(np.mean(squares < 2) ** 2 / (np.minimum(squares, 2).mean() or 1.0))


def _differ(squares: Floats, lines: Indices, counts: Floats) -> bool:
    """Under one Gaussian level, a line's sum of squares has a variance of twice its count."""
    misses = (np.bincount(lines, squares, len(counts)) - counts) ** 2 / np.maximum(counts, 1)
    seen = np.count_nonzero(counts)
    return bool(misses.sum() - 2 * seen > SLIGHT * len(squares) + CHANCE * np.sqrt(8 * seen))
