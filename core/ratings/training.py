"""What is done once for ratings, outside the solvers: ids, the baseline, strangers and clipping."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..data.ratings import Ratings
from ..errors import InputError
from ..estimates.moments import Moments, entries_at
from ..options import Configurable, Option
from ..problems.baseline import Baseline
from ..problems.entries import Entries
from ..problems.problem import Problem
from ..problems.ratings import RatingsProblem
from ..running.scoring import AgainstHeldOut, rmse
from .histories import Histories


@dataclass(frozen=True, kw_only=True)
class Preparation(Configurable):
    biases: Annotated[
        bool, Option("Mean and biases", "Fit the mean and each user's and item's bias apart.")
    ] = True
    clip: Annotated[
        bool, Option("Clip predictions", "Keep predictions within the range of the ratings.")
    ] = True
    liked: Annotated[
        float | None,
        Option(
            "Liked from", "The lowest rating that counts as liking. By default, 3/4 up the scale."
        ),
    ] = None


class Training:
    """Ratings made ready for a solver. Codes count only those users and items that have ratings
    here, so that not even the existence of held-out ones can reach the fit. Others get -1."""

    def __init__(
        self, ratings: Ratings, preparation: Preparation, span: tuple[float, float] | None = None
    ) -> None:
        import pandas as pd

        if not len(ratings):
            raise InputError("There are no samples: at least one rating is needed to train on.")
        (rows, users), (cols, items) = pd.factorize(ratings.rows), pd.factorize(ratings.cols)
        self.ratings = replace(
            ratings,
            rows=rows.astype(np.int32),
            cols=cols.astype(np.int32),
            users=ratings.users[users],
            items=ratings.items[items],
        )
        self.preparation = preparation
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
    def problem(self) -> RatingsProblem:
        rows, cols = self.ratings.rows, self.ratings.cols
        values = self.ratings.values - self.baseline.offsets(rows, cols)
        # What is left of ratings that are all alike is rounding, not something to fit.
        values[np.abs(values) < 1e-12 * max(map(abs, self.span))] = 0
        plain = Problem.from_entries(rows, cols, values, self.ratings.shape)
        assert isinstance(plain.operator, Entries)
        unit = rmse(self.ratings.values - self.baseline.mean) if plain.norm else 1.0
        return RatingsProblem(plain.operator, plain.measurements, self.baseline, self.biases, unit)

    @cached_property
    def liked_from(self) -> float:
        """The top quarter of the scale or, where few ratings reach it, of the ratings."""
        values, (low, high), given = self.ratings.values, self.span, self.preparation.liked
        if given is None:
            # A hair lower, so that rounding cannot drop a rating which lies just on the line.
            line = low + (0.75 - 1e-9) * (high - low)
            quartile = np.quantile(values, 0.75, method="higher")
            return float(values[values >= min(line, quartile)].min())
        if given > high:
            raise InputError(f"No rating is as high as {given:g}, so nothing would be liked.")
        return given

    @cached_property
    def liked(self) -> Flags:
        return self.ratings.values >= self.liked_from

    @cached_property
    def liking_edge(self) -> float:
        """Where a predicted rating tips over into liking: 3.5 for whole stars liked from 4."""
        return float(self.liked_from + self.ratings.values[~self.liked].max()) / 2

    @cached_property
    def like_counts(self) -> Floats:
        return np.bincount(self.ratings.cols, self.liked, self.ratings.shape[1]).astype(float)

    @cached_property
    def histories(self) -> Histories:
        return Histories.of(self.ratings.rows, self.ratings.cols, self.liked, self.ratings.shape)

    def has(self, rows: Indices, cols: Indices) -> Flags:
        """Which of these pairs are rated here."""
        found: Flags = (rows >= 0) & (cols >= 0)
        if found.any():
            found[found] = self.histories.chosen[rows[found], cols[found]] > 0
        return found

    def overlap(self, test: Ratings) -> int:
        """How many of the test's pairs of user and item were trained on as well."""
        return int(self.has(*self.codes_of(test)).sum())

    def codes(self, users: Any, items: Any) -> tuple[Indices, Indices]:
        rows, cols = lookup(users, self.ratings.users), lookup(items, self.ratings.items)
        if len(rows) != len(cols) and 1 not in (len(rows), len(cols)):
            raise InputError(f"There are {len(rows)} users but {len(cols)} items.")
        rows, cols = np.broadcast_arrays(rows, cols)
        return rows, cols

    def codes_of(self, other: Ratings) -> tuple[Indices, Indices]:
        users, items = self.ratings.users, self.ratings.items
        return users.get_indexer(other.users)[other.rows], items.get_indexer(other.items)[
            other.cols
        ]

    def scorer(self, test: Ratings) -> AgainstHeldOut:
        query = Query(self, *self.codes_of(test))
        return AgainstHeldOut(Moments(query.view), test.values, query.view, query.finish)

    @cached_property
    def stranger_deviation(self) -> float:
        """How far ratings lie from a prediction that knows only one of user and item."""
        ratings, biases = self.ratings, self.biases
        nobody = np.full(len(ratings), -1)
        guesses = biases.offsets(nobody, ratings.cols), biases.offsets(ratings.rows, nobody)
        return max(float(np.std(ratings.values - guess)) for guess in guesses)


class Query:
    """Some (user, item) pairs. A stranger is predicted from the mean and the other's bias."""

    def __init__(self, training: Training, rows: Indices, cols: Indices) -> None:
        self.known: Flags = (rows >= 0) & (cols >= 0)
        self._training, self._fallback = training, training.biases.restore(rows, cols)
        rows, cols = (index[self.known].astype(np.int32) for index in (rows, cols))
        self.offsets = training.baseline.offsets(rows, cols)
        self.pairs, self.view = (rows, cols), entries_at(rows, cols)

    def finish(self, entries: Floats, deviations: Floats | None) -> tuple[Floats, Floats | None]:
        """Ratings, and their standard deviations, from the view of an estimate."""
        predictions = self._fallback.copy()
        predictions[self.known] = np.clip(self.offsets + entries, *self._training.baseline.span)
        if deviations is None:
            return predictions, None
        spread = np.full(len(predictions), self._training.stranger_deviation)
        spread[self.known] = deviations
        return predictions, spread


def lookup(ids: Any, known: Any) -> Indices:
    """The positions of ids in a pandas Index, or -1."""
    from ..data.ids import encode_ids

    codes, names = encode_ids([ids] if np.isscalar(ids) else ids, "id")
    return np.asarray(known.get_indexer(names)[codes])


def overlap_warning(overlap: int, test: Ratings) -> str:
    return (
        f"Of the {len(test):,} test ratings, {overlap:,} are of a user and item that are also in "
        "the training data. They flatter the RMSE, and are left out of NDCG and recall."
    )
