"""Variational Bayes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from numpy.random import Generator

from ...estimates.posterior import Gaussians
from ...problems.problem import Problem
from ..base import SMALLEST_NOISE, Step
from ..colours import Colour
from ..diagnostics import (
    COLUMN_VARIANCES,
    COVERAGE,
    NOISE_LEVEL,
    STRUCTURE,
    Diagnostic,
)
from .mean_field import Factors, GaussianRows, update_factors
from .model import BayesianSolver
from .priors import Prior, column_squares

ELBO = Diagnostic(
    "ELBO",
    "Lower bound, nats",
    {"elbo": "ELBO"},
    about="The evidence lower bound: it rises as the fit nears the true posterior.",
)


@dataclass(frozen=True, kw_only=True)
class VariationalBayes(BayesianSolver):
    """Approximate the posterior by independent Gaussian rows, and improve each factor in turn.

    Model:    as the Gibbs sampler's.
    Update:   ALS in which the other factor's covariances are added to each Gram matrix, then
              E[1 / gamma] and sigma. Each update raises the evidence lower bound (ELBO).
              The factors' update is in `mean_field`, and gamma's in `priors`.
    Cost:     about twice ALS. Its intervals are too narrow, as it ignores all dependence.
    Paper:    Alquier, Bayesian Estimation of Low-rank Matrices (2014).
    """

    name = "vb"
    label = "Variational Bayes"
    colour = Colour.VIOLET
    diagnostics = (COLUMN_VARIANCES, COVERAGE, ELBO, NOISE_LEVEL, *STRUCTURE)
    usual_iterations = 300

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        start, count = self.start(problem, rng), problem.operator.size
        prior, noise, bound = start.prior, start.noise, -math.inf
        right = GaussianRows.certain(start.matrix.right)
        precisions = prior.mean_precision(column_squares(start.matrix))
        while True:
            # Each update is the best for one part of the approximation, with the rest held still.
            factors = update_factors(problem, right, precisions, noise / self.temperature)
            right, precisions = factors.right, prior.mean_precision(factors.squares)
            if self.learns_noise:
                noise = max(factors.squared_error / count, SMALLEST_NOISE * problem.mean_square)
            before, bound = bound, lower_bound(factors, prior, noise / self.temperature, count)

            active = start.active(precisions, factors.squares)
            covariances = factors.left.covariances, factors.right.covariances
            yield Step(
                Gaussians(factors.mean, active, start.everywhere(noise), *covariances),
                problem.misfit(factors.mean),
                start.details(precisions, noise) | {"elbo": bound},
                start.note(active),
                # Per measurement, the rise in the bound does not depend on the data's units.
                change=(bound - before) / count / 10,
            )


def lower_bound(factors: Factors, prior: Prior, noise: float, count: int) -> float:
    """The ELBO: E[log likelihood] + E[log prior] + entropy, all under the approximation."""
    likelihood = -(count * math.log(2 * math.pi * noise) + factors.squared_error / noise) / 2
    plausibility = float(prior.log_evidence(factors.squares).sum())
    return likelihood + plausibility + factors.left.entropy + factors.right.entropy
