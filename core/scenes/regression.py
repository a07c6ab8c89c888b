"""Y = X B + E, from a generated example, one table or two."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..api.regression import Design, numeric_columns, usable_columns
from ..arrays import Flags, Floats
from ..data.generated import PlantedRegression
from ..data.split import HELD_OUT, held_out
from ..errors import InputError
from ..estimates.moments import Moments, everything
from ..options import Option
from ..problems.regression import RegressionProblem
from ..running.run import Scorer
from ..running.scoring import AgainstHeldOut, rmse, structure, together
from .base import Slot
from .preview import CORNER, Preview
from .solving import SolverScene
from .tables import ColumnsFile

if TYPE_CHECKING:
    import pandas as pd

SOURCES = {"example": "Generated example", "table": "Your own table", "tables": "Two tables"}
BEST = "reduced-rank-ridge"


class RegressionScene(SolverScene):
    page = "regression"
    kinds = {"regression"}  # noqa: RUF012
    uploads = {  # noqa: RUF012
        "table": Slot(settings=("file.*", "predictors", "responses")),
        "responses": Slot(settings=("responses", "responses_file.*")),
    }
    samples_name = "Training"

    def read_problem(self) -> None:
        form, rank = self.form, 2
        self.source = form.word("data", "example", SOURCES, Option("Data", ""))
        if self.source == "example":
            self.example = form.build(PlantedRegression, "example")
            rank = self.example.rank
        else:
            self._files = [ColumnsFile(self, "table", "a table")]
            if self.source == "tables":
                names = "the responses", "responses_file", "the file of responses"
                self._files.append(ColumnsFile(self, "responses", *names))
            self.columns: list[list[str]] = [[], []]
            with suppress(InputError):  # it is raised again when the data are asked for
                self._read_columns()
        rows = Option("Share held out", "These rows are hidden, and used only to score.", 0, 0.9)
        self.share = form.number("held_out", HELD_OUT, rows)
        self.intercept = form.flag("intercept", True, Option("Intercept", "Fit a constant too."))
        alike = Option("Standardise predictors", "So that a ridge or prior treats them alike.")
        self.standardise = form.flag("standardise", True, alike)
        # The example shows a sampler at work; for real data, the best predictor comes first.
        first, second = ("gibbs", BEST) if self.source == "example" else (BEST, "gibbs")
        self.read_solvers(first, rank, rivals=(second, "ridge", "least-squares"))

    def _read_columns(self) -> None:
        first, second = self._tables
        responses = usable_columns(second)
        if first is second:
            responses = responses[-max(1, len(responses) // 3) :]
        names = {name: name for name in second.columns}
        responses = self.form.words("responses", responses, names, Option("Responses, Y", ""))
        usable = usable_columns(first)
        rest = [name for name in usable if first is not second or name not in responses]
        names = {name: name for name in first.columns}
        predictors = self.form.words("predictors", rest, names, Option("Predictors, X", ""))
        self.columns = [predictors, responses]

    @cached_property
    def _tables(self) -> tuple["pd.DataFrame", "pd.DataFrame"]:
        tables = [file.read().columns for file in self._files]
        return tables[0], tables[-1]

    @cached_property
    def data(self) -> tuple["pd.DataFrame", "pd.DataFrame", Floats | None]:
        """X, Y and, if it is known, B."""
        if self.source == "example":
            return self.example.draw(self.random("matrix"))
        x, y = map(numeric_columns, self._tables, self.columns)
        if self.source == "table" and (both := [name for name in x if name in y]):
            raise InputError(f"Column {both[0]} cannot be both a predictor and a response.")
        Design.checked(x, y)  # before the split, so that row numbers are the file's
        return x, y, None

    @cached_property
    def hidden(self) -> Flags:
        return held_out(len(self.data[0]), self.share, self.random("split"))

    @cached_property
    def design(self) -> Design:
        x, y = (table[~self.hidden] for table in self.data[:2])
        return Design(x, y, intercept=self.intercept, standardise=self.standardise)

    @cached_property
    def problem(self) -> RegressionProblem:
        return self.design.problem

    @cached_property
    def test(self) -> tuple[Floats, Floats]:
        """The held-out predictors and responses, in the problem's coordinates."""
        x, y = (table.to_numpy(float)[self.hidden] for table in self.data[:2])
        return (x - self.design.x_mean) @ self.design.to_coefficients, y - self.design.y_mean

    def scorer(self) -> Scorer:
        x, y = self.test
        held = AgainstHeldOut(Moments(everything, x), y, lambda noise: noise.to_array()[0])
        return together(held, structure)

    def preview(self) -> Preview:
        design, truth = self.design, self.data[2]
        through, responses = design.to_coefficients[:CORNER], design.responses[:CORNER]
        caption = "Coefficients: a row for each predictor, a column for each response."
        if truth is None and self.standardise:  # predictors come in any units
            sizes = np.linalg.norm(through, axis=1, keepdims=True)
            through = through / np.where(sizes > 0, sizes, 1.0)
            caption += " Per standard deviation of the predictor."
        ridge = self.problem.operator.row_weights[:, None]
        rough = through @ (self.problem.reachable * ridge / (ridge**2 + 0.1 * (ridge**2).mean()))
        reach = float(np.percentile(np.abs(rough if truth is None else truth), 99)) or 1.0
        return Preview(
            (len(through), len(responses)),
            lambda matrix: matrix.to_array()[:, :CORNER],
            (-reach, reach),
            "signed",
            None if truth is None else truth[:CORNER, :CORNER],
            titles=("True B", "", "Error"),
            caption=caption,
            labels=(design.predictors[:CORNER], responses),
            through=through,
            levels={"Mean": rmse(self.test[1])} if self.hidden.any() else {},
        )
