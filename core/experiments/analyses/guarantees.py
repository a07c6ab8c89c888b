"""What Theorems 1.1 and 1.2 of Jain, Meka & Dhillon promise of SVP, and whether they apply.

Write r for the residual ||A(X) - b||, e for the noise's norm and delta for the isometry constant
at rank 2k. Both theorems rest on the paper's Lemma 2.1: a step of 1 / (1 + delta) gives

    r_next^2 <= e^2 + rho ||A(X - X*)||^2 <= e^2 + rho (r + e)^2,    rho = 2 delta / (1 - delta).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...data.generated import Planted
from ...problems.problem import Problem
from ...problems.sensing import Stored
from ...running.run import Limits, Run
from ...running.scoring import Truth
from ...solvers.svp import SVP

LIMIT = 1 / 3  # of delta: below it rho < 1
SIDE, RANK, STEPS = 6, 3, 20  # of the example


def contraction(delta: float) -> float:
    """rho, for delta < 1."""
    return 2 * delta / (1 - delta)


def noise_factor(delta: float) -> float:
    """C: the bound on r^2 settles at C e^2, for delta < 1/3."""
    return ((1 + delta) / (1 - 3 * delta)) ** 2


@dataclass(frozen=True, eq=False)
class Curves:
    """From X = 0 on. Both are squared, and relative to their start."""

    iterations: Floats
    residuals: Floats
    errors: Floats  # against the truth

    @classmethod
    def of(cls, run: Run) -> "Curves":
        """The run must have been scored against the truth."""
        keys = "iteration", "observed_rmse", "relative_error"
        rows = [[record[key] for key in keys] for record in run.records.after(0)]
        start = math.sqrt(run.problem.mean_square) or 1.0
        iterations, residuals, errors = np.array([[0, start, 1], *rows], float).T
        return cls(iterations, (residuals / start) ** 2, errors**2)


def promised(delta: float, problem: Problem, truth: float, noise: float, steps: int) -> Curves:
    """The bounds, for delta < 1. `truth` and `noise` are the norms of X* and e."""
    rho, start = contraction(delta), problem.norm or 1.0
    bounds = [start]
    while len(bounds) <= steps and bounds[-1] < 1e20 * start:  # beyond 1/3 they grow for ever
        bounds.append(math.sqrt(noise**2 + rho * (bounds[-1] + noise) ** 2))
    residuals = np.array(bounds)
    errors = (residuals + noise) ** 2 / ((1 - delta) * problem.operator.gain * (truth or 1.0) ** 2)
    return Curves(np.arange(len(bounds), dtype=float), (residuals / start) ** 2, errors)


@dataclass(frozen=True, eq=False)
class Example:
    delta: float  # exact
    run: Curves
    bound: Curves | None  # there is none from delta = 1


def exact_example(count: int, noise_level: float, rng: Generator) -> Example:
    """SVP with the theorems' step, on `count` Gaussian measurements of a very small matrix.

    Every 6 x 6 matrix has rank at most 2k = 6, so delta follows from A's own singular values.
    """
    truth = Planted(rows=SIDE, columns=SIDE, rank=RANK).draw(rng)
    operator = Stored(rng.normal(0, count**-0.5, (count, SIDE, SIDE)))
    flat = operator.matrices.reshape(count, -1)
    delta = float(np.abs(np.linalg.eigvalsh(flat.T @ flat) - 1).max())
    noise = rng.normal(0, noise_level * truth.norm() / math.sqrt(count), count)
    problem = Problem(operator, operator.forward(truth) + noise)
    run = Run(
        problem,
        SVP(rank=RANK, step=1 / (1 + delta)),
        limits=Limits(max_iter=STEPS, tol=0),
        scorer=Truth(problem, truth).scorer(),
    ).finish()
    sizes = truth.norm(), float(np.linalg.norm(noise))
    bound = promised(delta, problem, *sizes, STEPS) if delta < 1 else None
    return Example(delta, Curves.of(run), bound)
