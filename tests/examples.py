"""Small problems with known answers, shared by the tests."""

from dataclasses import replace

import numpy as np

from core import Ratings
from core.linalg.lowrank import LowRank
from core.problems.problem import Problem
from core.problems.sampling import Uniform
from core.problems.sensing import GaussianSensing


def planted(shape=(40, 30), rank=2, seed=0):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((shape[0], rank)) @ rng.standard_normal((rank, shape[1]))


def with_blanks(truth, density=0.6, noise=0.0, seed=0):
    rng = np.random.default_rng([seed, 1])
    noisy = truth + noise * rng.standard_normal(truth.shape)
    return np.where(rng.random(truth.shape) < density, noisy, np.nan)


def sampled(truth, scheme=None, seed=0):
    rows, cols = (scheme or Uniform(density=0.6)).draw(truth.shape, np.random.default_rng(seed))
    return Problem.from_entries(rows, cols, truth[rows, cols], truth.shape)


def sensed(truth, count, scheme=None, seed=0):
    operator = (scheme or GaussianSensing()).draw(
        truth.shape, count, np.random.default_rng(seed), 100
    )
    return Problem(operator, operator.measure(truth))


def as_matrix(operator):
    """The operator as a dense matrix that acts on X.ravel()."""
    m, n = operator.shape
    units = [LowRank(np.eye(m)[:, [i]], np.eye(n)[:, [j]]) for i in range(m) for j in range(n)]
    return np.column_stack([operator.forward(unit) for unit in units])


def relative_error(estimate, truth):
    return np.linalg.norm(estimate.to_array() - truth) / np.linalg.norm(truth)


def clubs(users=300, items=200):
    """User u mostly chooses items of club u % 5. Even items are good, whoever rates them."""
    rng = np.random.default_rng(0)
    same_club = np.arange(users)[:, None] % 5 == np.arange(items) % 5
    rows, cols = np.nonzero(rng.random(same_club.shape) < np.where(same_club, 0.5, 0.02))
    stars = np.where(cols % 2, 2.2, 4.4) + rng.normal(0, 0.6, len(rows))
    ratings = Ratings.from_columns(rows, cols, stars.round().clip(1, 5))
    return replace(ratings, titles={str(item): f"Film {item}" for item in range(items)})
