"""Normalised iterative hard thresholding."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..linalg.lowrank import LowRank
from ..linalg.maps import Sum
from ..linalg.svd import truncated_svd
from ..problems.problem import Problem
from .base import FixedRankSolver, Step
from .colours import Colour
from .svp import PowerSteps


@dataclass(frozen=True, kw_only=True)
class NIHT(FixedRankSolver):
    """SVP with the step that would be exact if the left singular vectors were right.

    Problem:  minimise ||A(X) - b||^2 over rank(X) <= k.
    Update:   E = A*(b - A(X)); eta = ||U U^T E||^2 / ||A(U U^T E)||^2; X <- P_k(X + eta E).
    Cost:     O(samples k + (m + n) k^2).
    Paper:    Tanner & Wei, Normalized Iterative Hard Thresholding for Matrix Completion (2013).
    """

    name = "niht"
    label = "NIHT"
    colour = Colour.LAVENDER

    power_steps: PowerSteps = 1

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        operator = problem.operator
        estimate, residual = LowRank.zero(problem.shape), problem.measurements
        svd = truncated_svd(operator.adjoint(residual), self.rank, rng, steps=self.power_steps)
        while True:
            gradient, u = operator.adjoint(residual), svd.top(self.rank).u
            along = LowRank(u, gradient.transposed_times(u))
            measured = float(np.linalg.norm(operator.forward(along)))
            eta = (float(np.linalg.norm(along.right)) / measured) ** 2 if measured else 0.0
            moved = Sum(estimate, eta, gradient)
            svd = truncated_svd(moved, self.rank, rng, svd, steps=self.power_steps)
            estimate = svd.top(self.rank).matrix()
            residual = problem.residual(estimate)
            yield Step(estimate, float(np.linalg.norm(residual)), details={"step": eta})
