"""Reduced-rank regression."""

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats
from ..data.reading import NONE
from ..errors import InputError
from ..estimates.moments import Moments, everything, interval
from ..inputs import as_numbers
from ..linalg.threads import solving
from ..options import declared
from ..regression.columns import Columns
from ..regression.design import Design, Preparation
from ..regression.matching import match_rows
from ..regression.observations import Observations
from ..regression.study import Study
from ..running.run import Run
from ..solvers.base import Solver
from ..solvers.regression.closed_forms import ReducedRankRidge
from .launch import SolverChoice, launch, solver_kind
from .result import Outcome

if TYPE_CHECKING:
    import pandas as pd


class RegressionResult(Outcome):
    """Y is about X @ coef + intercept."""

    def __init__(self, run: Run, study: Study) -> None:
        super().__init__(run)
        self.study = study

    @property
    def design(self) -> Design:
        return self.study.design

    @property
    def message(self) -> str:
        return " ".join([super().message, *self.study.notes])

    @property
    def coef(self) -> Floats:
        """A row for each predictor and a column for each response."""
        return self.design.coefficients(self.run.estimate)

    @property
    def intercept(self) -> Floats:
        intercept: Floats = self.design.y_mean - self.design.x_mean @ self.coef
        return intercept

    def predict(self, X: Any) -> Floats:
        """For new rows. A table's columns go by name, in any order."""
        x = self._new_predictors(X)
        if self.study.preparation.gaps == "use":
            with solving():
                x = self.design.filled(x)
        predictions: Floats = (x - self.design.x_mean) @ self.coef + self.design.y_mean
        return predictions

    def _new_predictors(self, X: Any) -> Floats:
        wanted = self.study.data.predictors
        if not hasattr(X, "columns") and len(wanted) > 1:
            X = np.atleast_2d(as_numbers(X, "The predictors"))
        table = Columns.of_data(X, "predictor")
        if not (lost := [name for name in wanted if name not in table.frame]):
            if hasattr(X, "columns") or len(table.usable) == len(wanted):
                return table.numbers(wanted, "predictor")
        elif hasattr(X, "columns") and wanted[0] != "predictor 1":
            raise InputError(f"The predictors lack the column {lost[0]}.")
        if len(table.usable) != len(wanted):
            raise InputError(f"There must be {len(wanted)} predictors, not {len(table.usable)}.")
        return table.numbers(table.usable, "predictor")

    def predictions(self) -> "pd.DataFrame":
        """Each row by its id: whether it was held out or fitted; true and predicted values."""
        return self.study.predictions(self.coef)

    def errors(self) -> "pd.DataFrame":
        """Each response's RMSE and R² on the held-out rows."""
        return self.study.errors(self.coef)

    def coef_deviation(self) -> Floats | None:
        """The posterior standard deviation of each coefficient, for a Bayesian solver."""
        _, deviations = Moments(everything, self.design.to_coefficients)(self.run.estimate)
        return None if deviations is None else deviations * self.design.y_scale

    def interval(self, level: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and upper ends of credible intervals for the coefficients."""
        return interval(self.coef, self.coef_deviation(), level)

    def table(self) -> "pd.DataFrame":
        """The intercept and the coefficients, by name."""
        import pandas as pd

        names = pd.Index(["(intercept)", *self.study.data.predictors], name="predictor")
        return pd.DataFrame(
            np.vstack([self.intercept, self.coef]), names, self.study.data.responses
        )

    def loadings(self) -> tuple["pd.DataFrame", "pd.DataFrame"]:
        """Of predictors, then responses. Factor 1 explains the most of the fitted values."""
        import pandas as pd

        design, estimate = self.design, self.run.estimate.to_array()
        fitted = design.problem.operator.row_weights[:, None] * estimate
        right = np.linalg.svd(fitted, full_matrices=False)[2][: self.rank].T
        right = right * np.sign(right[np.abs(right).argmax(axis=0), range(right.shape[1])])
        factors = [f"factor {number + 1}" for number in range(right.shape[1])]
        return (
            pd.DataFrame(
                design.to_coefficients @ estimate @ right, self.study.data.predictors, factors
            ),
            pd.DataFrame(design.y_scale[:, None] * right, self.study.data.responses, factors),
        )


def regress(
    X: Any,
    Y: Any,
    rank: int | None = None,
    solver: SolverChoice = "auto",
    *,
    seed: int = 0,
    id: str | bool | None = None,
    held_out: float = 0.0,
    **options: Any,
) -> RegressionResult:
    """Fit Y = X B + E with B of low rank. The coefficients are in the tables' own units.

    Rows are matched by the column `id`, by default any that looks like one, or else in order.
    The share `held_out` of them is not fitted, but scored by the result's `errors`.
    """
    x, y = Columns.of_data(X, "predictor"), Columns.of_data(Y, "response")
    data = Observations.of(x, y, match_rows(x, y, NONE if id is False else str(id) if id else None))
    with solving():
        return start_regression(data, rank, solver, seed, held_out, options).go_on()


def start_regression(
    data: Observations,
    rank: int | None,
    solver: SolverChoice,
    seed: int,
    share: float,
    options: dict[str, Any],
) -> RegressionResult:
    """`options` may hold the preparation's and the limits, as well as the solver's own."""
    if not isinstance(share, Real) or not 0 <= share < 1:
        raise InputError(f"held_out must be a share from 0 to below 1, not {share}.")
    options = dict(options)
    preparation = Preparation(**{k: options.pop(k) for k in declared(Preparation) if k in options})
    if isinstance(solver, Solver):
        settled = (
            type(solver),
            rank or solver.rank,
            options.get("sigma", getattr(solver, "sigma", None)),
        )
    else:
        settled = solver_kind(solver, ReducedRankRidge), rank, options.get("sigma")
    study = Study(data, preparation, preparation.weighs(*settled), share, seed)
    run = launch(study.design.problem, rank, solver, seed, options, auto=ReducedRankRidge)
    return RegressionResult(run, study)
