"""The mean and the spread of each column's samples."""

import numpy as np

from ..arrays import Floats
from .problem import Problem
from .subsets import pattern_of


def column_means(problem: Problem) -> Floats:
    """A column with no samples gets the mean of all."""
    values, counts = problem.measurements, problem.operator.degrees[1]
    sums = problem.operator.adjoint(values).transposed_times(np.ones((problem.shape[0], 1)))[:, 0]
    return np.where(counts > 0, sums / np.maximum(counts, 1), sums.sum() / len(values))


def column_spreads(problem: Problem) -> Floats:
    """Standard deviations. A column that shows none gets the others' typical one."""
    cols, counts = pattern_of(problem).cols, problem.operator.degrees[1]
    means = column_means(problem)
    squares = np.bincount(cols, (problem.measurements - means[cols]) ** 2, len(counts))
    spreads = np.sqrt(squares / np.maximum(counts - 1, 1))
    varies = spreads > 1e-12 * np.abs(means)
    if not varies.any():
        return np.full(len(counts), np.sqrt(problem.mean_square))
    # A few samples can agree by chance, so each spread leans on the typical one as on one more.
    logs = np.log(spreads, where=varies, out=np.zeros(len(counts)))
    trust = varies * (counts - 1) ** 2
    return np.asarray(np.exp((trust * logs + 4 * np.median(logs[varies])) / (trust + 4)))
