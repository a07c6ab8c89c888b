"""Fitting ratings, and predicting by the file's own ids."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Flags, Floats, Indices
from ..data.ratings import Ratings
from ..data.reading import RatingsReading
from ..errors import InputError
from ..estimates.moments import Moments, interval, predictive
from ..linalg.threads import solving
from ..options import declared
from ..ratings.fold_in import fold_in
from ..ratings.training import Preparation, Query, Training, lookup
from ..running.run import Run
from ..solvers.bayes.ratings import RatingsGibbs
from .launch import SolverChoice, launch
from .result import Outcome

if TYPE_CHECKING:
    import pandas as pd

TOLERANCE = 1e-5  # ratings are noisy: finer steps than this change no prediction


class RatingsResult(Outcome):
    """A fitted model. Users and items go by their ids."""

    def __init__(self, run: Run, training: Training) -> None:
        super().__init__(run)
        self.training = training

    def predict(self, users: ArrayLike, items: ArrayLike) -> Floats:
        """An unknown user or item is predicted from the mean and the other's bias."""
        return self.predict_codes(*self.training.codes(users, items))

    def interval(
        self, users: ArrayLike, items: ArrayLike, level: float = 0.9
    ) -> tuple[Floats, Floats]:
        """The lower and upper ends of predictive intervals for the ratings, noise included."""
        return self._interval(*self._predictive(*self.training.codes(users, items)), level)

    def known(self, users: ArrayLike, items: ArrayLike) -> Flags:
        """False where the user or the item had no rating to train on."""
        return Query(self.training, *self.training.codes(users, items)).known

    def predict_codes(self, rows: Indices, cols: Indices) -> Floats:
        query, estimate = Query(self.training, rows, cols), self.run.estimate
        return query.finish(query.view(estimate), None)[0]  # type: ignore[arg-type]

    def table(self, test: Ratings) -> "pd.DataFrame":
        """Some ratings beside their predictions."""
        rows, cols = self.training.codes_of(test)
        table = self._table(test.items[test.cols], *self._predictive(rows, cols), test.titles)
        table.insert(0, "user", test.users[test.rows])
        basis = np.where((rows >= 0) & (cols >= 0), "model", "mean and known bias")
        return table.assign(rating=test.values, basis=basis)

    def recommend(self, user: object, count: int = 10, without: Any = ()) -> "pd.DataFrame":
        """The best items that a user has not rated. For a newcomer, give {item: rating}.

        The items in `without` are left out too.
        """
        ratings, baseline = self.training.ratings, self.training.baseline
        cols = np.arange(len(ratings.items))
        if isinstance(user, Mapping):
            rated = lookup(list(user), ratings.items)
            if (rated < 0).any():
                raise InputError(f"Nobody has rated the item {list(user)[int(rated.argmin())]}.")
            scores, deviations = fold_in(self.run, self.training, rated, list(user.values()))
        else:
            rows = np.full(len(cols), lookup([user], ratings.users)[0])
            rated = ratings.cols[ratings.rows == rows[0]]
            scores, deviations = self.training.biases.offsets(rows, cols), None
            if rows[0] >= 0:  # ranked before clipping, which would make the best all equal
                scores = baseline.offsets(rows, cols) + self.run.estimate.predict(rows, cols)
        rated = np.append(rated, lookup(without, ratings.items))
        order = np.argsort(-scores, kind="stable")
        best = order[~np.isin(order, rated)][: max(count, 0)]
        if isinstance(user, Mapping):
            spread = None if deviations is None else deviations[best]
            moments = np.clip(scores[best], *baseline.span), spread
        else:
            moments = self._predictive(rows[best], best)
        return self._table(ratings.items[best], *moments, ratings.titles)

    def _predictive(self, rows: Indices, cols: Indices) -> tuple[Floats, Floats | None]:
        query = Query(self.training, rows, cols)
        return query.finish(*predictive(Moments(query.view), self.run.estimate, query.view))

    def _interval(
        self, mean: Floats, deviations: Floats | None, level: float
    ) -> tuple[Floats, Floats]:
        low, high = np.clip(interval(mean, deviations, level), *self.training.baseline.span)
        return low, high

    def _table(
        self, items: Any, mean: Floats, deviations: Floats | None, titles: Mapping[str, str]
    ) -> "pd.DataFrame":
        import pandas as pd

        table = pd.DataFrame({"item": items, "prediction": mean})
        table.insert(1, "title", table["item"].map(lambda item: titles.get(item, item)))
        if deviations is not None:
            table["low"], table["high"] = self._interval(mean, deviations, 0.9)
        return table


def fit_ratings(
    ratings: Any,
    rank: int | None = None,
    solver: SolverChoice = "auto",
    *,
    seed: int = 0,
    **options: Any,
) -> RatingsResult:
    """Fit ratings: what `read_ratings` returns, or a DataFrame of users, items and ratings."""
    with solving():
        return start_ratings(ratings, rank, solver, seed, options).go_on()


def start_ratings(
    ratings: Any, rank: int | None, solver: SolverChoice, seed: int, options: dict[str, Any]
) -> RatingsResult:
    if not isinstance(ratings, Ratings):
        if not hasattr(ratings, "columns"):
            raise InputError("The ratings must come from read_ratings, or be a DataFrame.")
        reading = {name: options.pop(name) for name in declared(RatingsReading) if name in options}
        ratings = Ratings.from_frame(ratings, **reading)
    options = {"tol": TOLERANCE} | options
    preparation = Preparation(**{k: options.pop(k) for k in declared(Preparation) if k in options})
    training = Training(ratings, preparation)
    run = launch(training.problem, rank, solver, seed, options, auto=RatingsGibbs)
    return RatingsResult(run, training)
