"""The chance that someone chooses an item next: a softmax of the clues in `choices`.

How much each clue counts differs from one set of data to the next, so the weights are learned:
some training choices are hidden, and the weights are those that would best have predicted them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array
from scipy.special import log_softmax

from ..arrays import Flags, Floats, Indices
from .choices import CLUES, SHORTLIST, Choices
from .histories import Histories, blocks, marks, pick
from .training import Training

HIDDEN_SHARE = 0.1
ENOUGH_HIDDEN, MOST_PEOPLE = 8000, 2000  # to learn a dozen weights from
FIRST_WEIGHTS: Floats = np.eye(len(CLUES))[0]  # with little to learn from, the first guess stands
PRIOR_PRECISION = 4.0
MOST_NEWTON_STEPS = 20


@dataclass(frozen=True, eq=False)
class ChoiceModel:
    choices: Choices
    weights: Floats  # one for each of the CLUES

    @classmethod
    def fit(cls, training: Training, rng: Generator) -> Self:
        weights = _learn_weights(training, rng)
        return cls(Choices.fit(training.histories, rng), weights)

    def likely(self, people: Histories, barred: csr_array, count: int) -> tuple[Indices, Floats]:
        """A shortlist of at least `count` items each, and the log of their chances within it."""
        cols, clues = self.choices.shortlist(people, barred, max(SHORTLIST, 2 * count))
        scores = clues @ self.weights
        strangers = people.counts == 0
        scores[strangers] = np.log(self.choices.popularity[cols[strangers]])
        return cols, _log_chances(scores, cols >= 0)


def _learn_weights(training: Training, rng: Generator) -> Floats:
    ratings = training.ratings
    rows, cols, shape = ratings.rows, ratings.cols, ratings.shape
    hide = rng.random(len(ratings)) < HIDDEN_SHARE
    seen = Histories.of(rows[~hide], cols[~hide], training.liked[~hide], shape)
    hidden = marks(rows[hide], cols[hide], shape)
    counts = np.diff(hidden.indptr)
    people = rng.permutation(np.flatnonzero((counts > 0) & (seen.counts > 0)))[:MOST_PEOPLE]
    people = people[: np.searchsorted(counts[people].cumsum(), ENOUGH_HIDDEN) + SHORTLIST]
    if not len(people):
        return FIRST_WEIGHTS
    choices, cases = Choices.fit(seen, rng), []
    for block in blocks(len(people), shape[1]):
        listed, clues = choices.shortlist(seen[people[block]])
        hits = pick(hidden[people[block]].toarray(), listed) * (listed >= 0)
        found = hits.any(axis=1)
        cases.append((clues[found], listed[found] >= 0, hits[found]))
    return _softmax_regression(*map(np.concatenate, zip(*cases, strict=True)))


def _softmax_regression(clues: Floats, offered: Flags, hits: Floats) -> Floats:
    """The most probable weights, by Newton's method with halved steps where one overshoots."""
    hits = hits / np.sqrt(hits.sum(axis=1, keepdims=True))  # so that busy users do not decide all
    totals, flat = hits.sum(axis=1, keepdims=True), clues.reshape(-1, len(CLUES))
    weights, step, best = FIRST_WEIGHTS, np.zeros(len(CLUES)), -np.inf
    for _ in range(MOST_NEWTON_STEPS):
        trial = weights + step
        shift = trial - FIRST_WEIGHTS
        logs = _log_chances((flat @ trial).reshape(hits.shape), offered)
        value = hits[offered] @ logs[offered] - PRIOR_PRECISION * shift @ shift / 2
        if value < best:
            step /= 2
            continue
        weights, best, chances = trial, value, np.exp(logs)
        expected, means = (totals * chances).ravel(), (chances[:, None] @ clues)[:, 0]
        slope = (hits.ravel() - expected) @ flat - PRIOR_PRECISION * shift
        curvature = (flat.T * expected) @ flat - (totals * means).T @ means
        step = np.linalg.solve(curvature + PRIOR_PRECISION * np.eye(len(CLUES)), slope)
        if step @ slope < 1:  # what is left to gain, in nats, is less than chance would give
            return np.asarray(weights + step)
    return weights


def _log_chances(scores: Floats, offered: Flags) -> Floats:
    # A large finite penalty, since someone with nothing on offer would make a row of NaN.
    return np.where(offered, log_softmax(np.where(offered, scores, -1e30), axis=1), -np.inf)
