"""Principal component pursuit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...linalg.kernels.compiled import kernel
from ...linalg.lowrank import LowRank
from ...linalg.svd import lowering
from ...problems.clip import ClipProblem
from ..base import Step
from ..colours import Colour
from ..diagnostics import OF_CLIPS
from ..robust import PRECISION, Robust

GROWTH = 1.5
MOST_GROWTH = 1e7
BLOCK = 512  # rows, which stay in the cache while all is done to them


@dataclass(frozen=True, kw_only=True)
class PCP(Robust):
    """Split the clip into a part with a small nuclear norm and a sparse one.

    Problem:  minimise ||L||_* + lam ||S||_1 with L + S = F, and lam = weight / sqrt(max(m, n)).
    Update:   S <- soft(F - L + Y / mu, lam / mu), entry by entry; L <- D_{1/mu}(F - S + Y / mu),
              which lowers singular values; Y <- Y + mu (F - L - S); mu <- 1.5 mu.
    Cost:     O(m n^2). A clip has far fewer frames than pixels, so D comes from the n x n Gram
              matrix, and no SVD of the clip is needed.
    Paper:    Candes, Li, Ma & Wright, Robust Principal Component Analysis? (2011), by the inexact
              augmented Lagrangian method of Lin, Chen & Ma. With pixels missing it takes the
              more careful steps of `Robust`.
    """

    name = "pcp"
    label = "Principal component pursuit"
    colour = Colour.GREEN
    handles = ("clips",)
    diagnostics = OF_CLIPS
    usual_iterations = 60

    def steps(self, problem: ClipProblem, rng: Generator) -> Iterator[Step]:  # type: ignore[override]
        if not problem.is_whole:
            yield from super().steps(problem, rng)
            return
        data = problem.measurements.reshape(problem.shape)
        goal = max(PRECISION * problem.norm, (self.sigma or 0) * data.size**0.5)
        lam = self.weight / max(data.shape) ** 0.5
        top = np.linalg.eigvalsh(data.T @ data)[-1] ** 0.5 or 1.0
        mu = first_mu = 1.25 / top
        dual = data / max(top, np.abs(data).max() / lam)
        # F - S + Y / mu, to begin with L = 0.
        target = np.clip(data + dual / mu, -lam / mu, lam / mu)
        gram = target.T @ target
        while True:
            right, shares = lowering(gram, 1 / mu, self.largest_rank(problem))
            left, gram = np.empty((len(data), len(shares))), np.zeros_like(gram)
            next_mu, shrunk = min(GROWTH * mu, MOST_GROWTH * first_mu), right * shares
            squares = np.zeros((2, data.shape[1]))
            for start in range(0, len(data), BLOCK):
                rows = slice(start, start + BLOCK)
                low = np.matmul(target[rows], shrunk, out=left[rows]) @ right.T
                _advance(data[rows], low, target[rows], dual[rows], lam, mu, next_mu, squares)
                gram += target[rows].T @ target[rows]
            mu, (gap, residual) = next_mu, np.sqrt(squares.sum(axis=1)).tolist()
            details = {"gap": gap / (problem.norm or 1.0)}
            yield Step(
                LowRank(left, right), residual, details, finished=gap <= goal, searching=True
            )


@kernel
def _advance(
    data: Floats,
    low: Floats,
    target: Floats,
    dual: Floats,
    lam: float,
    mu: float,
    next_mu: float,
    squares: Floats,
) -> None:
    """Update Y, and make the next target. Add up the squares of F - L - S, and of F - L."""
    step, next_step = 1 / mu, 1 / next_mu
    gaps, residuals = squares[0], squares[1]
    for i in range(len(data)):
        f, fit, aim, y = data[i], low[i], target[i], dual[i]
        for j in range(len(f)):
            gap, residual = aim[j] - step * y[j] - fit[j], f[j] - fit[j]
            y[j] += mu * gap
            rest = residual + next_step * y[j]  # of which S takes all beyond the threshold
            aim[j] = fit[j] + min(max(rest, -lam * next_step), lam * next_step)
            gaps[j] += gap * gap
            residuals[j] += residual * residual
