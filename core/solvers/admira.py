"""Atomic decomposition for minimum rank approximation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..linalg.lowrank import LowRank
from ..linalg.svd import truncated_svd
from ..problems.problem import Problem
from .base import FixedRankSolver, Step
from .colours import Colour
from .svp import PowerSteps


@dataclass(frozen=True, kw_only=True)
class ADMiRA(FixedRankSolver):
    """Pool the current rank-one atoms with the residual's best, refit them, and keep the best k.

    Problem:  minimise ||A(X) - b||^2 over rank(X) <= k.
    Update:   add the top 2k singular pairs of A*(b - A(X)) to the k of X; fit one weight for
              each by least squares; X <- P_k of that fit.
    Cost:     O(samples k^2).
    Paper:    Lee & Bresler, ADMiRA: Atomic Decomposition for Minimum Rank Approximation (2010).
    """

    name = "admira"
    label = "ADMiRA"
    colour = Colour.PLUM

    power_steps: PowerSteps = 3

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        operator = problem.operator
        kept, residual = LowRank.zero(problem.shape).svd(), problem.measurements
        svd, stalled, best = None, 0, problem.norm
        while True:
            gradient = operator.adjoint(residual)
            svd = truncated_svd(gradient, 2 * self.rank, rng, svd, steps=self.power_steps)
            new = svd.top(2 * self.rank)
            u, v = np.hstack([kept.u, new.u]), np.hstack([kept.v, new.v])
            weights = operator.fit_weights(problem.measurements, u, v)
            kept = LowRank(u * weights, v).svd().top(self.rank)
            estimate = kept.matrix()
            residual = problem.residual(estimate)
            error = float(np.linalg.norm(residual))
            # Under noise the atoms never settle, so the paper stops when the residual does.
            stalled, best = (0, error) if error < best else (stalled + 1, best)
            yield Step(estimate, error, finished=stalled >= 10)
