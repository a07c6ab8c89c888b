"""Variational Bayes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...estimates.posterior import Gaussians
from ...linalg.lowrank import LowRank
from ...problems.operator import Uncertainty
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
from .model import BayesianSolver, column_squares

ELBO = Diagnostic("ELBO", "Lower bound, nats", {"elbo": "ELBO"})


@dataclass(frozen=True, kw_only=True)
class VariationalBayes(BayesianSolver):
    """Approximate the posterior by independent Gaussian rows, and improve each factor in turn.

    Model:    as the Gibbs sampler's.
    Update:   ALS in which the other factor's covariances are added to each Gram matrix, then
              E[1 / gamma] and sigma. Each update raises the evidence lower bound (ELBO).
    Cost:     about twice ALS. Its intervals are too narrow, as it ignores all dependence.
    Paper:    Alquier, Bayesian Estimation of Low-rank Matrices (2014).
    """

    name = "vb"
    label = "Variational Bayes"
    colour = Colour.ORANGE
    diagnostics = (COLUMN_VARIANCES, COVERAGE, ELBO, NOISE_LEVEL, *STRUCTURE)
    usual_iterations = 300
    formula = (
        r"V_i^{-1} = \text{diag}\,\mathbb E[1/\gamma] + 2\lambda \sum_j (n_j n_j^\top + W_j),\quad "
        r"m_i = 2\lambda V_i \sum_j Y_{ij} n_j,\quad \text{then } n_j, W_j, \text{ then } \gamma"
    )

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        start, count = self.start(problem, rng), problem.operator.size
        means, columns, noise = (
            [start.matrix.left, start.matrix.right],
            start.matrix.rank,
            start.noise,
        )
        covariances = [np.zeros((side, columns * (columns + 1) // 2)) for side in problem.shape]
        diagonal = np.arange(1, columns + 1).cumsum() - 1  # its places in a packed triangle
        precisions, before = start.prior.mean_precision(column_squares(start.matrix)), -math.inf
        while True:
            variance, entropy = noise / self.temperature, 0.0
            for side, view in enumerate((problem, problem.transposed)):
                other = Uncertainty(covariances=covariances[1 - side])
                ridge = variance * precisions
                fit = view.operator.infer_factor(view.measurements, means[1 - side], ridge, other)
                assert fit.inverse is not None
                means[side], covariances[side] = fit.factor, variance * fit.inverse
                entropy += (fit.factor.size * (1 + math.log(variance)) - fit.log_det) / 2
            mean = LowRank(*means)
            spreads = [each[:, diagonal].sum(axis=0) for each in covariances]
            squares = column_squares(mean) + spreads[0] + spreads[1]
            # The expected squared residual, by way of the normal equations just solved.
            right_squares = (mean.right**2).sum(axis=0) + spreads[1]
            expected = problem.norm**2 - fit.explained + variance * mean.right.size
            expected = max(expected - float(ridge @ right_squares), 0.0)
            precisions = start.prior.mean_precision(squares)
            if self.learns_noise:
                variance = noise = max(expected / count, SMALLEST_NOISE * problem.mean_square)
            bound = entropy + float(start.prior.log_evidence(squares).sum())
            bound -= (count * math.log(2 * math.pi * variance) + expected / variance) / 2
            active = start.active(precisions, squares)
            posterior = Gaussians(mean, active, start.everywhere(noise), *covariances)
            error = problem.misfit(mean)
            details = start.details(precisions, noise) | {"elbo": bound}
            note = f"{posterior.rank} of its {columns} columns are switched on."
            # Per measurement, the rise in the bound does not depend on the data's units.
            yield Step(posterior, error, details, note, change=(bound - before) / count / 10)
            before = bound
