"""The low-rank models that the default chooses among: one sweep, under different assumptions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.random import Generator

from ...linalg.lowrank import LowRank
from ...problems.columns import column_means, column_spreads
from ...problems.problem import Problem
from ...problems.subsets import pattern_of
from ..base import Solver, Step
from .search import SETTLED, find_rank, settle, trim
from .starts import MOST_SWEEPS, from_core
from .state import AdaptiveState
from .uneven import UnevenState


@dataclass(frozen=True, kw_only=True)
class FactorModel(Solver):
    """Its steps end once the noise level has settled. `rank` is a limit."""

    standardised: bool = False  # each column has a centre and a scale; that takes one of the rank
    heavy_tails: bool = False
    from_core: bool = False
    start: LowRank | None = None  # the same model's fit of most of these samples

    @property
    def has_even_noise(self) -> bool:
        return not (self.standardised or self.heavy_tails)

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        n, largest = problem.shape[1], self.largest_rank(problem) - self.standardised
        shift, scales = np.zeros(n), np.ones((n, 1))
        if self.standardised:
            shift, scales = column_means(problem), column_spreads(problem)[:, None]
            cols = pattern_of(problem).cols
            values = (problem.measurements - shift[cols]) / scales[cols, 0]
            problem = Problem(problem.operator, values)
        state = AdaptiveState(problem, rng)
        if not self.has_even_noise:
            state = UnevenState(problem, rng, self.standardised, self.heavy_tails)
        sweeps: Iterator[None] = iter(())
        if self.start:
            right = self.start.right.copy()
            right[:, -1:] -= shift[:, None]
            state.start_from(LowRank(self.start.left, right / scales))
            sweeps = settle(state)
        elif self.from_core:
            sweeps = chain(from_core(state, largest, rng), settle(state))
        last = settle(state, SETTLED / 10 if self.start else SETTLED)
        for _ in islice(chain(sweeps, find_rank(state, largest), last, trim(state)), MOST_SWEEPS):
            estimate = state.estimate
            right = estimate.right * scales
            right[:, -1:] += shift[:, None]
            sigma = math.sqrt(state.noise) * float(np.exp(np.log(scales).mean()))
            yield Step(LowRank(estimate.left, right), details={"sigma": sigma})


@dataclass(frozen=True, kw_only=True)
class Means(Solver):
    """Each column's mean, drawn towards the mean of all as far as they differ only by chance."""

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        values, counts = problem.measurements, problem.operator.degrees[1]
        means = column_means(problem)
        chance = column_spreads(problem) ** 2 / np.maximum(counts, 1)
        real = max(float(np.mean((means - values.mean()) ** 2 - chance)), 0.0)
        means = values.mean() + (means - values.mean()) * real / (real + chance)
        estimate = LowRank(np.ones((problem.shape[0], 1)), means[:, None])
        sigma = problem.misfit(estimate) / math.sqrt(len(values))
        yield Step(estimate, details={"sigma": sigma})
