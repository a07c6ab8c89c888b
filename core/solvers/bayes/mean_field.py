"""The mean-field approximation: every row of M and of N is an independent Gaussian."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Floats
from ...linalg.lowrank import LowRank
from ...linalg.packed import diagonals, pair_products
from ...problems.operator import Uncertainty
from ...problems.problem import Problem


@dataclass(frozen=True, eq=False)
class GaussianRows:
    """What is believed about one factor."""

    means: Floats
    covariances: Floats  # one for each row; see `linalg.packed`
    entropy: float  # less log(2 pi) / 2 for each entry, which cancels against the prior's

    @classmethod
    def certain(cls, means: Floats) -> Self:
        return cls(means, np.zeros_like(pair_products(means)), -math.inf)

    @property
    def squares(self) -> Floats:
        """Each column's expected sum of squares: E[x^2] is the mean squared plus the variance."""
        squares: Floats = (self.means**2 + diagonals(self.covariances)).sum(axis=0)
        return squares


@dataclass(frozen=True, eq=False)
class Factors:
    """What is believed about M and N, and how well they fit."""

    left: GaussianRows
    right: GaussianRows
    squared_error: float  # the expected ||b - A(M N^T)||^2

    @property
    def mean(self) -> LowRank:
        return LowRank(self.left.means, self.right.means)

    @property
    def squares(self) -> Floats:
        """S for each column: its expected sum of squares over both factors."""
        return self.left.squares + self.right.squares


def update_factors(
    problem: Problem, right: GaussianRows, precisions: Floats, noise: float
) -> Factors:
    """The best M given N, then the best N given that M. `precisions` are E[1 / gamma]."""
    left, _ = _update_left(problem, right, precisions, noise)
    right, squared_error = _update_left(problem.transposed, left, precisions, noise)
    return Factors(left, right, squared_error)


def _update_left(
    problem: Problem, right: GaussianRows, precisions: Floats, noise: float
) -> tuple[GaussianRows, float]:
    """A ridge regression for each row i, and the expected squared error that results.

    With sums over the row's samples j, Q = diag(ridge) + sum (n_j n_j^T + W_j) and
    h = sum Y_ij n_j. The row's mean is Q^-1 h, and its covariance is noise x Q^-1.
    """
    ridge, doubt = noise * precisions, Uncertainty(covariances=right.covariances)
    fit = problem.operator.infer_factor(problem.measurements, right.means, ridge, doubt)
    assert fit.inverse is not None
    entropy = (fit.factor.size * (1 + math.log(noise)) - fit.log_det) / 2
    left = GaussianRows(fit.factor, noise * fit.inverse, entropy)
    # Error plus penalty is ||b||^2 - h^T Q^-1 h at the mean, and each entry's spread adds the
    # noise variance to it. That spares a pass over the samples.
    with_penalty = problem.norm**2 - fit.explained + noise * fit.factor.size
    return left, max(with_penalty - float(ridge @ left.squares), 0.0)
