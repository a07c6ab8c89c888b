"""Choosing the ridge and the rank of a regression by cross-validation."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from ...arrays import Flags, Floats
from ...linalg.threads import spread
from ...problems.regression import RegressionProblem
from .ridge_path import RidgePath

FOLDS, REPEATS = 10, 3
RIDGES = np.append(0, np.geomspace(1e-5, 1e3, 41))  # in units of X^T X's mean eigenvalue
COARSE, FINER = (21, 29, 13, 37, 5, 0), (4, 2, 1)  # places in RIDGES, then steps from the best
BUDGET = 2.5e8  # in cubes of a side: about a second's worth of eigenproblems
Item = TypeVar("Item")
Answer = TypeVar("Answer")


def errors_one_by_one(scores: Floats, directions: Floats, responses: Floats) -> Floats:
    """The squared error of the first 0, 1, 2... products, over the responses that are not NaN."""
    residual, known = np.nan_to_num(responses), ~np.isnan(responses)
    errors = [np.vdot(residual, residual)]
    for score, direction in zip(scores.T, directions.T, strict=True):
        residual -= np.outer(score, direction) * known
        errors.append(np.vdot(residual, residual))
    return np.array(errors)


def errors_by_rank(scores: Floats, directions: Floats, responses: Floats) -> Floats:
    """The same for orthonormal directions, each of which has its own effect on a whole row."""
    whole = ~np.isnan(responses).any(axis=1)
    changes = (scores[whole] * (scores[whole] - 2 * responses[whole] @ directions)).sum(axis=0)
    errors: Floats = np.square(responses[whole]).sum() + np.append(0, changes.cumsum())
    if not whole.all():
        errors += errors_one_by_one(scores[~whole], directions, responses[~whole])
    return errors


class Fold:
    """The fits without some rows. Taking those off the Gram matrices spares the rest a pass."""

    def __init__(self, problem: RegressionProblem, hidden: Flags) -> None:
        weights = problem.operator.row_weights
        spans, rest = weights > 0, np.count_nonzero(~hidden)
        x, y = problem.predictors[hidden] @ problem.basis[:, spans], problem.responses[hidden]
        x_mean, y_mean = (-table.sum(axis=0) * problem.centred / rest for table in (x, y))
        gram = np.diag(weights[spans] ** 2) - x.T @ x - rest * np.outer(x_mean, x_mean)
        pull = (weights[:, None] * problem.reachable)[spans] - x.T @ y
        pull -= rest * np.outer(x_mean, y_mean)
        squares, basis = np.linalg.eigh(gram)
        real = squares > 1e-13 * weights.max() ** 2
        self._path = RidgePath(squares[real], basis[:, real].T @ pull)
        self._x = (x - x_mean) @ basis[:, real]
        self._y = np.where(problem.known[hidden], y - y_mean, np.nan)
        self._ranks = min(problem.shape) + 1

    def errors(self, ridge: float) -> Floats:
        """For each rank from 0."""
        fit, _ = self._path.fit(ridge)
        errors = errors_by_rank(self._x @ fit.left, fit.right, self._y)
        return np.pad(errors, (0, self._ranks - len(errors)), "edge")


class CrossValidation:
    """Each fold hides a tenth of the rows. A small problem, whose errors are noisy, goes through
    all ten folds three times. A large one has many cells in each fold, and uses as few as two."""

    def __init__(self, problem: RegressionProblem, rng: Generator) -> None:
        rows, responses = problem.responses.shape
        width = int(np.count_nonzero(problem.operator.row_weights))
        side = min(width, responses)
        self._cost = side**3 + width**3 // 12 + rows * side * (width + responses) // 50
        count = int(np.clip(round(BUDGET / self._cost), 2, FOLDS)) if self._cost else FOLDS
        is_cheap = self._cost * FOLDS * REPEATS < BUDGET / 10
        deals = [rng.permutation(rows) % FOLDS for _ in range(REPEATS if is_cheap else 1)]
        self.hidden = [deal == fold for deal in deals for fold in range(min(count, rows))]
        self._folds = self._map(lambda hidden: Fold(problem, hidden), self.hidden)

    def errors(self, ridge: float) -> Floats:
        """The held-out squared error for each rank from 0."""
        return np.asarray(np.sum(self._map(lambda fold: fold.errors(ridge), self._folds), axis=0))

    def _map(self, task: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
        answers: dict[int, Answer] = {}

        def work(start: int, stop: int) -> None:
            answers.update({place: task(items[place]) for place in range(start, stop)})

        spread(work, range(len(items) + 1), self._cost // 10)
        return [answers[place] for place in range(len(items))]


def search(
    validation: CrossValidation, ridges: Floats, rank: int | None
) -> Iterator[tuple[float, int]]:
    """The best ridge and rank so far, after each ridge that is tried: coarsely, then finely."""
    tried: dict[int, tuple[float, int]] = {}

    def best() -> int:
        return min(tried, key=lambda place: tried[place][0])

    def places() -> Iterator[int]:
        yield from COARSE
        for step in FINER:
            yield from (best() - step, best() + step)

    for place in places():
        if 0 <= place < len(ridges) and place not in tried:
            errors = validation.errors(ridges[place])
            # An exact fit is no better for more columns, but rounding may say so.
            chosen = rank or int(np.argmax(errors <= errors.min() + 1e-13 * errors[0]))
            tried[place] = errors[chosen], chosen
            yield float(ridges[best()]), tried[best()][1]
