"""Fitting ratings, and predicting by the file's own ids."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Flags, Floats, Indices
from ..data.ratings import Ratings
from ..errors import InputError
from ..linalg.threads import solving
from ..options import Configurable, Option, declared
from ..problems.baseline import Baseline
from ..problems.problem import Problem
from ..run import Run
from .launch import SolverChoice, launch
from .result import Outcome

if TYPE_CHECKING:
    import pandas as pd

TOLERANCE = 1e-5  # ratings are noisy: finer steps than this change no prediction


@dataclass(frozen=True, kw_only=True)
class Preparation(Configurable):
    biases: Annotated[
        bool,
        Option("Mean and biases", "Fit the mean and each user's and item's bias apart."),
    ] = True
    clip: Annotated[
        bool, Option("Clip predictions", "Keep predictions within the range of the ratings.")
    ] = True


class Training:
    """Ratings made ready for a solver."""

    def __init__(
        self, ratings: Ratings, preparation: Preparation, span: tuple[float, float] | None = None
    ) -> None:
        if not len(ratings):
            raise InputError("There are no samples: at least one rating is needed to train on.")
        self.ratings, self.preparation = ratings, preparation
        self.span = span or (float(ratings.values.min()), float(ratings.values.max()))

    @cached_property
    def biases(self) -> Baseline:
        """The best prediction without any low-rank part."""
        ratings = self.ratings
        fitted = Baseline.fit(ratings.rows, ratings.cols, ratings.values, ratings.shape)
        return replace(fitted, span=self.span)

    @cached_property
    def baseline(self) -> Baseline:
        """What is taken off before solving."""
        chosen = (
            self.biases if self.preparation.biases else Baseline.constant(0, self.ratings.shape)
        )
        return replace(chosen, span=self.span if self.preparation.clip else Baseline.span)

    @cached_property
    def problem(self) -> Problem:
        rows, cols = self.ratings.rows, self.ratings.cols
        values = self.ratings.values - self.baseline.offsets(rows, cols)
        return Problem.from_entries(rows, cols, values, self.ratings.shape)


class RatingsResult(Outcome):
    """A fitted model. Users and items go by their ids."""

    def __init__(self, run: Run, training: Training) -> None:
        super().__init__(run)
        self.training = training

    def predict(self, users: ArrayLike, items: ArrayLike) -> Floats:
        """An unknown user or item is predicted from the mean and the other's bias."""
        return self.predict_codes(*self._codes(users, items))

    def known(self, users: ArrayLike, items: ArrayLike) -> Flags:
        """False where the user or the item had no rating to train on."""
        return self._trained(*self._codes(users, items))

    def predict_codes(self, rows: Indices, cols: Indices) -> Floats:
        """By position in the ratings' `users` and `items`; -1 for one that is not there."""
        known = self._trained(rows, cols)
        predictions = self.training.biases.restore(rows, cols)
        rows, cols = rows[known], cols[known]
        entries = self.run.estimate.predict(rows, cols)
        predictions[known] = self.training.baseline.restore(rows, cols, entries)
        return predictions

    def recommend(self, user: object, count: int = 10) -> "pd.DataFrame":
        """The items with the highest predictions, leaving out those that the user has rated."""
        import pandas as pd

        ratings = self.training.ratings
        row = int(_lookup([user], ratings.users)[0])
        cols = np.setdiff1d(np.arange(len(ratings.items)), ratings.cols[ratings.rows == row])
        predictions = self.predict_codes(np.full(len(cols), row), cols)
        best = np.argsort(-predictions, kind="stable")[:count]
        items = ratings.items[cols[best]]
        titles = [ratings.titles.get(item, item) for item in items]
        return pd.DataFrame({"item": items, "title": titles, "prediction": predictions[best]})

    def _trained(self, rows: Indices, cols: Indices) -> Flags:
        per_user, per_item = (np.append(d, 0) for d in self.run.problem.operator.degrees)
        return (per_user[rows] > 0) & (per_item[cols] > 0)

    def _codes(self, users: ArrayLike, items: ArrayLike) -> tuple[Indices, Indices]:
        ratings = self.training.ratings
        rows, cols = _lookup(users, ratings.users), _lookup(items, ratings.items)
        if len(rows) != len(cols) and 1 not in (len(rows), len(cols)):
            raise InputError(f"There are {len(rows)} users but {len(cols)} items.")
        rows, cols = np.broadcast_arrays(rows, cols)
        return rows, cols


def _lookup(ids: Any, known: "pd.Index[str]") -> Indices:
    from ..data.ids import encode_ids

    codes, names = encode_ids([ids] if np.isscalar(ids) else ids, "id")
    return known.get_indexer(names)[codes]


def fit_ratings(
    ratings: Any,
    rank: int | None = None,
    solver: SolverChoice = "auto",
    *,
    seed: int = 0,
    **options: Any,
) -> RatingsResult:
    """Fit ratings: what `read_ratings` returns, or a DataFrame of users, items and ratings."""
    if not isinstance(ratings, Ratings):
        if not hasattr(ratings, "columns"):
            raise InputError("The ratings must come from read_ratings, or be a DataFrame.")
        ratings = Ratings.from_frame(ratings)
    preparation = Preparation(**{k: options.pop(k) for k in declared(Preparation) if k in options})
    with solving():
        training = Training(ratings, preparation)
        run = launch(training.problem, rank, solver, seed, {"tol": TOLERANCE} | options)
        return RatingsResult(run.finish(), training)
