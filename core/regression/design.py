"""Training rows made ready for a solver, and the way back to their own units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np

from ..arrays import Flags, Floats
from ..errors import InputError
from ..estimates.protocol import Estimate
from ..options import Configurable, Option
from ..problems.problem import Problem
from ..problems.regression import RegressionProblem, decompose
from ..running.run import Run
from ..solvers.base import Solver
from ..solvers.mixture.estimate import TableFit
from ..solvers.mixture.solver import Mixture
from ..solvers.regression.closed_forms import ReducedRank
from ..solvers.svp import SVP
from .each_response import fit_each

ROUNDING = 1e-13  # what centring leaves of a constant
QUIETEST = 0.03  # against the median share of noise: a response that is exact must not decide all
FILLER_CELLS = 200_000  # enough to learn how the predictors go together


@dataclass(frozen=True, kw_only=True)
class Preparation(Configurable):
    intercept: Annotated[bool, Option("Intercept", "Fit a constant too.")] = True
    standardise: Annotated[
        bool, Option("Standardise", "So that a ridge or prior treats all columns alike.")
    ] = True
    weigh_responses: Annotated[
        bool | None,
        Option(
            "Weigh responses by their noise",
            "So that their units do not matter. By default it goes with standardising, except "
            "when sigma is given, or a rank for reduced-rank or svp.",
        ),
    ] = None
    gaps: Annotated[
        Literal["use", "skip"],
        Option("Rows with gaps", "Use what is known of them, or skip them."),
    ] = "use"

    def weighs(self, kind: type[Solver], rank: int | None, sigma: object) -> bool:
        """One sigma says that the units are alike, and the textbook's estimator weighs nothing."""
        if self.weigh_responses is not None:
            return self.weigh_responses
        is_textbook = kind in (ReducedRank, SVP) and rank is not None
        return self.standardise and sigma is None and not is_textbook


class Design:
    def __init__(self, x: Floats, y: Floats, preparation: Preparation, weigh: bool) -> None:
        self._x, intercept = x, preparation.intercept
        x = self.filled(x)
        self.x_mean = intercept * x.mean(axis=0)
        sizes, varies = _sizes(x, self.x_mean)
        if not varies.any():
            raise InputError("Every predictor is constant, so there is nothing to regress on.")
        weights = varies / np.where(varies & preparation.standardise, sizes, 1.0)
        x = (x - self.x_mean) * weights
        svd, basis = decompose(x)
        self.to_coefficients: Floats = weights[:, None] * basis

        known = ~np.isnan(y)
        y, noise = fit_each(svd, y, intercept)
        self.y_mean = intercept * y.mean(axis=0)
        sizes, varies = _sizes(y, self.y_mean)
        self.y_sizes = sizes * varies
        self.y_scale = varies * 1.0  # a constant has coefficients of exactly 0
        if weigh and varies.any():
            # A response with gaps is known less well, as if it were noisier.
            noise /= np.sqrt(known.mean(axis=0))
            self.y_scale[varies] = _scales(sizes[varies], noise[varies])
        self.problem = RegressionProblem.of(x, self.scaled(y), intercept, known, (svd, basis))

    def scaled(self, y: Floats) -> Floats:
        """Responses in the problem's units."""
        return np.asarray((y - self.y_mean) / np.where(self.y_scale > 0, self.y_scale, np.inf))

    def coefficients(self, estimate: Estimate) -> Floats:
        return self.to_coefficients @ estimate.to_array() * self.y_scale

    def filled(self, x: Floats) -> Floats:
        """Each missing predictor is guessed from the others in its row, never from a response."""
        if not (rows := np.isnan(x).any(axis=1)).any():
            return x
        x = x.copy()
        x[rows] = np.where(np.isnan(x[rows]), self._filler.guess(x[rows]), x[rows])
        return x

    @cached_property
    def _filler(self) -> TableFit:
        rows = np.random.default_rng(0).permutation(len(self._x))
        sample = self._x[rows[: max(FILLER_CELLS // self._x.shape[1], 200)]]
        fit = Run(Problem.from_array(sample), Mixture()).finish().estimate
        assert isinstance(fit, TableFit)
        return fit


def _sizes(table: Floats, means: Floats) -> tuple[Floats, Flags]:
    sizes = np.sqrt(np.square(table - means).mean(axis=0))
    return sizes, sizes > ROUNDING * np.abs(means)


def _scales(sizes: Floats, noise: Floats) -> Floats:
    """Each response's noise, against the typical one's, so that like responses stay as they are."""
    shares = noise / sizes
    logs = np.log(sizes * np.maximum(shares, max(QUIETEST * np.median(shares), 1e-6)))
    return np.asarray(np.exp(logs - logs.mean()))
