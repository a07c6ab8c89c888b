"""Regularised alternating least squares."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..linalg.lowrank import LowRank
from ..options import Option
from ..problems.problem import Problem
from .base import SMALLEST_NOISE, FixedRankSolver, Step, spectral_estimate
from .colours import Colour


@dataclass(frozen=True, kw_only=True)
class ALS(FixedRankSolver):
    """Fit one factor by ridge regression with the other held still, and take turns.

    Problem:  minimise ||A(L R^T) - b||^2 + ridge (||L||^2 + ||R||^2).
    Update:   L <- argmin over L, then R <- argmin over R, from P_k(A*(b)) / p split evenly.
    Cost:     O(samples k^2 + (m + n) k^3).
    Paper:    the baseline of Jain, Meka & Dhillon (2010), who give no ridge. Unless one is set,
              it follows the residual here, so it vanishes on exact data and guards noisy data.
    """

    name = "als"
    label = "ALS"
    colour = Colour.GREEN

    ridge: Annotated[
        float | None,
        Option("Ridge", "The penalty λ on the factors. By default it follows the residual.", 0),
    ] = None

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        right = spectral_estimate(problem, problem.measurements, self.rank, rng).right
        error = problem.norm / 2
        while True:
            ridge = self._ridge(problem, error)
            left = fit_left(problem, right, np.full(self.rank, ridge))
            right = fit_left(problem.transposed, left, np.full(self.rank, ridge))
            estimate = LowRank(left, right)
            error = problem.misfit(estimate)
            yield Step(estimate, error, details={"ridge": ridge})
            # Rebalancing keeps the product and lowers the penalty, which sweeps do only slowly.
            right = estimate.svd().matrix().right

    def _ridge(self, problem: Problem, error: float) -> float:
        scale = problem.noise_edge(np.sqrt(problem.mean_square))
        # The ridge acts as a threshold on singular values. It is the noise's largest when the
        # data are all noise, and falls faster than the noise when they are not.
        unexplained = error / (problem.norm or 1.0)
        if problem.degrees_of_freedom(self.rank) > problem.operator.size:
            unexplained = 1.0  # anything can be fitted, so a small residual proves nothing
        ridge = scale * unexplained**1.5 if self.ridge is None else self.ridge
        return float(max(ridge, SMALLEST_NOISE * scale))


def fit_left(problem: Problem, right: Floats, ridge: Floats) -> Floats:
    """The left factor that fits best beside `right`."""
    return problem.operator.fit_factor(problem.measurements, right, ridge).factor
