"""The low-rank models that the default chooses among: one sweep, under different assumptions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...linalg.lowrank import LowRank
from ...problems.columns import Columns
from ...problems.problem import Problem
from ...problems.subsets import pattern_of
from ..base import Solver, Step
from .search import SETTLED, affordable_rank, find_rank, settle, trim
from .starts import Start
from .state import AdaptiveState
from .uneven import UnevenState


@dataclass(frozen=True, kw_only=True)
class FactorModel(Solver):
    """Its steps end once the noise level has settled. `rank` is a limit."""

    standardised: bool = False  # each column has a centre and a scale; that takes one of the rank
    heavy_tails: bool = False
    hasty: bool = False  # learn the noise before the signal, lest very noisy rows pass for signal
    start: Start | None = None  # other than one SVD
    warm: LowRank | None = None  # a fit of most of these samples, to go on from

    @property
    def has_even_noise(self) -> bool:
        return not (self.standardised or self.heavy_tails)

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        n, largest = problem.shape[1], self.largest_rank(problem) - self.standardised
        shift, scales = np.zeros(n), np.ones((n, 1))
        if self.standardised:
            columns, cols = Columns.of(problem), pattern_of(problem).cols
            shift, scales = columns.means, columns.spreads[:, None]
            values = (problem.measurements - shift[cols]) / scales[cols, 0]
            problem = Problem(problem.operator, values)
        state = AdaptiveState(problem, rng)
        if not self.has_even_noise:
            state = UnevenState(problem, rng, self.standardised, self.heavy_tails)
        if self.warm:
            right = self.warm.right.copy()
            right[:, -1:] -= shift[:, None]
            state.start_from(LowRank(self.warm.left, right / scales))
        for _ in self._fit(problem, state, largest):
            estimate = state.estimate
            right = estimate.right * scales
            right[:, -1:] += shift[:, None]
            sigma = math.sqrt(state.noise) * float(np.exp(np.log(scales).mean()))
            yield Step(LowRank(estimate.left, right), details={"sigma": sigma})

    def _fit(self, problem: Problem, state: AdaptiveState, largest: int) -> Iterator[None]:
        if self.hasty and isinstance(state, UnevenState):
            state.learns_noise = True
        if not self.warm:
            if self.start:
                first = AdaptiveState(problem, state.rng)
                yield from self.start(first, largest)
                state.start_from(first.estimate)
                yield from settle(state, SETTLED / 5)
                state.keep(state.evidence() > 0)
            yield from find_rank(state, largest)
        if isinstance(state, UnevenState):
            yield from settle(state) if self.warm else ()
            state.learns_noise = True
        if self.warm or isinstance(state, UnevenState):
            yield from settle(state)
            yield from find_rank(state, largest)
        yield from settle(state, SETTLED / 10 if self.warm else SETTLED)
        yield from trim(state)


@dataclass(frozen=True, kw_only=True)
class Bold(FactorModel):
    """All `rank` columns, with little caution. Scarce samples give real columns little evidence."""

    def _fit(self, problem: Problem, state: AdaptiveState, largest: int) -> Iterator[None]:
        if not self.warm:
            yield from self.start(state, largest) if self.start else ()
            state.add_columns(max(min(largest, affordable_rank(problem)) - state.rank, 0))
        yield from settle(state, SETTLED / 5, caution=0.3)


@dataclass(frozen=True, kw_only=True)
class Means(Solver):
    """Each column's mean, drawn towards the mean of all as far as they differ only by chance."""

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        values, counts = problem.measurements, problem.operator.degrees[1]
        columns = Columns.of(problem)
        means, chance = columns.means, columns.spreads**2 / np.maximum(counts, 1)
        real = max(float(np.mean((means - values.mean()) ** 2 - chance)), 0.0)
        means = values.mean() + (means - values.mean()) * real / (real + chance)
        estimate = LowRank(np.ones((problem.shape[0], 1)), means[:, None])
        if not _has_level(values, real / chance.mean(), len(means)):
            estimate = LowRank.zero(problem.shape)
        sigma = problem.misfit(estimate) / math.sqrt(len(values))
        yield Step(estimate, details={"sigma": sigma})


def _has_level(values: Floats, excess: float, columns: int) -> bool:
    """Whether the mean of all, or the means' `excess` of variance over chance, is clearly not 0."""
    overall = abs(values.mean()) * math.sqrt(len(values))
    return bool(overall > 2 * values.std() or excess * math.sqrt(columns / 2) > 2)
