"""The Gibbs sampler that is made for ratings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...estimates.posterior import Draws, Gaussians
from ...linalg.lowrank import LowRank
from ...linalg.ridge import fit_rows
from ...linalg.sparse import Sparse
from ...problems.entries import Entries
from ...problems.problem import Problem
from ...problems.ratings import RatingsProblem
from ..base import Solver, Step
from ..colours import Colour
from ..diagnostics import (
    COVERAGE,
    EFFECTIVE_DRAWS,
    STRUCTURE,
)
from .chain import BurnIn, Chain, Megabytes
from .who_rated import TasteModel, who_rated_features

# The rank, from this many ratings for each user or item on. With the two bias columns, these
# fill the kernel's tiles. Below 2, even the biases and one factor would outnumber the ratings.
COLUMNS = {2: 6, 5: 14, 60: 30}
LEAST_NOISE = 1e-3  # keeps the equations solvable when the ratings are all alike
PINNED = 1e12  # a prior precision that holds a column at its prior mean
NOISE_SHAPE = 6.0  # a user's noise level is shrunk as if by twice this many typical ratings


@dataclass(frozen=True, kw_only=True)
class RatingsGibbs(Solver):
    """Gibbs sampling with biases, a prior from who rated what, and a noise level for everyone.

    Model:    rating_ij = a_i + b_j + M_i . N_j + noise of variance s_i t_j. A user's (M_i, a_i) is
              Gaussian about a linear function of which items they rated; items likewise.
    Update:   the factors as in the Gibbs sampler, then the linear functions, then s and t.
    Cost:     as ALS at rank + 2, after one truncated SVD of the pattern.
              By default the rank grows with the ratings for each user and item: 0, 6, 14 or 30.
    Paper:    none. The prior plays the part of the implicit feedback in Koren's SVD++.
    """

    name = "gibbs-ratings"
    label = "Gibbs, with who rated what"
    colour = Colour.CRIMSON
    diagnostics = (*STRUCTURE, COVERAGE, EFFECTIVE_DRAWS)
    samples = True
    handles = ("ratings",)
    usual_iterations = 200

    burn_in: BurnIn = 10
    megabytes: Megabytes = 600

    def steps(self, problem: RatingsProblem, rng: Generator) -> Iterator[Step]:
        support = problem.operator.size / sum(problem.shape)
        usual = max((rank for least, rank in COLUMNS.items() if support >= least), default=0)
        if not (rank := self.rank or min(usual, *problem.shape)) or not problem.norm:
            yield _biases_alone(problem)
            return
        unit, baseline = problem.unit, problem.baseline
        ratings = Problem(problem.operator, problem.measurements / unit)
        features = who_rated_features(problem.operator, rng)
        users = _Side(ratings, features[0], baseline.user_biases / unit, rank, rank + 1, rng)
        items = _Side(ratings.transposed, features[1], baseline.item_biases / unit, rank, rank, rng)
        chain = Chain(self.burn_in, self.megabytes)
        while True:
            users.draw_factor(items, rng)
            items.draw_factor(users, rng)
            left, right = users.factor(), items.factor()
            squares = np.square(ratings.residual(LowRank(left, right)))
            table = problem.operator.adjoint(squares)
            users.draw_noise(table.times(1 / items.noise[:, None])[:, 0], rng)
            items.draw_noise(table.transposed_times(1 / users.noise[:, None])[:, 0], rng)
            draw = LowRank(unit * left, right)
            noise = LowRank(unit**2 * users.mean_noise[:, None], items.mean_noise[:, None])
            posterior = Draws(draw, rank, noise, chain.add(draw))
            yield Step(posterior, unit * math.sqrt(squares.sum()))


def _biases_alone(problem: RatingsProblem) -> Step:
    """Nothing is added to the baseline but the uncertainty of its biases."""
    (m, n), biases = problem.shape, problem.biases
    left = biases.mean - problem.baseline.mean + biases.user_biases - problem.baseline.user_biases
    right = biases.item_biases - problem.baseline.item_biases
    mean = LowRank(np.column_stack([left, np.ones(m)]), np.column_stack([np.ones(n), right]))
    spreads = np.outer(biases.variances[0], [1, 0, 0]), np.outer(biases.variances[1], [0, 0, 1])
    noise = LowRank(np.full((m, 1), biases.noise), np.ones((n, 1)))
    reason = "There are too few ratings for each user and item to learn tastes"
    note = f"{reason if problem.norm else 'The ratings are all alike'}: it fits biases alone."
    error = problem.misfit(mean)
    return Step(Gaussians(mean, 0, noise, *spreads), error, note=note, finished=True)


class _Side:
    """The users or the items. The two factors are [M, a, 1] and [N, 1, b].

    The baseline is already off the ratings, so a and b are corrections to its biases. Only the
    prior is about the whole bias.
    """

    def __init__(
        self,
        ratings: Problem,
        features: Floats,
        biases: Floats,
        rank: int,
        ones: int,
        rng: Generator,
    ) -> None:
        assert isinstance(ratings.operator, Entries)
        self._pattern, self._values = ratings.operator.pattern, ratings.measurements
        self._counts = ratings.operator.degrees[0]
        self._model = TasteModel(features, rank + 1)
        self._ones = ones  # the column that meets the other side's bias
        self._taken_off = np.pad(biases[:, None], ((0, 0), (rank, 0)))
        self._free = np.pad(rng.normal(0, 0.1, (len(features), rank)), ((0, 0), (0, 1)))
        self._typical_noise = 0.8
        self.noise = self.mean_noise = np.full(len(features), self._typical_noise)

    def factor(self) -> Floats:
        return np.insert(self._free, self._ones, 1.0, axis=1)

    def draw_factor(self, other: "_Side", rng: Generator) -> None:
        # Dividing by the other side's noise, and scaling the prior by this side's, leaves the
        # row kernel a plain ridge regression.
        weights = other.noise**-0.5
        data = Sparse(self._pattern, self._values * weights.take(self._pattern.cols))
        ridge = np.outer(self.noise, np.insert(self._model.precisions, self._ones, PINNED))
        pull = ridge * np.insert(self._model.means - self._taken_off, self._ones, 1.0, axis=1)
        jitter = rng.standard_normal(ridge.shape) * np.sqrt(self.noise)[:, None]
        fit = fit_rows(data, other.factor() * weights[:, None], ridge, pull=pull, noise=jitter)
        self._free = np.delete(fit.factor, self._ones, axis=1)
        self._model.draw(self._free + self._taken_off, rng)

    def draw_noise(self, squares: Floats, rng: Generator) -> None:
        """1 / noise ~ Gamma(shape, rate shape x typical), and typical ~ Gamma(1, 1)."""
        shape, rate = (
            NOISE_SHAPE + self._counts / 2,
            NOISE_SHAPE * self._typical_noise + squares / 2,
        )
        self.noise = np.maximum(rate / rng.gamma(shape), LEAST_NOISE)
        self.mean_noise = rate / (shape - 1)
        total = NOISE_SHAPE * float((1 / self.noise).sum())
        self._typical_noise = rng.gamma(1 + NOISE_SHAPE * len(squares)) / (1 + total)
