"""How the classical regression estimators fare on held-out rows, rank by rank."""

import numpy as np

from ...arrays import Floats
from ...scenes.regression import RegressionScene
from ...solvers.regression.closed_forms import reduced_rank_ridge
from ...solvers.regression.cross_validation import RIDGES, cross_validate, errors_by_rank

MOST_RANKS = 40


def errors_against_rank(scene: RegressionScene) -> dict[str, Floats]:
    """The held-out RMSE at ranks 0, 1, 2..., by solver name; flat for those that have no rank."""
    problem, (x, y) = scene.problem, scene.test
    ridges = RIDGES * problem.operator.gain
    best = cross_validate(problem, ridges, scene.random("solver")).argmin(axis=0)
    errors = {
        index: np.sqrt(
            np.maximum(errors_by_rank(reduced_rank_ridge(problem, ridges[index])[0], x, y), 0)
            / y.size
        )
        for index in {0, *best}
    }
    ranks = range(min(len(errors[0]), MOST_RANKS + 1))
    return {
        "reduced-rank": errors[0][: len(ranks)],
        "reduced-rank-ridge": np.array([errors[best[rank]][rank] for rank in ranks]),
        "least-squares": np.full(len(ranks), errors[0][-1]),
        "ridge": np.full(len(ranks), errors[best[-1]][-1]),
    }
