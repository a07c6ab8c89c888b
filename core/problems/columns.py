"""The mean and the spread of each column's samples."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats
from ..linalg.kernels.sparse_kernels import column_moments
from .entries import Entries
from .problem import Problem


@dataclass(frozen=True, eq=False)
class Columns:
    means: Floats  # a column with no samples has the mean of all
    spreads: Floats  # standard deviations; a column that shows none has the typical one

    @classmethod
    def of(cls, problem: Problem) -> Self:
        assert isinstance(problem.operator, Entries)
        counts, moments = problem.operator.degrees[1], np.zeros((problem.shape[1], 3))
        moments[:, 0] = np.nan
        column_moments(problem.operator.pattern.cols, problem.measurements, moments)
        origins, sums, squares = np.nan_to_num(moments).T
        shifts = sums / np.maximum(counts, 1)
        means = origins + shifts
        spreads = np.sqrt(np.maximum(squares - sums * shifts, 0) / np.maximum(counts - 1, 1))
        means[counts == 0] = np.average(means, weights=counts)
        varies = spreads > 1e-12 * np.abs(means)
        if not varies.any():
            return cls(means, np.full(len(counts), np.sqrt(problem.mean_square)))
        # A few samples can agree by chance, so their spread leans on the typical one.
        logs = np.log(spreads, where=varies, out=np.zeros(len(counts)))
        trust = varies * (counts - 1) ** 2
        return cls(means, np.exp((trust * logs + 4 * np.median(logs[varies])) / (trust + 4)))
