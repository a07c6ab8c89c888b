"""From a solver's estimate back to ratings, by the training's codes."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats, Indices
from ..estimates.moments import Moments, predictive
from ..estimates.posterior import Draws, Posterior
from ..estimates.protocol import Estimate
from ..linalg.lowrank import LowRank
from .training import Query, Training

DRAWS_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class Predictor:
    training: Training
    estimate: Estimate

    @cached_property
    def matrices(self) -> tuple[LowRank, ...]:
        """Those whose mean is the estimate: a chain's draws, or else just one."""
        estimate = self.estimate
        if isinstance(estimate, Draws) and estimate.draws:
            return estimate.draws
        return (estimate.current if isinstance(estimate, Posterior) else estimate.svd().matrix(),)

    @cached_property
    def noise(self) -> LowRank:
        """Each rating's variance about its prediction."""
        if isinstance(self.estimate, Posterior):
            return self.estimate.noise
        # A fit's own residual understates the noise, so take the baseline's.
        users, items = self.estimate.shape
        return LowRank(np.full((users, 1), self.training.problem.mean_square), np.ones((items, 1)))

    def thinned(self, most: int) -> Self:
        """With at most this many of a chain's draws, evenly spaced."""
        if not isinstance(self.estimate, Draws) or len(self.estimate.draws) <= most:
            return self
        draws = self.estimate.draws[:: math.ceil(len(self.estimate.draws) / most)]
        return replace(self, estimate=replace(self.estimate, draws=draws))

    def predict(self, rows: Indices, cols: Indices) -> Floats:
        query = Query(self.training, rows, cols)
        return query.finish(self.estimate.predict(*query.pairs), None)[0]

    def moments(self, rows: Indices, cols: Indices) -> tuple[Floats, Floats | None]:
        """Predictions and, from a Bayesian solver, the standard deviations of new ratings."""
        query = Query(self.training, rows, cols)
        return query.finish(*predictive(Moments(query.view), self.estimate, query.view))

    def unclipped(self, rows: Indices, cols: Indices) -> tuple[Floats, Floats]:
        """For ranking, where clipping would make the best all equal: predictions, and the noise's
        standard deviations. `cols` has a row for each of `rows`."""
        training, pairs = self.training, (np.repeat(rows, cols.shape[1]), cols.ravel())
        query = Query(training, *pairs)
        means = training.biases.offsets(*pairs)
        means[query.known] = query.offsets + self.estimate.predict(*query.pairs)
        deviations = np.full(len(means), training.stranger_deviation)
        deviations[query.known] = np.sqrt(query.view(self.noise))
        return means.reshape(cols.shape), deviations.reshape(cols.shape)

    def whole_rows(self, rows: Indices) -> Floats:
        """Unclipped predictions of every item."""
        training, matrices = self.training, self.matrices
        cols = np.arange(training.ratings.shape[1])
        total = np.zeros((len(rows), len(cols)))
        for start in range(0, len(matrices), DRAWS_AT_ONCE):
            group = matrices[start : start + DRAWS_AT_ONCE]
            left = np.hstack([matrix.left[rows] for matrix in group])
            total += left @ np.hstack([matrix.right for matrix in group]).T
        total = total / len(matrices) + training.baseline.offsets(rows[:, None], cols)
        total[rows < 0] = training.biases.offsets(np.array([-1]), cols)
        return total
