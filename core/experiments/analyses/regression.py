"""How the classical regression estimators fare on held-out rows, rank by rank."""

import numpy as np

from ...arrays import Floats
from ...scenes.regression import RegressionScene
from ...solvers.regression.cross_validation import RIDGES, CrossValidation, errors_one_by_one
from ...solvers.regression.ridge_path import RidgePath

MOST_RANKS = 40


def errors_against_rank(scene: RegressionScene) -> dict[str, Floats]:
    """The held-out RMSE at ranks 0, 1, 2..., by solver name; flat for those that have no rank."""
    problem, (x, y) = scene.problem, scene.study.test
    y, scales = y / scene.error_units, scene.study.design.y_scale / scene.error_units
    ridges = RIDGES[::2] * problem.operator.gain
    validation, path = CrossValidation(problem, scene.random("solver")), RidgePath.of(problem)
    best = np.argmin([validation.errors(ridge) for ridge in ridges], axis=0)

    def errors(ridge: float) -> Floats:
        """At each rank that is shown, and last at full rank."""
        fit, _ = path.fit(ridge)
        scores, right = x @ fit.left, fit.right * scales[:, None]
        low = errors_one_by_one(scores[:, :MOST_RANKS], right[:, :MOST_RANKS], y)
        squares = np.append(low, np.nansum((y - scores @ right.T) ** 2))
        return np.asarray(np.sqrt(squares / np.count_nonzero(~np.isnan(y))))

    found = {place: errors(ridges[place]) for place in {0, *best[: MOST_RANKS + 1], best[-1]}}
    ranks = range(len(found[0]) - 1)
    return {
        "reduced-rank": found[0][:-1],
        "reduced-rank-ridge": np.array([found[best[rank]][rank] for rank in ranks]),
        "least-squares": np.full(len(ranks), found[0][-1]),
        "ridge": np.full(len(ranks), found[best[-1]][-1]),
    }
