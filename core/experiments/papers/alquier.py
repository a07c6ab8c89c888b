"""The experiments of Alquier's Bayesian Estimation of Low-rank Matrices (2014)."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...api.ratings import RatingsResult
from ...api.regression import RegressionResult
from ...running.scoring import rmse
from ...scenes.ratings import RatingsScene
from ...scenes.regression import RegressionScene
from ..analyses.ratings import error_by_rating
from .figure import Figure, NeedsMovieLens, Point, Points, Setup, compare_solvers
from .findings import each_bar, errors_against_rate, ranking

PRIORS = "fixed", "discrete", "inverse-gamma", "gamma"
MONDRIAN: dict[str, Any] = {"sampling": "everything", "noise.level": 50.0, "solver": "gibbs"}
PLAIN = {"data": "movielens", "biases": False, "rank": 10}


def _mondrian(setup: Setup) -> Points:
    for level in setup.pick([25.0, 50.0], [10.0, 25.0, 50.0, 75.0, 100.0]):
        settings = MONDRIAN | {"noise.level": level, "rank": 20, "max_iter": setup.pick(100, 500)}
        yield Point("The noisy picture", level, level, reference=True)
        ends = yield from compare_solvers("images", ["gibbs", "pca", "shrinkage"], settings)
        yield from (end.point(level, end.score("truth_rmse")) for end in ends)


def _priors(by_size: bool, setup: Setup) -> Points:
    """Rank 2, a fifth observed, unit noise, and a signal that weakens as the size grows."""
    sizes, columns = setup.pick([100, 200, 300], [100, 200, 500, 1000]), [2, 5, 10, 20]
    for x in sizes if by_size else columns:
        size, count = (x, 5) if by_size else (setup.pick(200, 500), x)
        signal = 20 * math.sqrt(2 / size)
        settings: dict[str, Any] = {"matrix.rows": size, "matrix.rank": 2, "rank": count}
        settings |= {"sampling.density": 0.2}
        settings |= {
            "noise": "gaussian",
            "noise.level": 1 / signal,
            "max_iter": setup.pick(300, 1000),
        }
        for prior in PRIORS:
            (end,) = yield from compare_solvers(
                "matrices", ["gibbs"], {**settings, "gibbs.prior": prior}
            )
            yield Point(f"{prior} prior", x, signal * end.score("truth_rmse"))


def _by_rating(setup: Setup) -> Points:
    if not setup.movielens:
        raise NeedsMovieLens("ml-100k.zip")
    file = min(setup.movielens.values(), key=lambda file: len(file.data))
    settings = PLAIN | {"max_iter": setup.pick(200, 1000)}
    for end in (
        yield from compare_solvers("ratings", ["gibbs", "vb"], settings, {"movielens": file})
    ):
        assert isinstance(end.scene, RatingsScene)
        table = RatingsResult(end.run, end.scene.training).table(end.scene.parts[1])
        overall = {"all": rmse((table["prediction"] - table["rating"]).to_numpy())}
        yield from (end.point(x, y) for x, y in (overall | error_by_rating(table)).items())


def _larger(setup: Setup) -> Points:
    if not setup.movielens:
        raise NeedsMovieLens("ml-1m.zip or ml-10m.zip")
    for name, file in sorted(setup.movielens.items(), key=lambda pair: len(pair[1].data)):
        settings = PLAIN | {"max_iter": setup.pick(30, 200)}
        (end,) = yield from compare_solvers("ratings", ["vb"], settings, {"movielens": file})
        yield end.point(name, end.score("held_out_rmse"))


def _completion_rate(setup: Setup) -> Points:
    size, rank, noise = setup.pick(100, 300), 2, 0.5
    for density in (0.1, 0.2, 0.4, 0.8):
        settings = {"matrix.rows": size, "matrix.rank": rank, "rank": 10, "noise": "gaussian"}
        settings |= {"noise.level": noise, "sampling.density": density, "gibbs.prior": "discrete"}
        (end,) = yield from compare_solvers("matrices", ["gibbs"], settings)
        samples = end.scene.problem.operator.size
        yield end.point(samples, end.score("truth_rmse") ** 2)
        yield Point(
            "Minimax rate: σ² r max(m, p) / n",
            samples,
            noise**2 * rank * size / samples,
            reference=True,
        )


def _regression_rate(setup: Setup) -> Points:
    predictors, responses, rank, noise = *setup.pick((30, 20), (100, 60)), 3, 0.7
    for rows in setup.pick([50, 100, 200, 400, 800], [125, 250, 500, 1000, 2000]):
        example = {"rows": rows, "predictors": predictors, "responses": responses, "rank": rank}
        settings = {f"example.{key}": value for key, value in (example | {"noise": noise}).items()}
        settings |= {"held_out": 0, "intercept": False, "find_rank": True}
        settings |= {"weigh_responses": False}  # the model has one noise level
        for end in (yield from compare_solvers("regression", ["gibbs", "least-squares"], settings)):
            assert isinstance(end.scene, RegressionScene)
            study, truth = end.scene.study, end.scene.truth
            assert truth is not None
            errors = study.data.x @ (RegressionResult(end.run, study).coef - truth)
            yield end.point(rows, float(np.mean(errors**2)))
        rate = noise**2 * rank * max(predictors, responses) / (rows * responses)
        yield Point("Minimax rate: σ² r max(m, p) / (n m)", rows, rate, reference=True)


_SPARE = (
    "A fifth of the entries of a noisy m × m matrix of rank 2 are known. The Gibbs sampler fits "
    "two factors of {} columns, under each of four priors. RMSE is the root mean square error; the "
    "noise's is 1."
)
_MOVIELENS = (
    "MovieLens holds people's ratings of films. Four fifths of them are fitted, and the rest "
    "predicted. RMSE is the root mean square error, in stars."
)
_MINIMAX = (
    "The minimax rate is the least error that any method can guarantee, but for a constant factor; "
    "σ is the noise's size and r the rank."
)
_PRIORS = Figure(
    "priors-by-size", "The four priors, by size", _SPARE.format(5),
    "A prior that gives each column a variance of its own lets the spare columns vanish.",
    "Size m", "RMSE over all entries", partial(_priors, True), ranking,
)  # fmt: skip

ALQUIER = [
    Figure(
        "mondrian", "Denoising a Mondrian",
        "Noise is added to every pixel of a drawing after Mondrian, and three methods take it out "
        "again. RMSE is the root mean square error, on a scale from 0 for black to 255 for white.",
        "A low-rank model can denoise such a painting. It shows pictures, and gives no numbers.",
        "Noise, grey levels", "RMSE, grey levels", _mondrian, ranking, scene=("images", MONDRIAN),
    ),
    _PRIORS,
    replace(
        _PRIORS, name="priors-by-k", title="The four priors, by K", about=_SPARE.format("K"),
        x="Columns K", compute=partial(_priors, False),
    ),
    Figure(
        "gibbs-vb", "Gibbs against VB on MovieLens",
        f"{_MOVIELENS} The Gibbs sampler averages many random fits; variational Bayes (VB) is a "
        "quicker approximation to that.",
        "On MovieLens 100K, Gibbs has an RMSE of 0.93 and VB 0.94. Both err most on ratings of 1.",
        "True rating", "Held-out RMSE", _by_rating, ranking, needs_movielens=True,
    ),
    Figure(
        "vb-larger", "VB on each MovieLens set",
        f"{_MOVIELENS} Variational Bayes (VB) is run on each edition that you have.",
        "VB can be run on the editions with a million and ten million ratings.",
        "Data", "Held-out RMSE", _larger, each_bar, needs_movielens=True,
    ),
    Figure(
        "completion-rate", "Completion error by sample size",
        f"The Gibbs sampler is given n noisy entries of an m × p matrix of rank 2. {_MINIMAX}",
        "The error falls as n grows, but the proof gives a slower fall than the minimax rate.",
        "Samples n", "Mean squared error", _completion_rate, errors_against_rate,
        log_x=True, log_y=True,
    ),
    Figure(
        "regression-rate", "Regression error by sample size",
        "From n rows of data, m responses are predicted from p predictors X by XB, where the "
        f"matrix B has rank 3. {_MINIMAX}",
        "The Bayesian estimate's error has the minimax rate, but for a logarithmic factor.",
        "Rows n", "Mean squared error of XB", _regression_rate, errors_against_rate,
        log_x=True, log_y=True,
    ),
]  # fmt: skip
