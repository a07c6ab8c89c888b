"""Whether the plain model's assumptions hold, in which case no other model need be tried."""

import numpy as np
from numpy.random import Generator

from ...problems.mixing import is_well_mixed
from ...problems.subsets import pattern_of
from .exact import PLENTY
from .state import AdaptiveState

CHANCE = 4  # standard errors
SLIGHT = 0.1  # a departure that is certain, in a large matrix, may still be too small to matter


def plain_model_suffices(state: AdaptiveState, rng: Generator) -> bool:
    """Samples are plenty and spread at random, and the residual is Gaussian noise of one level."""
    problem, count = state.problem, state.problem.operator.size
    if not state.rank or count < PLENTY * problem.degrees_of_freedom(state.rank):
        return False
    squares = problem.residual(state.estimate) ** 2
    squares /= squares.mean() or 1.0
    if squares @ squares / count - 3 > 3 * SLIGHT + CHANCE * np.sqrt(24 / count):
        return False
    pattern = pattern_of(problem)
    for lines, counts in zip((pattern.rows, pattern.cols), state.degrees, strict=True):
        # Under one level, a line's sum of squares has a variance of twice its count.
        misses = (np.bincount(lines, squares, len(counts)) - counts) ** 2 / np.maximum(counts, 1)
        seen = np.count_nonzero(counts)
        if misses.sum() - 2 * seen > SLIGHT * count + CHANCE * np.sqrt(8 * seen):
            return False
    return is_well_mixed(problem, rng)
