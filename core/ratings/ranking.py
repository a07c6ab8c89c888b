"""Putting the items that someone has not rated in order, in each of three ways."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_ndtr

from ..arrays import Floats, Indices
from ..data.ratings import Ratings
from ..errors import InputError
from .choice_model import ChoiceModel
from .fold_in import fold_in
from .histories import Histories, best_columns, pick
from .predictor import Predictor

Order = Literal["choice", "rating", "most-liked"]
ORDERS: dict[Order, str] = {
    "choice": "Likely to choose and like",
    "rating": "Highest predicted rating",
    "most-liked": "Most liked by everyone",
}
QUICK_DRAWS = 32  # of a chain: enough for a chance of liking, or for a newcomer


@dataclass(frozen=True, eq=False)
class Members:
    """Some users, by code. A stranger, -1, has chosen nothing."""

    predictor: Predictor
    rows: Indices

    @cached_property
    def histories(self) -> Histories:
        found, known = self.predictor.training.histories[self.rows], (self.rows >= 0)[:, None]
        parts = csr_array(found.chosen * known), csr_array(found.liked * known)
        for part in parts:
            part.eliminate_zeros()
        return Histories(*parts)

    def all_ratings(self) -> Floats:
        return self.predictor.whole_rows(self.rows)

    def rough_ratings(self, cols: Indices) -> tuple[Floats, Floats]:
        return self.predictor.thinned(QUICK_DRAWS).unclipped(self.rows, cols)

    def moments(self, people: Indices, cols: Indices) -> tuple[Floats, Floats | None]:
        return self.predictor.moments(self.rows[people], cols)


@dataclass(frozen=True, eq=False)
class Newcomer:
    """One person who was not in the training data, known by a few ratings."""

    predictor: Predictor
    histories: Histories
    means: Floats
    deviations: Floats

    @classmethod
    def who_rated(cls, predictor: Predictor, cols: Indices, values: Floats) -> Self:
        training = predictor.training
        shape = 1, training.ratings.shape[1]
        histories = Histories.of(np.zeros_like(cols), cols, values >= training.liked_from, shape)
        return cls(predictor, histories, *fold_in(predictor.thinned(QUICK_DRAWS), cols, values))

    def all_ratings(self) -> Floats:
        return self.means[None].copy()

    def rough_ratings(self, cols: Indices) -> tuple[Floats, Floats]:
        return self.means[cols], self.deviations[cols]

    def moments(self, people: Indices, cols: Indices) -> tuple[Floats, Floats | None]:
        span = self.predictor.training.baseline.span
        return np.clip(self.means[cols], *span), self.deviations[cols]


People = Members | Newcomer


def check_request(ratings: Ratings, count: int, by: str) -> None:
    if not isinstance(count, Integral) or count < 1:
        raise InputError(f"The count must be a whole number from 1 up, not {count}.")
    if by not in ORDERS:
        raise InputError(f"Items can be ranked by {', '.join(ORDERS)}; not by {by}.")
    if by == "rating" and ratings.implicit:
        raise InputError("These data say only who chose what, so there is no rating to rank by.")


def top_items(
    people: People, barred: csr_array, count: int, by: Order, model: Callable[[], ChoiceModel]
) -> tuple[Indices, Floats]:
    """Each person's best items and their scores; -1 once there are no more.

    Nothing that they chose, or that is `barred`, is among them. `model` is called only if needed.
    """
    training = people.predictor.training
    if by == "choice":
        # P(chooses and likes) = P(chooses) P(likes, having chosen). Ratings tell only the second.
        listed, logs = model().likely(people.histories, barred, count)
        if not training.liked.all():
            means, deviations = people.rough_ratings(listed)
            logs += log_ndtr((means - training.liking_edge) / np.maximum(deviations, 1e-100))
        places = best_columns(logs, count)
        return np.where(places >= 0, pick(listed, places), -1), np.exp(pick(logs, places))
    if by == "rating":
        scores = people.all_ratings()
    else:
        scores = np.tile(training.like_counts, (barred.shape[0], 1))
    scores[(people.histories.chosen + barred).nonzero()] = -np.inf
    cols = best_columns(scores, count)
    return cols, pick(scores, cols)
