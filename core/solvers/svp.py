"""Singular value projection and its two Newton variants."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator

from ..linalg.lowrank import LowRank, ThinSVD
from ..linalg.maps import Sum
from ..linalg.svd import truncated_svd
from ..options import Option
from ..problems.problem import Problem
from .base import FixedRankSolver, Step
from .colours import Colour
from .step_size import StepRule, StepSize

PowerSteps = Annotated[
    int, Option("Power steps", "Block power steps for each SVD; more make it more exact.", 1, 50)
]


@dataclass(frozen=True, kw_only=True)
class SVP(FixedRankSolver):
    """Take a gradient step, then project back onto the matrices of rank k.

    Problem:  minimise ||A(X) - b||^2 over rank(X) <= k. A takes the measurements b; in matrix
              completion it picks out the observed entries, a share p of all.
    Update:   X <- P_k(X + eta A*(b - A(X))), from X = 0, with eta = 3 / (4 p). A* puts each value
              back in its place, and P_k keeps the top k singular values.
    Cost:     O(samples k + (m + n) k^2).
    Paper:    Jain, Meka & Dhillon, Guaranteed Rank Minimization via Singular Value Projection
              (2010). Two departures: P_k is a warm-started power step rather than a Lanczos run,
              and by default a step that raises the residual is redone with half the eta.
    """

    name = "svp"
    label = "SVP"
    colour = Colour.VERMILION
    handles: ClassVar[tuple[str, ...]] = ("entries", "measurements", "regression")

    step: StepRule = "safeguarded"
    power_steps: PowerSteps = 1

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        operator, p = problem.operator, problem.operator.gain
        eta = StepSize(self.step, 3 / (4 * p), operator)
        estimate, svd = LowRank.zero(problem.shape), None
        residual, error = problem.measurements, problem.norm
        while True:  # the run decides when to stop
            # The gradient step. Low-rank plus sparse is never added up, only multiplied by.
            moved = Sum(estimate, eta.value, operator.adjoint(residual))
            # The projection. The last step's singular vectors are nearly this one's.
            new_svd = truncated_svd(moved, self.rank, rng, start=svd, steps=self.power_steps)
            candidate = self.refit(problem, new_svd.top(self.rank))
            new_residual = problem.residual(candidate)
            new_error = float(np.linalg.norm(new_residual))
            if eta.halve_if_worse(error, new_error):
                continue
            estimate, svd, residual, error = candidate, new_svd, new_residual, new_error
            yield Step(estimate, error, details={"step": eta.value})

    @property
    def is_steady(self) -> bool:
        return self.step == "safeguarded" and not self.is_own()

    def refit(self, problem: Problem, projection: ThinSVD) -> LowRank:
        """SVP takes the projection as it is; the Newton variants below improve on it."""
        return projection.matrix()


@dataclass(frozen=True, kw_only=True)
class SVPNewton(SVP):
    """Keep SVP's singular vectors, and refit the whole k x k core by least squares.

    Update:   U, V from SVP's step; S = argmin ||A(U S V^T) - b||^2; X <- U S V^T.
    Cost:     O(samples k^2 + m k^4 + k^6), or conjugate gradients at high rank.
    Paper:    Jain, Meka & Dhillon (2010).
    """

    name = "svp-newton"
    label = "SVP-Newton"
    colour = Colour.PURPLE
    handles = ("entries", "measurements")

    def refit(self, problem: Problem, projection: ThinSVD) -> LowRank:
        u, v = projection.u, projection.v
        return LowRank(u @ problem.operator.fit_core(problem.measurements, u, v), v.copy())


@dataclass(frozen=True, kw_only=True)
class SVPNewtonD(SVP):
    """Keep SVP's singular vectors, and refit only the singular values by least squares.

    Update:   as SVP-Newton, with S diagonal.
    Cost:     O(samples k^2 + k^3).
    Paper:    Jain, Meka & Dhillon (2010).
    """

    name = "svp-newtond"
    label = "SVP-NewtonD"
    colour = Colour.ORANGE
    handles = ("entries", "measurements")

    def refit(self, problem: Problem, projection: ThinSVD) -> LowRank:
        u, v = projection.u, projection.v
        return LowRank(u * problem.operator.fit_weights(problem.measurements, u, v), v.copy())
