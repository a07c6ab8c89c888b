"""The mean and the spread of each column's samples."""

import numpy as np

from ..arrays import Floats
from .problem import Problem
from .subsets import pattern_of


def column_means(problem: Problem) -> Floats:
    """A column with no samples gets the mean of all."""
    counts, sums = problem.operator.degrees[1], _sums(problem, problem.measurements)
    return np.where(counts > 0, sums / np.maximum(counts, 1), sums.sum() / counts.sum())


def column_spreads(problem: Problem) -> Floats:
    """Standard deviations. A column that shows none gets the others' typical one."""
    counts, means = problem.operator.degrees[1], column_means(problem)
    deviations = means[pattern_of(problem).cols]
    deviations -= problem.measurements
    spreads = np.sqrt(
        _sums(problem, np.square(deviations, out=deviations)) / np.maximum(counts - 1, 1)
    )
    varies = spreads > 1e-12 * np.abs(means)
    if not varies.any():
        return np.full(len(counts), np.sqrt(problem.mean_square))
    # A few samples can agree by chance, so each spread leans on the typical one as on one more.
    logs = np.log(spreads, where=varies, out=np.zeros(len(counts)))
    trust = varies * (counts - 1) ** 2
    return np.asarray(np.exp((trust * logs + 4 * np.median(logs[varies])) / (trust + 4)))


def _sums(problem: Problem, values: Floats) -> Floats:
    return problem.operator.adjoint(values).transposed_times(np.ones((problem.shape[0], 1)))[:, 0]
