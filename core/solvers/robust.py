"""Robust PCA: a picture as a low-rank matrix plus a few wild entries."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..linalg.lowrank import LowRank
from ..linalg.maps import Dense
from ..linalg.svd import spectral_norm
from ..options import Option
from ..pictures.diagnosis import diagnose
from ..problems.picture import PictureProblem, unfolded
from .base import Sigma, Solver, Step
from .colours import Colour

GROWTH = 1.3
ROUNDING = 0.05  # grey levels: a closer fit cannot be seen


@dataclass(frozen=True, kw_only=True)
class Robust(Solver):
    """Split the picture into a low-rank part and a sparse one, without being told where that is.

    Problem:  minimise ||L||_* + lam ||S||_1 with L + S = F on the observed entries, and
              lam = weight / sqrt(p max(m, n)) when a share p is observed.
    Update:   S <- soft(F - L + Y / mu, lam / mu), entry by entry; L <- D_{1/mu}(F - S + Y / mu),
              which lowers singular values; Y <- Y + mu (F - L - S); mu <- 1.3 mu.
    Cost:     O(m n min(m, n)).
    Paper:    Candes, Li, Ma & Wright, Robust Principal Component Analysis? (2011), by the inexact
              augmented Lagrangian method of Lin, Chen & Ma. Departures: S is free on missing
              entries, mu grows by 1.3 rather than 1.5, and it stops once F - L - S is no larger
              than the noise.
    """

    name = "robust"
    label = "Robust PCA"
    colour = Colour.VERMILION
    handles = ("pictures",)
    usual_iterations = 100
    formula = r"\min_{L,\,S}\ \|L\|_* + \lambda \|S\|_1 \quad\text{with}\quad P_\Omega(L + S) = b"

    weight: Annotated[
        float, Option("Sparsity weight", "More leaves fewer entries to the sparse part.", 0.1, 10)
    ] = 1.0
    sigma: Sigma = None

    def steps(self, problem: PictureProblem, rng: Generator) -> Iterator[Step]:
        picture, known = problem.pixels()
        sigma = diagnose(picture, known).sigma if self.sigma is None else self.sigma
        data, seen = unfolded(picture).astype(float), known.repeat(problem.channels, axis=1)
        lam = self.weight / np.sqrt(seen.mean() * max(data.shape))
        top = spectral_norm(Dense(data), rng) or 1.0
        dual, mu = data / max(top, np.abs(data).max() / lam), 1.25 / top
        low, goal = np.zeros(data.shape), max(sigma, ROUNDING)
        while True:
            target = data + dual / mu
            rest = target - low
            sparse = rest - np.clip(rest, -lam / mu, lam / mu) * seen
            estimate = _lowered(target - sparse, 1 / mu, self.largest_rank(problem))
            low = estimate.to_array()
            gap = (data - low - sparse) * seen
            dual, mu = dual + mu * gap, GROWTH * mu
            size = float(np.linalg.norm(gap) / np.sqrt(seen.sum()))
            details = {"sigma": sigma, "sparse_share": float(np.mean(sparse[seen] != 0))}
            error = problem.distance(low)
            yield Step(estimate, error, details, finished=size <= goal, searching=size > goal)


def _lowered(matrix: Floats, threshold: float, largest_rank: int) -> LowRank:
    """Every singular value less `threshold`. Many survive, so the Gram matrix is the quick way."""
    if len(matrix) > matrix.shape[1]:
        return _lowered(matrix.T, threshold, largest_rank).transposed
    squares, vectors = np.linalg.eigh(matrix @ matrix.T)
    first = len(squares) - min(int(np.count_nonzero(squares > threshold**2)), largest_rank)
    left = vectors[:, first:]
    return LowRank(left * (1 - threshold / np.sqrt(squares[first:])), matrix.T @ left)
