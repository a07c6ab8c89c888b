"""Robust PCA: a matrix as one of low rank plus a few wild entries."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..linalg.lowrank import LowRank
from ..linalg.maps import Dense, Sum
from ..linalg.sparse import Sparse
from ..linalg.svd import lowering, soft_threshold, spectral_norm
from ..options import Option
from ..pictures.diagnosis import diagnose
from ..problems.picture import PictureProblem
from ..problems.problem import Problem
from ..problems.subsets import merge_repeats
from .base import Sigma, Solver, Step
from .colours import Colour

GROWTH = 1.3
PACE = 0.005  # L's move, against the threshold on S, below which mu may grow
PRECISION = 1e-7  # against the samples' size
ROUNDING = 0.05  # grey levels: a closer fit cannot be seen


@dataclass(frozen=True, kw_only=True)
class Robust(Solver):
    """Split the samples into a low-rank part and a sparse one, without being told where that is.

    Problem:  minimise ||L||_* + lam ||S||_1 with L + S = F on the observed entries, and
              lam = weight / sqrt(p max(m, n)) when a share p is observed.
    Update:   S <- soft(F - L + Y / mu, lam / mu), entry by entry; L <- D_{1/mu}(F - S + Y / mu),
              which lowers singular values; Y <- Y + mu (F - L - S); mu <- 1.3 mu.
    Cost:     O(samples k) for an estimate of rank k; O(m n min(m, n)) for a picture.
    Paper:    Candes, Li, Ma & Wright, Robust Principal Component Analysis? (2011), by the inexact
              augmented Lagrangian method of Lin, Chen & Ma. Departures: S is free on missing
              entries, mu grows by 1.3 rather than 1.5 and, except for a picture, only while L
              moves little. It stops once F - L - S is no larger than the noise.
    """

    name = "robust"
    label = "Robust PCA"
    colour = Colour.BRICK
    handles: ClassVar[tuple[str, ...]] = ("entries",)
    usual_iterations = 500

    weight: Annotated[
        float, Option("Sparsity weight", "More leaves fewer entries to the sparse part.", 0.1, 10)
    ] = 1.0
    sigma: Sigma = None

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        merged, is_picture = merge_repeats(problem), isinstance(problem, PictureProblem)
        entries, data = merged.operator, merged.measurements
        largest = self.largest_rank(problem)
        sigma, goal = self._noise(problem)
        lam = self.weight / np.sqrt(entries.gain * max(problem.shape))
        top = spectral_norm(entries.adjoint(data), rng) or 1.0
        dual, mu = data / max(top, np.abs(data).max() / lam), 1.25 / top
        low, fitted, start = LowRank.zero(problem.shape), np.zeros(len(data)), None
        while True:
            rest = data + dual / mu - fitted
            dense = np.clip(rest, -lam / mu, lam / mu)  # the sparse part takes the rest
            target, before = Sum(low, 1.0, entries.adjoint(dense)), low
            if is_picture:
                low = _lowered(_as_array(target), 1 / mu, largest)
            else:
                start = soft_threshold(target, 1 / mu, largest, rng, start)[2]
                low = start.with_values(start.values - 1 / mu).top(largest).matrix()
            fitted = entries.forward(low)
            gap = data - fitted - (rest - dense)
            dual, size = dual + mu * gap, float(np.linalg.norm(gap))
            # Blanks fill in slowly, and a larger mu would freeze them where they are.
            moved = 0.0 if is_picture else (low - before).norm()
            if moved * mu * np.sqrt(entries.gain) <= PACE * lam * np.sqrt(len(data)):
                mu *= GROWTH
            done = max(size, moved) <= goal * np.sqrt(len(data))
            details = {"sigma": sigma, "sparse_share": float(np.mean(rest != dense))}
            yield Step(low, None, details, finished=done, searching=not done)

    def _noise(self, problem: Problem) -> tuple[float, float]:
        """The noise level, and how closely L + S must match the samples."""
        if isinstance(problem, PictureProblem):
            sigma = diagnose(*problem.pixels()).sigma if self.sigma is None else self.sigma
            return sigma, max(sigma, ROUNDING)
        sigma = self.sigma or 0.0
        return sigma, max(sigma, PRECISION * math.sqrt(problem.mean_square))


def _as_array(target: Sum) -> Floats:
    assert isinstance(target.first, LowRank)
    array, samples = target.first.to_array(), target.second
    if isinstance(samples, Sparse):
        array[samples.pattern.rows, samples.pattern.cols] += samples.values
        return array
    assert isinstance(samples, Dense)
    return array + samples.array


def _lowered(matrix: Floats, threshold: float, largest_rank: int) -> LowRank:
    """Every singular value less `threshold`. Many survive, so the Gram matrix is the quick way."""
    if len(matrix) > matrix.shape[1]:
        return _lowered(matrix.T, threshold, largest_rank).transposed
    left, shares = lowering(matrix @ matrix.T, threshold, largest_rank)
    return LowRank(left * shares, matrix.T @ left)
