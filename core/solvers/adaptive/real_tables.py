"""When the default turns to mixtures, which take much longer than a fit of one low rank."""

import numpy as np

from ...estimates.held_out import HeldOut
from ...problems.problem import Problem
from ...problems.subsets import pattern_of
from ..mixture.slips import FEW_LEVELS
from ..mixture.solver import Mixture

NARROW, WIDEST = 12, 100  # columns
LOW_LIMIT = 20
HIGH_RANK = 0.4  # of the number of columns
LEAST_KNOWN = 0.2  # share of the cells
MOSTLY_KNOWN, VAST = 0.5, 30  # a share of the cells; a large row over a small one
MOST_SKEWED_CELLS = 1_000_000
THIN = 10  # samples in a column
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


def needs_scales(problem: Problem) -> bool:
    """Whether a fit of one low rank could miss some lines altogether, and no check show it."""
    return not Mixture().declines(problem) and (_holds_amounts(problem) or _has_thin_units(problem))


def _has_thin_units(problem: Problem) -> bool:
    """Whether the columns are in unlike units, with too few samples each to tell their spreads."""
    values, counts = problem.measurements, problem.operator.degrees[1]
    if np.median(counts) > THIN or problem.shape[1] > WIDEST or not values.any():
        return False
    cols, sizes = pattern_of(problem).cols[values != 0], np.log(np.abs(values[values != 0]))
    usual = np.bincount(cols, sizes)[cols] / np.bincount(cols)[cols]
    within = np.sum((sizes - usual) ** 2) / max(len(cols) - len(np.unique(cols)), 1)
    return bool(np.ptp(usual) > np.log(VAST) and usual.var() > 2 * within)


def _holds_amounts(problem: Problem) -> bool:
    """Whether it is a table of amounts whose rows differ vastly in size, as countries do."""
    values, counts = problem.measurements, problem.operator.degrees[0]
    if problem.operator.gain < MOSTLY_KNOWN or not may_be_table(problem) or values.min() <= 0:
        return False
    pattern, logarithms = pattern_of(problem), np.log(values)
    usual = (
        np.bincount(pattern.cols, logarithms)[pattern.cols]
        / problem.operator.degrees[1][pattern.cols]
    )
    sizes = (
        np.bincount(pattern.rows, logarithms - usual, len(counts))[counts > 0] / counts[counts > 0]
    )
    return bool(np.ptp(np.quantile(sizes, [0.1, 0.9])) > np.log(VAST))


def has_levels(problem: Problem) -> bool:
    """Whether some column takes only a few values, as yes and no, or grades, do."""
    columns = [each[~np.isnan(each)] for each in problem.to_array().T]
    return any(1 < len(np.unique(each)) <= min(FEW_LEVELS, len(each) / 5) for each in columns)


def is_low(problem: Problem, rank: int) -> bool:
    """Whether it is far from full, and leaves samples over that could have belied it."""
    has_spare = problem.operator.size > problem.degrees_of_freedom(rank)
    return has_spare and rank < max(HIGH_RANK * min(problem.shape), 2)


def is_table(problem: Problem, rank: int) -> bool:
    """Whether mixtures go first, since the plain fit, of this rank, shows little low rank."""
    if problem.operator.size <= TINY or not may_be_table(problem):
        return False
    return rank >= HIGH_RANK * problem.shape[1] or has_levels(problem)


def leaves_little(problem: Problem, held_out: HeldOut) -> bool:
    """Whether no other model is likely to beat the mixtures that made these predictions.

    One may if they are nearly exact, or if most columns hold outliers. (A column of a few levels
    seems to: it is mostly guessed exactly, and now and then quite wrong.)
    """
    errors = np.abs(held_out.scaled_errors[0])
    columns = {col: errors[held_out.cols == col] for col in np.unique(held_out.cols)}
    heavy = [
        np.mean(each**2) > (HEAVY * np.median(each)) ** 2
        or len(each) < problem.operator.degrees[1][col]  # the wildest were left out
        for col, each in columns.items()
    ]
    has_outliers = 2 * sum(heavy) > len(heavy) and not has_levels(problem)
    return held_out.median_ratio > NEARLY_EXACT and not has_outliers
