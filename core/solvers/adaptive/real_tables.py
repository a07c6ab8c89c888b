"""When the default turns to mixtures, which take much longer than a fit of one low rank."""

import numpy as np

from ...estimates.held_out import HeldOut
from ...problems.problem import Problem
from ..mixture.solver import Mixture

NARROW, WIDEST = 12, 100  # columns
LOW_LIMIT = 20
HIGH_RANK = 0.4  # of the number of columns
LEAST_KNOWN = 0.2  # share of the cells
MOST_SKEWED_CELLS = 1_000_000
TINY = 100  # samples: with so few, every other model is tried in no time
HEAVY = 5  # root mean square over median, which is 1.5 for Gaussian errors
NEARLY_EXACT = 0.1  # a median error, against that of column means


def limits_rank(problem: Problem, largest: int) -> bool:
    """Whether a largest rank asks for a fit of low rank, rather than only bounding the work."""
    return largest < min(*problem.shape, LOW_LIMIT)


def may_be_table(problem: Problem) -> bool:
    """Whether mixtures are worth a try: it is long and narrow, or holds amounts of all sizes."""
    (m, n), values = problem.shape, problem.measurements
    if Mixture().declines(problem) or problem.operator.gain < LEAST_KNOWN:
        return False
    if n <= NARROW or (n <= WIDEST and m >= 2 * n):
        return True
    is_skewed = values.min() >= 0 and values.mean() > 2 * np.median(values)
    return bool(is_skewed and m * n <= MOST_SKEWED_CELLS)


def is_table(problem: Problem, rank: int) -> bool:
    """Whether mixtures go first, since the plain fit, of this rank, shows little low rank."""
    is_high = rank >= HIGH_RANK * problem.shape[1]
    return is_high and problem.operator.size > TINY and may_be_table(problem)


def leaves_little(held_out: HeldOut) -> bool:
    """Whether no other model is likely to beat the mixtures that made these predictions.

    One may if they are nearly exact, or if most columns hold outliers.
    """
    errors = np.abs(held_out.scaled_errors[0])
    columns = [errors[held_out.cols == column] for column in np.unique(held_out.cols)]
    heavy = [np.mean(each**2) > (HEAVY * np.median(each)) ** 2 for each in columns]
    return held_out.median_ratio > NEARLY_EXACT and 2 * sum(heavy) <= len(heavy)
