"""Where recovery begins: as the trials have it, and as counting says it must at the earliest."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import bdtrc, log_expit

from ...arrays import Floats
from .plan import Plan
from .sweep import Sweep

SLOPES = np.geomspace(2, 100, 20)  # of the log-odds of success, against the log of the density
INFORMATION = "Limit: k(m + n − k) samples"
COVERAGE = "Limit: k samples in every row and column"


@dataclass(frozen=True)
class Boundary:
    """For each row: where half the trials succeed, and a 90% band. NaN if out of range."""

    low: Floats
    middle: Floats
    high: Floats


def fit_boundary(sweep: Sweep, solver: str) -> Boundary:
    rows = [
        _crossing(sweep.plan.xs, sweep.successes(solver, row)) for row in range(len(sweep.plan.ys))
    ]
    return Boundary(*np.transpose(rows))


def _crossing(xs: list[float], successes: dict[int, list[bool]]) -> Floats:
    """Logistic regression, with the posterior on a grid: clean sweeps have no best slope."""
    trials = tuple((xs[column], won) for column, row in successes.items() for won in row)
    return crossing(xs[0], xs[-1], trials)


@lru_cache(1000)  # a page asks again and again while other rows fill in
def crossing(first: float, last: float, trials: tuple[tuple[float, bool], ...]) -> Floats:
    """The 5%, 50% and 95% quantiles of where half succeed, from each trial's place and outcome."""
    if len({won for _, won in trials}) < 2:
        return np.full(3, np.nan)
    places, won = np.transpose(trials)
    centres = np.linspace(np.log(first), np.log(last), 300)
    margins = (2 * won - 1) * (np.log(places) - centres[:, None])
    likelihood = log_expit(SLOPES[:, None, None] * margins).sum(axis=2)
    mass = np.exp(likelihood - likelihood.max()).sum(axis=0).cumsum()
    return np.exp(np.interp([0.05, 0.5, 0.95], mass / mass[-1], centres))


def coverage_limit(plan: Plan, row: int) -> float:
    return coverage_at(*plan.dimensions(row))


def coverage_at(m: int, n: int, k: int) -> float:
    """The uniform density at which, half the time, every row and column has k samples."""
    densities = np.geomspace(1e-5, 1, 600)
    chances = bdtrc(k - 1, n, densities) ** m * bdtrc(k - 1, m, densities) ** n
    return float(np.interp(0.5, chances, densities))


def law(plan: Plan) -> Floats:
    return np.array([law_at(*plan.dimensions(row)) for row in range(len(plan.ys))])


def law_at(m: int, n: int, k: int) -> float:
    """k log(n) / n: the SVP paper's threshold is a constant C times this."""
    return float(k * np.log(max(m, n)) / min(m, n))


def fit_constant(plan: Plan, boundary: Boundary) -> float:
    return constant(boundary.middle, law(plan))


def constant(thresholds: Floats, laws: Floats) -> float:
    """C, by least squares on logarithms."""
    ratios = np.log(thresholds / laws)
    ratios = ratios[np.isfinite(ratios)]
    return float(np.exp(ratios.mean())) if len(ratios) else np.nan
