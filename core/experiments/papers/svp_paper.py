"""The experiments of Jain, Meka & Dhillon (2010). Their sizes are ours where theirs are lost."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ...problems.problem import degrees_of_freedom
from ..sweeps.boundary import fit_boundary, fit_constant, law
from ..sweeps.plan import Plan
from ..sweeps.sweep import Sweep
from .figure import Ended, Figure, NeedsMovieLens, Point, Points, Setup, column, compare_solvers
from .findings import decay, extent, fitted_laws, ranking, times_against_svp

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
            "success": 1e-2,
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
            Point("‖e‖² / ‖b‖²", x, noise**2 / (1 + noise**2), reference=True) for x in (1, 40)
        )


_LARGE = [400, 700, 1000], [1000, 2000, 3000, 4000, 5000]
_POWER = [300, 500, 700], [500, 1000, 1500, 2000]
_LAW = {"sampling": "power-law", "matrix.rank": 10, "max_iter": 300}
_SETTLE = NOISY | {"tol": 1e-4, "find_rank": True}
_N, _SECONDS, _RMSE = "Size n", "Seconds", "RMSE over all entries"
FASTER = "Its methods beat the existing ones by an order of magnitude."
LOST = "Its result here is lost from our copy."
_RESIDUAL = "‖A(X) − b‖² / ‖b‖²"

SVP_PAPER = [
    Figure(
        "1a", "Time for random measurements, rank 5", FASTER,
        _N, _SECONDS, _sensing_time, times_against_svp, log_y=True,
    ),
    Figure(
        "1b", "A rank-4 logo from random measurements", LOST,
        "Measurements d", "Relative error", _logo, ranking, log_y=True, scene=("sensing", {}),
    ),
    Figure(
        "1c", "The sampling threshold, rank 10", "The threshold follows C k log(n) / n.",
        _N, "Density for 50% success", _threshold, fitted_laws, sweeps=True,
    ),
    Figure(
        "1d", "The iterates' incoherence", "It stays bounded, whatever n and p.",
        _N, "Largest √n max|U|", _incoherence, extent,
    ),
    Figure(
        "2a", "Time to complete, rank 2", FASTER,
        _N, _SECONDS, partial(_by_size, COMPLETERS, _seconds, _LARGE, {}),
        times_against_svp, log_y=True,
    ),
    Figure(
        "2b", "Error of the same runs", LOST,
        _N, _RMSE, partial(_by_size, COMPLETERS, _error, _LARGE, {}), ranking, log_y=True,
    ),
    Figure(
        "2c", "Time to complete, by rank", FASTER,
        "Rank k", _SECONDS, partial(_by_rank, _seconds), times_against_svp, log_y=True,
    ),
    Figure(
        "2d", "Iterations of the same runs", LOST,
        "Rank k", "Iterations", partial(_by_rank, _iterations), ranking, log_y=True,
    ),
    Figure(
        "3a", "MovieLens, with no biases", "ALS and SVP-Newton beat SVP and SVT.",
        "Rank k", "Held-out RMSE", _movielens, ranking, needs_movielens=True,
    ),
    Figure(
        "3b", "Time with 10% noise", "SVT is slow, as its iterates reach a high rank.",
        _N, "Seconds to settle",
        partial(_by_size, COMPLETERS, lambda end: end.run.seconds, _LARGE, _SETTLE),
        times_against_svp, log_y=True,
    ),
    Figure(
        "3c", "Power-law sampling, rank 10", "Trace-norm methods such as SVT do poorly.",
        _N, _RMSE, partial(_by_size, UNEVEN, _error, _POWER, _LAW), ranking, log_y=True,
    ),
    Figure(
        "3d", "Power-law sampling with 10% noise", LOST,
        _N, _RMSE, partial(_by_size, UNEVEN, _error, _POWER, _LAW | NOISY), ranking, log_y=True,
    ),
    Figure(
        "theorem-1.1", "Convergence without noise", "The residual falls geometrically.",
        "Iteration", _RESIDUAL, partial(_convergence, 0.0), decay, log_y=True,
    ),
    Figure(
        "theorem-1.2", "Convergence with 1% noise", "It falls geometrically to the noise's size.",
        "Iteration", _RESIDUAL, partial(_convergence, 0.01), ranking, log_y=True,
    ),
]  # fmt: skip
