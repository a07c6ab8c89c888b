"""The classical estimators for Y = X B + E. Each is a closed form, given its ridge and rank."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator

from ...linalg.lowrank import LowRank
from ...options import Option
from ...problems.problem import Problem
from ...problems.regression import RegressionProblem
from ..base import Sigma, Solver, Step
from ..colours import Colour
from .cross_validation import RIDGES, CrossValidation, search
from .ridge_path import RidgePath

Penalty = Annotated[
    float | None,
    Option("Ridge", "The penalty on the coefficients. By default it is cross-validated.", 0),
]


@dataclass(frozen=True, kw_only=True)
class ReducedRankRidge(Solver):
    """Ridge regression, kept to the k directions of response that it explains best.

    Problem:  minimise ||Y - X B||^2 + ridge ||B||^2 over rank(B) <= k.
    Update:   B = B_ridge V V^T, with V the top k eigenvectors of Y^T X B_ridge. Whichever of the
              ridge and the rank is not given is chosen by cross-validation. Each step tries
              one more ridge, and gives the best fit so far.
    Cost:     one SVD of X, and a small eigenproblem for each fold and ridge.
    """

    name = "reduced-rank-ridge"
    label = "Reduced-rank ridge"
    colour = Colour.GREEN
    handles = ("regression",)
    reduces_rank: ClassVar[bool] = True

    ridge: Penalty = None

    def steps(self, problem: RegressionProblem, rng: Generator) -> Iterator[Step]:
        fit = lru_cache(1)(RidgePath.of(problem).fit)
        for ridge, rank in self.choices(problem, rng):
            full, _ = fit(ridge)
            estimate = LowRank(full.left[:, :rank].copy(), full.right[:, :rank].copy())
            penalty = f" and a ridge of {ridge:.3g}" if ridge else ""
            note = f"It used rank {estimate.rank}{penalty}."
            step = Step(estimate, problem.misfit(estimate), {"ridge": ridge}, note)
            if self.ridge is None:
                yield replace(step, searching=True)
        yield replace(step, finished=True)

    def choices(self, problem: RegressionProblem, rng: Generator) -> Iterable[tuple[float, int]]:
        """Ridges and ranks, each at least as good as the last."""
        rank = self.rank if self.reduces_rank else min(problem.shape)
        if self.ridge is not None and rank:
            return [(self.ridge, rank)]
        ridges = RIDGES * problem.operator.gain if self.ridge is None else np.array([self.ridge])
        return search(CrossValidation(problem, rng), ridges, rank)


@dataclass(frozen=True, kw_only=True)
class Ridge(ReducedRankRidge):
    """Shrink all coefficients towards zero, and leave the rank alone."""

    name = "ridge"
    label = "Ridge"
    colour = Colour.BROWN
    reduces_rank = False


@dataclass(frozen=True, kw_only=True)
class ReducedRank(ReducedRankRidge):
    """Classical reduced-rank regression: the best fit of rank k, with no ridge."""

    name = "reduced-rank"
    label = "Reduced rank"
    colour = Colour.ORANGE

    ridge: float = field(default=0.0, init=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class LeastSquares(ReducedRank):
    """Each response on its own. Where X leaves a choice, the smallest coefficients."""

    name = "least-squares"
    label = "Least squares"
    colour = Colour.BLUE
    reduces_rank = False


@dataclass(frozen=True, kw_only=True)
class RankSelection(ReducedRank):
    """Reduced-rank regression that keeps the directions which explain more than noise could.

    Problem:  minimise ||Y - X B||^2 + mu rank(B), with mu = 2 sigma^2 (responses + rank(X)).
    Paper:    Bunea, She & Wegkamp, Optimal Selection of Reduced Rank Estimators of
              High-Dimensional Matrices (2011).
    """

    name = "rank-selection"
    label = "Rank selection (Bunea-She-Wegkamp)"
    colour = Colour.SKY

    sigma: Sigma = None

    def declines(self, problem: Problem) -> str | None:
        if (
            isinstance(problem, RegressionProblem)
            and self.sigma is None
            and not problem.operator.blind
        ):
            return (
                "With no more rows than predictors, least squares leaves no residual from which "
                "rank selection could estimate the noise: give sigma."
            )
        return super().declines(problem)

    def choices(self, problem: RegressionProblem, rng: Generator) -> Iterable[tuple[float, int]]:
        sigma = float(problem.measurements[-1]) if self.sigma is None else self.sigma
        price = 2 * sigma**2 * (problem.shape[1] + np.count_nonzero(problem.operator.row_weights))
        explained = RidgePath.of(problem).fit(0.0)[1]
        rank = int(np.count_nonzero(explained > max(price, 1e-14 * problem.norm**2)))
        return [(0.0, min(rank, self.rank or rank))]
