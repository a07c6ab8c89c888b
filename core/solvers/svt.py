"""Singular value thresholding."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from ..linalg.svd import soft_threshold, spectral_norm
from ..options import Option
from ..problems.problem import Problem
from .base import Sigma, Solver, Step
from .colours import Colour
from .step_size import StepRule, StepSize

Threshold = Annotated[
    float | None,
    Option(
        "Threshold",
        "What is taken off each singular value. By default it follows the data; with a rank, "
        "it is raised until it gives that rank.",
        positive=True,
    ),
]
ASSUMED_RANK = 5  # only scales the default threshold


@dataclass(frozen=True, kw_only=True)
class SVT(Solver):
    """Pile up the residuals, and shrink the pile's singular values by a large threshold.

    Problem:  minimise tau ||X||_* + ||X||^2 / 2 subject to A(X) = b.
    Update:   X = D_tau(A*(y)); y <- y + delta (b - A(X)), with delta = 1.2 / p. Kicking skips the
              first steps, in which X stays 0. Given the noise level, it stops when the residual
              has fallen to it; otherwise it goes on to fit the noise, and its rank keeps rising.
    Cost:     O(samples r + (m + n) r^2) at the current rank r.
    Paper:    Cai, Candes & Shen, A Singular Value Thresholding Algorithm for Matrix Completion
              (2010). Departures: tau follows the data's scale, rises to hold a given rank, and
              by default delta is halved when the residual jumps.
    """

    name = "svt"
    label = "SVT"
    colour = Colour.SKY
    usual_iterations = 1000
    wants_sigma = True

    threshold: Threshold = None
    step: StepRule = "safeguarded"
    sigma: Sigma = None

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        operator, b = problem.operator, problem.measurements
        delta = StepSize(self.step, 1.2 / operator.gain, operator)
        # The paper's 5 sqrt(m n) for standard normal factors, in a form that has no units.
        size = math.sqrt(problem.mean_square * operator.size / operator.gain)
        tau = self.threshold or 5 * size / math.sqrt(self.rank or ASSUMED_RANK)
        push = delta.value * spectral_norm(operator.adjoint(b), rng)
        y = (math.ceil(tau / push) - 1) * delta.value * b if push else b
        residual, error, svd = b, problem.norm, None
        allowed = (self.sigma or 0.0) * math.sqrt(operator.size)
        while True:
            new_y = y + delta.value * residual
            shrunk, new_tau, new_svd = soft_threshold(
                operator.adjoint(new_y), tau, self.largest_rank(problem), rng, svd
            )
            estimate = shrunk.matrix()
            new_residual = problem.residual(estimate)
            new_error = float(np.linalg.norm(new_residual))
            if delta.halve_if_worse(1.05 * error, new_error):
                continue
            y, svd, residual, error = new_y, new_svd, new_residual, new_error
            held, tau = new_tau > tau, new_tau
            enough = error <= allowed and estimate.rank >= (self.rank or 0)
            note = "The residual has fallen to the noise level." if enough else ""
            details = {"threshold": tau, "step": delta.value}
            # The residual rests between one singular value and the next, which is not the end
            # unless the threshold is keeping the next one out.
            yield Step(estimate, error, details, note, finished=enough, may_rest=not held)
