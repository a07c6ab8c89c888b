"""Soft-Impute, the nuclear-norm estimator."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..linalg.lowrank import LowRank
from ..linalg.maps import Sum
from ..linalg.svd import soft_threshold, spectral_norm
from ..problems.problem import Problem
from .base import Sigma, Solver, Step
from .colours import Colour
from .svt import Threshold

DESCENT = 0.9


@dataclass(frozen=True, kw_only=True)
class SoftImpute(Solver):
    """Fill the blanks from the estimate, and shrink the filled matrix's singular values.

    Problem:  minimise ||P(X) - b||^2 / 2 + lambda ||X||_*.
    Update:   X <- D_lambda(X + P(b - X)), with lambda coming down from where X = 0 to its target.
              Given a rank, the target is the least lambda that keeps to it; given neither that
              nor lambda, it is the noise's largest singular value.
    Cost:     O(samples r + (m + n) r^2) at the current rank r. The step is 1, not 1 / p, so it is
              slow when samples are few.
    Paper:    Mazumder, Hastie & Tibshirani, Spectral Regularization Algorithms for Learning Large
              Incomplete Matrices (2010). Lambda falls a little at every step, not in stages.
    """

    name = "soft-impute"
    label = "Soft-Impute"
    colour = Colour.BROWN
    handles = ("entries",)
    wants_sigma = True

    threshold: Threshold = None
    sigma: Sigma = None

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        operator, step = problem.operator, problem.operator.safe_step
        estimate, svd = LowRank.zero(problem.shape), None
        residual, error = problem.measurements, problem.norm
        level = spectral_norm(operator.adjoint(residual), rng)
        while True:
            target = self._target(problem, error)
            wanted = max(target, DESCENT * level)
            filled = Sum(estimate, step, operator.adjoint(residual))
            shrunk, used, svd = soft_threshold(
                filled, step * wanted, self.largest_rank(problem), rng, svd
            )
            estimate, level = shrunk.matrix(), used / step
            residual = problem.residual(estimate)
            error = float(np.linalg.norm(residual))
            descending = wanted > target and used <= step * wanted
            yield Step(estimate, error, {"threshold": level}, may_rest=descending)

    def _target(self, problem: Problem, error: float) -> float:
        if self.threshold or self.rank:
            return self.threshold or 0.0
        sigma = error / math.sqrt(problem.operator.size) if self.sigma is None else self.sigma
        return problem.noise_edge(sigma)
