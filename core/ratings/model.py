"""A fitted ratings model as its user sees it: users and items go by their ids."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ..arrays import Flags, Floats
from ..data.ratings import Ratings
from ..errors import InputError
from ..estimates.moments import interval
from ..files import write_whole
from ..inputs import as_numbers
from ..linalg.threads import solving
from ..seeds import stream
from . import model_file
from .choice_model import ChoiceModel
from .histories import blocks, marks, pick
from .predictor import Predictor
from .quality import TOP, ndcg, recall
from .ranking import Members, Newcomer, Order, People, check_request, top_items
from .training import Query, Training, lookup

if TYPE_CHECKING:
    import pandas as pd

    from ..plots.canvas import Canvas

MOST_JUDGED = 5000  # users; of more, a random sample


class RatingsModel:
    """A subclass says where the `predictor` comes from: a run, or a file."""

    def __init__(self, training: Training, also_rated: Ratings | None, seed: int) -> None:
        """`also_rated` are not fitted, but their items are never recommended to their users."""
        self.training, self.also_rated, self.seed = training, also_rated, seed

    @property
    def predictor(self) -> Predictor:
        raise NotImplementedError

    @property
    def solver(self) -> str:
        raise NotImplementedError

    @cached_property
    def choice_model(self) -> ChoiceModel:
        """Fitted when it is first needed: predicting ratings does without it."""
        with solving():
            return ChoiceModel.fit(self.training, stream(self.seed, "choices"))

    @cached_property
    def users(self) -> "pd.Index[str]":
        """Those in training, by code, then those who only have other ratings."""
        users, more = self.training.ratings.users, self.also_rated
        return users if more is None else users.append(more.users[np.unique(more.rows)]).unique()

    def predict(self, users: ArrayLike, items: ArrayLike) -> Floats:
        """An unknown user or item is predicted from the mean and the other's bias."""
        return self.predictor.predict(*self.training.codes(users, items))

    def interval(
        self, users: ArrayLike, items: ArrayLike, level: float = 0.9
    ) -> tuple[Floats, Floats]:
        """The lower and upper ends of predictive intervals for the ratings, noise included."""
        return self._interval(*self.predictor.moments(*self.training.codes(users, items)), level)

    def known(self, users: ArrayLike, items: ArrayLike) -> Flags:
        """False where the user or the item had no rating to train on."""
        return Query(self.training, *self.training.codes(users, items)).known

    def knows(self, user: object) -> bool:
        """Whether this user had any rating to train on."""
        return bool(lookup([user], self.training.ratings.users)[0] >= 0)

    def table(self, test: Ratings) -> "pd.DataFrame":
        """Some ratings beside their predictions."""
        import pandas as pd

        rows, cols = self.training.codes_of(test)
        items = test.items[test.cols]
        titles = self._titles(items, test.titles)
        table = pd.DataFrame({"user": test.users[test.rows], "item": items, "title": titles})
        basis = np.where((rows >= 0) & (cols >= 0), "model", "mean and known bias")
        predictions = self._predictions(*self.predictor.moments(rows, cols))
        return table.assign(**predictions, rating=test.values, basis=basis)

    def recommend(
        self, user: object, count: int = TOP, without: Any = (), *, by: Order = "choice"
    ) -> "pd.DataFrame":
        """The best items that a user has not rated, and none of those in `without`.

        For a newcomer, give {item: rating}, or a list of items that they liked.
        """
        check_request(self.training.ratings, count, by)
        items = self.training.ratings.items
        cols = lookup(without, items)
        barred = marks(np.zeros_like(cols), cols, (1, len(items)))
        if isinstance(user, Mapping | list | set):
            people: People = self._newcomer(user)
        else:
            people = Members(self.predictor, lookup([user], self.training.ratings.users))
            if (place := lookup([user], self.users))[0] >= 0:
                barred = barred + self._barred[place]
        with solving():
            return self._top(people, barred, count, by).drop(columns=["person", "place"])

    def recommend_all(
        self,
        count: int = TOP,
        *,
        by: Order = "choice",
        progress: Callable[[float], None] = lambda share: None,
    ) -> "pd.DataFrame":
        """Everyone's best items, a row for each. `progress` is told the share that is done."""
        import pandas as pd

        (users, items), tables = self.training.ratings.shape, []
        check_request(self.training.ratings, count, by)
        for block in blocks(len(self.users), items):
            places = np.arange(len(self.users))[block]
            people = Members(self.predictor, np.where(places < users, places, -1))
            with solving():
                table = self._top(people, self._barred[block], count, by)
            table.insert(0, "user", self.users[block][table.pop("person").to_numpy()])
            tables.append(table)
            progress((places[-1] + 1) / len(self.users))
        return pd.concat(tables, ignore_index=True)

    def ranking_quality(self, test: Ratings, by: Order = "choice") -> dict[str, float] | None:
        """NDCG and recall at 10 of the liked items in `test`, and over how many users.

        Only new pairs of a known user and a known item count. None if there are none.
        """
        check_request(self.training.ratings, TOP, by)
        training, (rows, cols) = self.training, self.training.codes_of(test)
        counts = (test.values >= training.liked_from) | test.implicit
        counts &= ~training.has(rows, cols)
        wanted = marks(rows[counts], cols[counts], training.ratings.shape)
        judged = np.flatnonzero(np.diff(wanted.indptr))
        if not len(judged):
            return None
        judged, hits = stream(self.seed, "judged").permutation(judged)[:MOST_JUDGED], []
        with solving():
            for block in blocks(len(judged), wanted.shape[1]):
                theirs, people = wanted[judged[block]], Members(self.predictor, judged[block])
                top, _ = top_items(people, csr_array(theirs.shape), TOP, by, self._choice_model)
                hits.append((pick(theirs.toarray(), top) > 0) & (top >= 0))
        found = np.vstack(hits), np.diff(wanted.indptr)[judged]
        return {"ndcg": ndcg(*found), "recall": recall(*found), "users": len(judged)}

    def save(self, path: str | Path, most_draws: int | None = None) -> None:
        """`load_model` reads it back. Fewer draws make a smaller file, and rougher predictions."""
        write_whole(Path(path), self.to_bytes(most_draws))

    def to_bytes(self, most_draws: int | None = None) -> bytes:
        model_file.check_draws(most_draws)
        predictor = self.predictor.thinned(most_draws) if most_draws else self.predictor
        return model_file.to_bytes(
            model_file.Saved(predictor, self.choice_model, self.also_rated, self.solver, self.seed)
        )

    def _choice_model(self) -> ChoiceModel:
        return self.choice_model

    @cached_property
    def _barred(self) -> csr_array:
        """What each of `users` has rated outside the training data."""
        shape, more = (len(self.users), self.training.ratings.shape[1]), self.also_rated
        if more is None:
            return csr_array(shape)
        rows = self.users.get_indexer(more.users)[more.rows]
        return marks(rows, self.training.codes_of(more)[1], shape)

    def _newcomer(self, given: Mapping[Any, Any] | list[Any] | set[Any]) -> Newcomer:
        training = self.training
        rated = given if isinstance(given, Mapping) else dict.fromkeys(given, training.span[1])
        cols = lookup(list(rated), training.ratings.items)
        if (cols < 0).any():
            raise InputError(f"Nobody has rated the item {list(rated)[int(cols.argmin())]}.")
        values = as_numbers(list(rated.values()), "The ratings")
        if values.ndim != 1 or not np.isfinite(values).all():
            raise InputError("Each of the newcomer's ratings must be a number.")
        return Newcomer.who_rated(self.predictor, cols, values)

    def _top(self, people: People, barred: csr_array, count: int, by: Order) -> "pd.DataFrame":
        import pandas as pd

        ratings = self.training.ratings
        top, scores = top_items(people, barred, count, by, self._choice_model)
        persons, places = np.nonzero(top >= 0)
        cols = top[persons, places]
        table: dict[str, Any] = {"person": persons, "place": places + 1}
        table["item"] = ratings.items[cols]
        table["title"] = self._titles(table["item"], ratings.titles)
        if not ratings.implicit:
            table |= self._predictions(*people.moments(persons, cols))
        if by == "choice":
            table["chance"] = scores[persons, places]
        if by != "most-liked":  # that list is the same for everyone
            reasons = self.choice_model.choices.closest(people.histories.liked, top)[
                persons, places
            ]
            titles = self._titles(ratings.items[reasons], ratings.titles)
            table["because you liked"] = np.where(reasons >= 0, np.array(titles, object), "")
        return pd.DataFrame(table)

    @staticmethod
    def _titles(items: "pd.Index[str]", titles: Mapping[str, str]) -> list[str]:
        return [titles.get(item, item) for item in items.tolist()]

    def _predictions(self, mean: Floats, deviations: Floats | None) -> dict[str, Floats]:
        if deviations is None:
            return {"prediction": mean}
        low, high = self._interval(mean, deviations, 0.9)
        return {"prediction": mean, "low": low, "high": high}

    def _interval(
        self, mean: Floats, deviations: Floats | None, level: float
    ) -> tuple[Floats, Floats]:
        low, high = np.clip(interval(mean, deviations, level), *self.training.baseline.span)
        return low, high


class LoadedModel(RatingsModel):
    def __init__(self, saved: model_file.Saved) -> None:
        super().__init__(saved.predictor.training, saved.also_rated, saved.seed)
        self._saved, self.choice_model = saved, saved.choice_model

    @property
    def predictor(self) -> Predictor:
        return self._saved.predictor

    @property
    def solver(self) -> str:
        return self._saved.solver

    @property
    def rank(self) -> int:
        return self.predictor.estimate.rank

    def plot(self) -> "Canvas":
        """The strength of each hidden taste, as a Matplotlib figure."""
        from ..plots.runs import plot_spectrum

        return plot_spectrum(self.predictor.estimate)

    def _repr_html_(self) -> str:
        return f"<p><b>A saved model of ratings, rank {self.rank}.</b></p>{self.plot().as_html()}"
