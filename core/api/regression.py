"""Reduced-rank regression."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..estimates.moments import Moments, everything, interval
from ..inputs import as_numbers
from ..linalg.threads import solving
from ..problems.regression import RegressionProblem
from ..running.run import Run
from ..solvers.regression.closed_forms import ReducedRankRidge
from .launch import SolverChoice, launch
from .result import Outcome

if TYPE_CHECKING:
    import pandas as pd

MOST_COLUMNS = 5000


class Design:
    """Predictors and responses made ready for a solver, and the way back to their own units."""

    def __init__(self, x: Any, y: Any, *, intercept: bool = True, standardise: bool = True) -> None:
        (x, self.predictors), (y, self.responses) = self.checked(x, y)
        self.x_mean, self.y_mean = (intercept * table.mean(axis=0) for table in (x, y))
        centred = x - self.x_mean
        sizes = np.sqrt((centred**2).mean(axis=0))
        varies = sizes > 1e-13 * np.abs(
            self.x_mean
        )  # what centring leaves of a constant is rounding
        if not varies.any():
            raise InputError("Every predictor is constant, so there is nothing to regress on.")
        weights = varies / np.where(varies & standardise, sizes, 1.0)
        self.problem = RegressionProblem.of(centred * weights, y - self.y_mean, intercept)
        self.to_coefficients: Floats = weights[:, None] * self.problem.basis

    @staticmethod
    def checked(x: Any, y: Any) -> tuple[tuple[Floats, list[str]], tuple[Floats, list[str]]]:
        """Both tables as numbers, each with its column names."""
        first, second = _table(x, "predictor"), _table(y, "response")
        if (rows := len(first[0])) != len(second[0]):
            raise InputError(
                f"The predictors have {rows} rows, but the responses {len(second[0])}."
            )
        if rows < 3:
            raise InputError("Regression needs at least 3 rows.")
        return first, second

    def check(self, x: Any) -> Floats:
        """New predictors, centred. A table's columns go by name, in any order."""
        if hasattr(x, "columns") and set(self.predictors) <= set(map(str, x.columns)):
            x = x.rename(columns=str)[self.predictors]
        elif len(self.predictors) > 1:
            x = x if hasattr(x, "columns") else np.atleast_2d(as_numbers(x, "The predictors"))
        table, names = _table(x, "predictor")
        named = names[0] != "predictor 1" and self.predictors[0] != "predictor 1"
        if named and (lost := [name for name in self.predictors if name not in names]):
            raise InputError(f"The predictors lack the column {lost[0]}.")
        if len(names) != len(self.predictors):
            raise InputError(f"There must be {len(self.predictors)} predictors, not {len(names)}.")
        centred: Floats = table - self.x_mean
        return centred


def usable_columns(table: "pd.DataFrame") -> list[str]:
    """All but those of text. Numbers with a stray word stay in, so that the word is reported."""
    spoilt = table.attrs["not_numbers"]
    unused = {*table.attrs["labels"], *table.attrs["left_out"]}
    numeric = [name for name in table.columns if table[name].dtype.kind == "f" or name in spoilt]
    return [name for name in numeric if name not in unused]


def numeric_columns(table: "pd.DataFrame", names: list[str]) -> "pd.DataFrame":
    """Some columns of what `read_columns` gives, or the reason why one will not do."""
    for name in names:
        if name not in table:
            raise InputError(f"There is no column called {name}.")
        if table[name].dtype.kind != "f":
            reasons = table.attrs["not_numbers"]
            raise InputError(reasons.get(name, f"Column {name} holds text, not numbers."))
    return table[names]


def _table(data: Any, noun: str) -> tuple[Floats, list[str]]:
    table = as_numbers(data.to_frame() if hasattr(data, "to_frame") else data, f"The {noun}s")
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or not 1 <= table.shape[1] <= MOST_COLUMNS:
        raise InputError(f"The {noun}s must be a table of 1 to {MOST_COLUMNS:,} columns.")
    numbered = [f"{noun} {number}" for number in range(1, table.shape[1] + 1)]
    names = [str(name) for name in getattr(data, "columns", numbered)]
    for row, column in np.argwhere(~np.isfinite(table))[:1]:
        what = "an empty cell" if np.isnan(table[row, column]) else "an infinite value"
        raise InputError(f"Column {names[column]} has {what}, in row {row + 1} of the data.")
    return table, names


class RegressionResult(Outcome):
    """Y is about X @ coef + intercept."""

    def __init__(self, run: Run, design: Design) -> None:
        super().__init__(run)
        self.design = design

    @property
    def coef(self) -> Floats:
        """A row for each predictor and a column for each response."""
        return self.design.to_coefficients @ self.run.estimate.to_array()

    @property
    def intercept(self) -> Floats:
        intercept: Floats = self.design.y_mean - self.design.x_mean @ self.coef
        return intercept

    def predict(self, X: Any) -> Floats:
        predictions: Floats = self.design.check(X) @ self.coef + self.design.y_mean
        return predictions

    def coef_deviation(self) -> Floats | None:
        """The posterior standard deviation of each coefficient, for a Bayesian solver."""
        return Moments(everything, self.design.to_coefficients)(self.run.estimate)[1]

    def interval(self, level: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and upper ends of credible intervals for the coefficients."""
        return interval(self.coef, self.coef_deviation(), level)

    def table(self) -> "pd.DataFrame":
        """The intercept and the coefficients, by name."""
        import pandas as pd

        names = pd.Index(["(intercept)", *self.design.predictors], name="predictor")
        return pd.DataFrame(np.vstack([self.intercept, self.coef]), names, self.design.responses)

    def loadings(self) -> tuple["pd.DataFrame", "pd.DataFrame"]:
        """Of predictors, then responses. Factor 1 explains the most of the fitted values."""
        import pandas as pd

        weights = self.design.problem.operator.row_weights[:, None]
        vt = np.linalg.svd(weights * self.run.estimate.to_array(), full_matrices=False)[2]
        right = vt[: self.rank].T
        right = right * np.sign(right[np.abs(right).argmax(axis=0), range(right.shape[1])])
        factors = [f"factor {number + 1}" for number in range(right.shape[1])]
        return (
            pd.DataFrame(self.coef @ right, self.design.predictors, factors),
            pd.DataFrame(right, self.design.responses, factors),
        )


def regress(
    X: Any,
    Y: Any,
    rank: int | None = None,
    solver: SolverChoice = "auto",
    *,
    seed: int = 0,
    intercept: bool = True,
    standardise: bool = True,
    **options: Any,
) -> RegressionResult:
    """Fit Y = X B + E with B of low rank.

    With `standardise`, ridges and priors treat predictors alike whatever their units; the
    coefficients are always in the original units.
    """
    with solving():
        design = Design(X, Y, intercept=intercept, standardise=standardise)
        run = launch(design.problem, rank, solver, seed, options, auto=ReducedRankRidge)
        return RegressionResult(run.finish(), design)
