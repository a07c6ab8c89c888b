"""The experiments of Jain, Meka & Dhillon (2010). Where we do not know their sizes, we chose."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ...problems.problem import degrees_of_freedom
from ..sweeps.boundary import fit_boundary, fit_constant, law
from ..sweeps.plan import Plan
from ..sweeps.sweep import Sweep
from .figure import Ended, Figure, NeedsMovieLens, Point, Points, Setup, column, compare_solvers
from .findings import decay, extent, fitted_laws, floors, ranking, times_against_svp

TARGET = 1e-3
COMPLETERS = ["svp-newtond", "svp", "svt", "als", "admira", "optspace"]
UNEVEN = ["icmc", "als", "svt", "svp", "svp-newtond"]
NOISY = {"noise": "gaussian", "noise.level": 0.1}
Measure = Callable[[Ended], float]


def _seconds(end: Ended) -> float:
    return end.run.seconds if end.reached else math.nan


def _iterations(end: Ended) -> float:
    return end.run.iteration if end.reached else math.nan


def _error(end: Ended) -> float:
    return end.score("truth_rmse")


def _sensing_time(setup: Setup) -> Points:
    for n in setup.pick([20, 30, 40, 50], [40, 60, 80, 110]):
        ratio = 6 * 5 * n / degrees_of_freedom((n, n), 5)
        settings = {"target": "planted", "matrix.rows": n, "ratio": ratio, "max_iter": 3000}
        ends = yield from compare_solvers("sensing", ["svp", "svt"], settings, until=TARGET)
        yield from (end.point(n, _seconds(end)) for end in ends)


def _logo(setup: Setup) -> Points:
    for count in setup.pick([600, 900, 1200], [600, 800, 1000, 1200, 1400, 1600]):
        settings = {
            "ratio": count / degrees_of_freedom((38, 73), 4),
            "max_iter": setup.pick(200, 1000),
        }
        ends = yield from compare_solvers("sensing", ["svp", "svt"], settings, until=TARGET)
        yield from (end.point(count, end.score("relative_error")) for end in ends)


def _threshold(setup: Setup) -> Points:
    first, last, rows = setup.pick((200, 500, 4), (500, 5000, 6))
    for step, label in (("paper", "SVP"), ("safeguarded", "SVP, safeguarded")):
        plan = Plan({
            "against": "size", "size.from": first, "size.to": last, "rows": rows, "rivals": [],
            "matrix.rank": 10, "svp.step": step, "repeats": setup.pick(3, 4), "densities": 25,
            "success": 1e-2, "max_iter": 500, "stop_early": False,
        })  # fmt: skip
        sweep = Sweep(plan)
        yield from (None for _ in sweep.run(setup.workers))
        boundary = fit_boundary(sweep, "SVP")
        constant = fit_constant(plan, boundary)
        for n, found, shape in zip(plan.ys, boundary.middle, law(plan), strict=True):
            yield Point(label, n, found, "svp")
            yield Point(f"{constant:.2f} k log(n) / n", n, constant * shape, reference=True)


def _incoherence(setup: Setup) -> Points:
    for n in setup.pick([400, 700, 1000], [1000, 2000, 3000, 4000, 5000]):
        for density in (0.05, 0.15, 0.25, 0.35):
            settings = {
                "matrix.rows": n,
                "matrix.rank": setup.pick(2, 10),
                "sampling.density": density,
            }
            for end in (
                yield from compare_solvers("matrices", ["svp"], settings, until=TARGET, scored=True)
            ):
                records = end.run.records.after(0)
                largest = max(column(records, "incoherence_u") + column(records, "incoherence_v"))
                point = end.point(n, largest)
                yield Point(end.label.replace("SVP", f"p = {density}"), n, largest, note=point.note)


def _by_size(
    solvers: list[str],
    measure: Measure,
    sizes: tuple[list[int], list[int]],
    more: dict[str, Any],
    setup: Setup,
) -> Points:
    for n in setup.pick(*sizes):
        settings = {"matrix.rows": n, "matrix.rank": 2, "sampling.density": 0.1, "max_iter": 500}
        ends = yield from compare_solvers("matrices", solvers, settings | more, until=TARGET)
        yield from (end.point(n, measure(end)) for end in ends)


def _by_rank(measure: Measure, setup: Setup) -> Points:
    for rank in setup.pick([2, 4, 6], [2, 4, 6, 8, 10]):
        settings = {
            "matrix.rows": setup.pick(600, 1000),
            "matrix.rank": rank,
            "sampling.density": 0.1,
        }
        ends = yield from compare_solvers(
            "matrices", COMPLETERS, settings | {"max_iter": 500}, until=TARGET
        )
        yield from (end.point(rank, measure(end)) for end in ends)


def _movielens(setup: Setup) -> Points:
    if not setup.movielens:
        raise NeedsMovieLens("ml-1m.zip or ml-100k.zip")
    ratings = sorted(setup.movielens.values(), key=lambda file: len(file.data))
    file = ratings[min(setup.pick(0, 1), len(ratings) - 1)]
    for rank in setup.pick([2, 5, 10], [2, 3, 5, 7, 10, 12]):
        settings = {
            "data": "movielens",
            "rank": rank,
            "biases": False,
            "max_iter": setup.pick(100, 300),
        }
        solvers = ["svp-newtond", "svp-newton", "svp", "als", "svt"]
        ends = yield from compare_solvers("ratings", solvers, settings, {"movielens": file})
        yield from (end.point(rank, end.score("held_out_rmse")) for end in ends)


def _convergence(noise: float, setup: Setup) -> Points:
    for ratio in (3.0, 6.0, 12.0):
        settings = {"target": "planted", "matrix.rows": setup.pick(30, 60), "matrix.rank": 3}
        settings |= {"ratio": ratio, "noise": "gaussian", "noise.level": noise, "max_iter": 40}
        for end in (yield from compare_solvers("sensing", ["svp"], settings | {"tol": 0})):
            label, scale = (
                end.label.replace("SVP", f"d = {ratio:g} × dof"),
                end.scene.problem.mean_square,
            )
            for iteration, error in enumerate(column(end.run.records.after(0), "observed_rmse"), 1):
                yield Point(label, iteration, error**2 / scale)
    if noise:
        yield from (
            Point("The noise: ‖e‖² / ‖b‖²", x, noise**2 / (1 + noise**2), reference=True)
            for x in (1, 40)
        )


_LARGE = [400, 700, 1000], [1000, 2000, 3000, 4000, 5000]
_POWER = [300, 500, 700], [500, 1000, 1500, 2000]
_LAW = {"sampling": "power-law", "matrix.rank": 10, "max_iter": 300}
_SETTLE = NOISY | {"tol": 1e-4, "find_rank": True}
_N, _SECONDS, _RMSE = "Size n", "Seconds", "RMSE over all entries"
FASTER = "SVP and its variants are about ten times as fast as the earlier methods."
UNKNOWN = ""
_RESIDUAL = "‖A(X) − b‖² / ‖b‖²"
_TO_TARGET = "until its misfit to the data is a thousandth of their size"
_RANK_2 = "A tenth of the entries of a random n × n matrix of rank 2 are known."
_RANK_K = "A tenth of the entries of a large random matrix of rank k are known."
_UNEVEN = (
    "A tenth of the entries of a random n × n matrix of rank 10 are known, but unevenly: a few "
    "rows and columns have most of them, as a few films have most ratings."
)
_ERROR = "RMSE is the root mean square error; guessing zero everywhere would score 1."
_FALLING = (
    "Each curve is SVP's squared misfit to d random measurements b of a matrix of rank 3. dof "
    "stands for its degrees of freedom, the count of numbers that describe it."
)

SVP_PAPER = [
    Figure(
        "1a", "Time for random measurements, rank 5",
        "A random n × n matrix of rank 5 is seen through 30n measurements, each a random weighted "
        f"sum of all its entries. Each method is timed {_TO_TARGET}.",
        FASTER, _N, _SECONDS, _sensing_time, times_against_svp, log_y=True,
    ),
    Figure(
        "1b", "A rank-4 logo from random measurements",
        "A logo of 38 × 73 pixels is recovered from d random weighted sums of its pixels. A "
        "relative error of 0.01 is 1% of the logo's own size. The paper uses another logo.",
        UNKNOWN, "Measurements d", "Relative error", _logo, ranking,
        log_y=True, scene=("sensing", {}),
    ),
    Figure(
        "1c", "The sampling threshold, rank 10",
        "What share of the entries of a random n × n matrix of rank k = 10 does SVP need? Each "
        "point is the share at which half the trials recover the matrix to 1% in 500 steps.",
        "The share that is needed falls as C k log(n) / n, for some constant C.",
        _N, "Share sampled, for 50% success", _threshold, fitted_laws, sweeps=True,
    ),
    Figure(
        "1d", "The iterates' incoherence",
        "Sampling can miss a matrix that is packed into a few rows or columns. This is the largest "
        "entry of any singular vector during SVP's run, scaled so that 1 is perfectly even. p is "
        "the share of entries that are known.",
        "It stays below a constant, whatever n and p.",
        _N, "Largest entry, times √n", _incoherence, extent,
    ),
    Figure(
        "2a", "Time to complete, rank 2", f"{_RANK_2} Each method is timed {_TO_TARGET}.",
        FASTER, _N, _SECONDS, partial(_by_size, COMPLETERS, _seconds, _LARGE, {}),
        times_against_svp, log_y=True,
    ),
    Figure(
        "2b", "Error on completing, rank 2",
        f"{_RANK_2} Each method runs {_TO_TARGET}, and is then scored on every entry. {_ERROR}",
        UNKNOWN, _N, _RMSE, partial(_by_size, COMPLETERS, _error, _LARGE, {}), ranking, log_y=True,
    ),
    Figure(
        "2c", "Time to complete, by rank", f"{_RANK_K} Each method is timed {_TO_TARGET}.",
        FASTER, "Rank k", _SECONDS, partial(_by_rank, _seconds), times_against_svp, log_y=True,
    ),
    Figure(
        "2d", "Iterations to complete, by rank",
        f"{_RANK_K} Each method runs {_TO_TARGET}. An iteration costs more in some than in others.",
        UNKNOWN, "Rank k", "Iterations", partial(_by_rank, _iterations), ranking, log_y=True,
    ),
    Figure(
        "3a", "Predicting MovieLens ratings",
        "MovieLens holds people's ratings of films, of up to 5 stars. A matrix of rank k is fitted "
        "to four fifths of them, with no averages taken off first, and predicts the rest. RMSE is "
        "the root mean square error, in stars.",
        "ALS and SVP-Newton beat SVP and SVT, because the ratings are unevenly spread.",
        "Rank k", "Held-out RMSE", _movielens, ranking, needs_movielens=True,
    ),
    Figure(
        "3b", "Time with 10% noise",
        f"{_RANK_2} They have noise of a tenth of their size. Each method is timed until it "
        "settles; SVT is told the noise level, and stops there.",
        "SVT is slow, because its iterates reach a high rank.", _N, "Seconds to settle",
        partial(_by_size, COMPLETERS, lambda end: end.run.seconds, _LARGE, _SETTLE),
        times_against_svp, log_y=True,
    ),
    Figure(
        "3c", "Power-law sampling, rank 10", f"{_UNEVEN} {_ERROR}",
        "Methods that minimise the nuclear norm, such as SVT, do poorly.",
        _N, _RMSE, partial(_by_size, UNEVEN, _error, _POWER, _LAW), ranking, log_y=True,
    ),
    Figure(
        "3d", "Power-law sampling with 10% noise",
        f"{_UNEVEN} They have noise of a tenth of their size. {_ERROR}", UNKNOWN,
        _N, _RMSE, partial(_by_size, UNEVEN, _error, _POWER, _LAW | NOISY), ranking, log_y=True,
    ),
    Figure(
        "theorem-1.1", "Convergence without noise",
        f"{_FALLING} These are far fewer measurements than the theorem needs.",
        "If the measurements nearly keep the length of every low-rank matrix, the misfit falls by "
        "a constant factor at each step, which is a straight line here.",
        "Iteration", _RESIDUAL, partial(_convergence, 0.0), decay, log_y=True,
    ),
    Figure(
        "theorem-1.2", "Convergence with 1% noise",
        f"{_FALLING} Noise e is added to b. These are far fewer measurements than the theorem "
        "needs.",
        "If the measurements nearly keep the length of every low-rank matrix, the misfit falls by "
        "a constant factor at each step until it nears the noise's size.",
        "Iteration", _RESIDUAL, partial(_convergence, 0.01), floors, log_y=True,
    ),
]  # fmt: skip
