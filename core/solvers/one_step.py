"""References that need one SVD and no iteration. With entries missing they rescale by 1 / p."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..linalg.lowrank import ThinSVD
from ..linalg.svd import truncated_svd
from ..problems.problem import Problem
from .base import FixedRankSolver, Sigma, Solver, Step
from .colours import Colour

MOST_ENTRIES = 16_000_000


@dataclass(frozen=True, kw_only=True)
class TruncatedSVD(FixedRankSolver):
    """Keep the top k singular triplets: principal components, without centring.

    Update:   X = P_k(A*(b)) / p, the best approximation of rank k when everything is observed.
    Cost:     one truncated SVD.
    """

    name = "pca"
    label = "Truncated SVD (PCA)"
    colour = Colour.MAUVE
    handles = ("entries", "clips")

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        observed = problem.operator.adjoint(problem.measurements / problem.operator.gain)
        svd = truncated_svd(observed, self.rank, rng, tolerance=1e-9)
        yield Step(svd.top(self.rank).matrix(), finished=True)


@dataclass(frozen=True, kw_only=True)
class OptimalShrinkage(Solver):
    """Shrink each singular value by just what the noise added to it.

    Update:   with beta = m / n <= 1 and y = s / (sigma sqrt n), s becomes
              sigma sqrt(n) sqrt((y^2 - beta - 1)^2 - 4 beta) / y if y > 1 + sqrt(beta), else 0.
              An unknown sigma comes from the median singular value.
    Cost:     one full SVD, so the matrix is formed.
    Paper:    Gavish & Donoho, Optimal Shrinkage of Singular Values (2017), for a matrix observed
              in full. Missing entries are treated here as more noise.
    """

    name = "shrinkage"
    label = "Gavish-Donoho shrinkage"
    colour = Colour.PINE
    handles = ("entries",)

    sigma: Sigma = None

    def declines(self, problem: Problem) -> str | None:
        if math.prod(problem.shape) > MOST_ENTRIES:
            return f"{self.label} forms the whole matrix, so takes up to {MOST_ENTRIES:,} entries."
        return super().declines(problem)

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        (m, n), density = problem.shape, problem.operator.gain
        observed = problem.operator.adjoint(problem.measurements / density)
        array = observed.times(np.eye(n)) if n <= m else observed.transposed_times(np.eye(m)).T
        u, values, vt = np.linalg.svd(array, full_matrices=False)
        beta, longer = min(m, n) / max(m, n), max(m, n)
        if self.sigma is None or density != 1:
            unit = float(np.median(values)) / math.sqrt(marchenko_pastur_median(beta))
        else:
            unit = self.sigma * math.sqrt(longer)
        shrunk = shrink(values, max(unit, 1e-12 * values[0]) or 1.0, beta)
        estimate = ThinSVD(u, values, vt.T).with_values(shrunk).top(self.rank or len(values))
        yield Step(estimate.matrix(), details={"sigma": unit / math.sqrt(longer)}, finished=True)


def shrink(values: Floats, unit: float, beta: float) -> Floats:
    """`unit` is sigma sqrt(n)."""
    y = np.maximum(values / unit, 1 + math.sqrt(beta))
    shrunk = unit * np.sqrt(np.maximum((y**2 - beta - 1) ** 2 - 4 * beta, 0)) / y
    return np.where(values > unit * (1 + math.sqrt(beta)), shrunk, 0.0)


def marchenko_pastur_median(beta: float) -> float:
    """The median squared singular value of pure noise, in units of sigma^2 n."""
    angles = (np.arange(4000) + 0.5) * np.pi / 4000  # in this variable the density is smooth
    points = 1 + beta - 2 * math.sqrt(beta) * np.cos(angles)
    mass = np.sin(angles) ** 2 / points
    return float(np.interp(mass.sum() / 2, mass.cumsum() - mass / 2, points))
