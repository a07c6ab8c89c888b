"""Looking into a ratings model: where it errs, what rank it needs, and how it sees the items."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...api.ratings import RatingsResult
from ...data.ratings import Ratings
from ...estimates.posterior import Draws
from ...linalg.lowrank import LowRank
from ...ratings.predictor import Predictor
from ...ratings.training import Training
from ...running.run import Run
from ...running.scoring import rmse
from ...scenes.ratings import RatingsScene
from ...solvers.base import Solver

if TYPE_CHECKING:
    import pandas as pd

RANKS = 1, 2, 3, 5, 7, 10, 14, 20
MOST_LEVELS = 12
MAPPED_ITEMS, MAPPING_USERS = 400, 1000


def busiest_users(ratings: Ratings, count: int) -> list[str]:
    """Those who have rated everything come last, as nothing is left to recommend to them."""
    counts = np.bincount(ratings.rows, minlength=ratings.shape[0])
    order = np.argsort(-np.where(counts < ratings.shape[1], counts, 0), kind="stable")
    return list(ratings.users[order[:count]])


def popular_items(ratings: Ratings, count: int) -> list[str]:
    return list(ratings.items[np.argsort(-np.bincount(ratings.cols), kind="stable")[:count]])


def _errors(table: "pd.DataFrame", groups: "pd.Series") -> dict[str, float]:
    errors = (table["prediction"] - table["rating"]).groupby(groups, observed=True)
    return {
        f"{name:g}" if isinstance(name, float) else str(name): rmse(part.to_numpy())
        for name, part in errors
    }


def error_by_rating(table: "pd.DataFrame") -> dict[str, float]:
    """`table` is a `RatingsResult.table`. A continuous scale is cut into bands."""
    import pandas as pd

    ratings = table["rating"]
    return _errors(
        table, ratings if ratings.nunique() <= MOST_LEVELS else pd.cut(ratings, 8, precision=2)
    )


def error_by_activity(table: "pd.DataFrame", training: Training) -> dict[str, float]:
    import pandas as pd

    counts = pd.Series(training.problem.operator.degrees[0], training.ratings.users)
    edges, names = [-1, 0, 4, 19, 49, 199, np.inf], ["0", "1-4", "5-19", "20-49", "50-199", "200+"]
    return _errors(table, pd.cut(table["user"].map(counts).fillna(0), edges, labels=names))


def error_against_rank(scene: RatingsScene, solver: Solver) -> Iterator[tuple[int, float] | None]:
    """The held-out error of a refit at each rank. It yields None after each iteration between."""
    test = scene.parts[1]
    codes = scene.training.codes_of(test)
    for rank in (rank for rank in RANKS if rank <= min(scene.problem.shape)):
        run = Run(scene.problem, replace(solver, rank=rank), seed=scene.seed, limits=scene.limits)
        yield from (None for _ in run)
        yield rank, rmse(Predictor(scene.training, run.estimate).predict(*codes) - test.values)


def item_positions(result: RatingsResult) -> "pd.DataFrame":
    """The most rated items in the two leading factors of the predictions, biases aside."""
    import pandas as pd

    ratings, estimate = result.training.ratings, result.run.estimate
    per_user, per_item = result.run.problem.operator.degrees
    rows = np.argsort(-per_user, kind="stable")[:MAPPING_USERS]
    cols = np.argsort(-per_item, kind="stable")[:MAPPED_ITEMS]

    def block(matrix: LowRank) -> np.ndarray:
        return np.asarray(matrix.left[rows] @ matrix.right[cols].T)

    entries = (
        estimate.mean(block) if isinstance(estimate, Draws) else block(estimate.svd().matrix())
    )
    predictions = entries + result.training.baseline.offsets(rows[:, None], cols)
    tastes = predictions - predictions.mean(axis=0)
    _, values, vt = np.linalg.svd(tastes - tastes.mean(axis=1, keepdims=True), full_matrices=False)
    x, y = np.vstack([values[:, None] * vt, np.zeros(len(cols))])[:2] / np.sqrt(len(rows))
    titles = [ratings.titles.get(item, item) for item in ratings.items[cols]]
    return pd.DataFrame(
        {"title": titles, "x": x, "y": y, "count": per_item[cols], "mean": predictions.mean(axis=0)}
    )
