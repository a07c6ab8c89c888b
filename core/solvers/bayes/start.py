"""Where both Bayesian solvers start: a short pilot fit finds the data's scales.

The pilot is variational Bayes with no prior on gamma. It shares nothing with the default solver,
so that improving that one cannot move the papers' figures.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...linalg.lowrank import LowRank
from ...problems.problem import Problem
from ..base import SMALLEST_NOISE, spectral_estimate
from .mean_field import GaussianRows, update_factors
from .priors import Prior, column_squares

FIRST_COLUMNS = 6
FEWEST_SWEEPS, MOST_SWEEPS = 4, 40  # after adding columns
SETTLED = 0.01  # the share by which the noise variance still falls in a sweep
FAINT = 0.4  # of the noise's strongest direction: such a column counts as switched off


@dataclass(frozen=True, eq=False)
class Start:
    matrix: LowRank
    noise: float  # the variance
    prior: Prior
    faint: float  # a column with a smaller gamma would be lost in the noise

    def details(self, precisions: Floats, noise: float) -> dict[str, float | list[float]]:
        return {"sigma": math.sqrt(noise), "gammas": (1 / precisions).tolist()}

    def note(self, active: int) -> str:
        return f"{active} of its {self.matrix.rank} columns are switched on. {self.prior}"

    def everywhere(self, noise: float) -> LowRank:
        m, n = self.matrix.shape
        return LowRank(np.broadcast_to(noise, (m, 1)), np.broadcast_to(1.0, (n, 1)))

    def active(self, precisions: Floats, squares: Floats) -> int:
        """The columns that are switched on: neither faint in their prior, nor in themselves."""
        gammas = np.minimum(1 / precisions, squares / sum(self.matrix.shape))
        return int(np.count_nonzero(gammas > self.faint))


def strongest_noise(problem: Problem, noise: float) -> float:
    """The largest singular value that noise of this variance would give a fit."""
    return problem.noise_edge(math.sqrt(noise)) / problem.operator.gain


def pilot(problem: Problem, columns: int, rng: Generator) -> tuple[LowRank, float]:
    """A fit of at most `columns` columns, all clear of the noise, and the noise variance."""
    fitted, noise = LowRank.zero(problem.shape), problem.mean_square
    while (rank := fitted.rank) < columns and problem.norm:
        # Weak columns show only once the strong ones are fitted, so they come in batches.
        extra = min(max(FIRST_COLUMNS, rank), columns - rank)
        more = spectral_estimate(problem, problem.residual(fitted), extra, rng)
        fitted, noise = _settle(problem, fitted + LowRank(more.left / 2, more.right), noise)
        svd = fitted.svd()
        clear = svd.values > FAINT * strongest_noise(problem, noise)
        fitted = svd.top(int(clear.sum())).matrix()
        if fitted.rank <= rank:
            break
    return fitted, noise


def _settle(problem: Problem, fitted: LowRank, noise: float) -> tuple[LowRank, float]:
    right, squares = GaussianRows.certain(fitted.right), column_squares(fitted)
    least = SMALLEST_NOISE * problem.mean_square
    for sweep in range(1, MOST_SWEEPS + 1):
        precisions = sum(problem.shape) / (squares + math.sqrt(least) * 1e-6)
        factors = update_factors(problem, right, precisions, noise)
        right, squares = factors.right, factors.squares
        before, noise = noise, max(factors.squared_error / problem.operator.size, least)
        if sweep >= FEWEST_SWEEPS and abs(1 - noise / before) < SETTLED:
            break
    return factors.mean, noise
