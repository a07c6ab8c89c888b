"""The Gibbs sampler."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from numpy.random import Generator

from ...arrays import Floats
from ...estimates.posterior import Draws
from ...linalg.lowrank import LowRank
from ...problems.operator import Uncertainty
from ...problems.problem import Problem
from ..base import SMALLEST_NOISE, Step
from ..colours import Colour
from ..diagnostics import (
    COLUMN_VARIANCES,
    COVERAGE,
    EFFECTIVE_DRAWS,
    NOISE_LEVEL,
    STRUCTURE,
)
from .chain import BurnIn, Chain, Megabytes
from .model import BayesianSolver
from .priors import Prior, column_squares


@dataclass(frozen=True, kw_only=True)
class Gibbs(BayesianSolver):
    """Draw each factor given the other, then the columns' variances; average the products.

    Model:    b = A(M N^T) + N(0, sigma^2), and column l of M and N is N(0, gamma_l).
    Update:   M given N is ALS's ridge regression plus Gaussian noise, with the ridge
              sigma^2 / gamma_l; likewise N; then gamma, from the prior's conditional; then sigma.
    Cost:     as ALS. `rank` is the number of columns K, 20 by default.
    Paper:    Alquier, Bayesian Estimation of Low-rank Matrices (2014). There the user sets the
              prior's constants; here any that are not given follow the data's scale.
    """

    name = "gibbs"
    label = "Gibbs sampler"
    colour = Colour.PINK
    diagnostics = (COLUMN_VARIANCES, COVERAGE, EFFECTIVE_DRAWS, NOISE_LEVEL, *STRUCTURE)
    samples = True
    usual_iterations = 300

    burn_in: BurnIn = 50
    megabytes: Megabytes = 600

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        start, chain = self.start(problem, rng), Chain(self.burn_in, self.megabytes)
        draw, noise = start.matrix, start.noise
        while True:
            draw, precisions = sweep(problem, draw, start.prior, noise / self.temperature, rng)
            error = problem.misfit(draw)
            if self.learns_noise:
                least = SMALLEST_NOISE * problem.mean_square
                noise = draw_noise(error, problem.operator.size, least, rng)
            active = start.active(precisions, column_squares(draw))
            posterior = Draws(draw, active, start.everywhere(noise), chain.add(draw))
            yield Step(posterior, error, start.details(precisions, noise), start.note(active))


def sweep(
    problem: Problem, draw: LowRank, prior: Prior, noise: float, rng: Generator
) -> tuple[LowRank, Floats]:
    """New precisions 1 / gamma, then new factors."""
    precisions = prior.draw_precision(column_squares(draw), rng)
    left = _draw_left(problem, draw.right, precisions, noise, rng)
    return LowRank(left, _draw_left(problem.transposed, left, precisions, noise, rng)), precisions


def _draw_left(
    problem: Problem, right: Floats, precisions: Floats, noise: float, rng: Generator
) -> Floats:
    jitter = Uncertainty(noise=rng.normal(0, math.sqrt(noise), (problem.shape[0], len(precisions))))
    operator, values = problem.operator, problem.measurements
    return operator.infer_factor(values, right, noise * precisions, jitter).factor


def draw_noise(error: float, count: int, scale: float, rng: Generator) -> float:
    """sigma^2 given the residual's norm, under the prior 1 / sigma^2 ~ Gamma(1, rate `scale`)."""
    return (scale + error**2 / 2) / rng.gamma(1 + count / 2)
