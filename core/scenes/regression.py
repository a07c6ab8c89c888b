"""Y = X B + E, from a generated example, one table or two."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..data.generated import PlantedRegression
from ..data.split import HELD_OUT
from ..errors import InputError
from ..estimates.moments import Moments
from ..options import Option
from ..problems.regression import RegressionProblem
from ..regression.columns import Columns
from ..regression.design import Preparation
from ..regression.matching import ID, Match, match_rows
from ..regression.observations import Observations, usual_predictors, usual_responses
from ..regression.study import Study
from ..running.run import Scorer
from ..running.scoring import AgainstHeldOut, rmse, structure, together
from .base import Slot
from .preview import CORNER, Preview
from .solving import SolverScene
from .tables import ColumnsFile

SOURCES = {"example": "Generated example", "table": "Your own table", "tables": "Two tables"}
BEST = "reduced-rank-ridge"
UNLIKE = 10  # responses whose spreads differ by more cannot share one RMSE


class RegressionScene(SolverScene):
    page = "regression"
    kinds = {"regression"}  # noqa: RUF012
    uploads = {  # noqa: RUF012
        "table": Slot(settings=("file.*", "predictors", "responses", "id")),
        "responses": Slot(settings=("responses", "responses_file.*", "id")),
    }
    samples_name = "Training"

    def read_problem(self) -> None:
        form, rank = self.form, 2
        self.source = form.word("data", "example", SOURCES, Option("Data", ""))
        self._predictors: list[str] | None = None
        self._responses: list[str] | None = None
        self._id: str | None = None
        if self.source == "example":
            self.example = form.build(PlantedRegression, "example")
            rank = self.example.rank
        else:
            self._files = [ColumnsFile(self, "table", "a table")]
            if self.source == "tables":
                names = "the responses", "responses_file", "the file of responses"
                self._files.append(ColumnsFile(self, "responses", *names))
                self._id = form.text("id", ID)
            with suppress(InputError):  # it is raised again when the data are asked for
                self._read_columns()
        rows = Option("Share held out", "These rows are hidden, and used only to score.", 0, 0.9)
        self.share = form.number("held_out", HELD_OUT, rows)
        self.preparation = form.build(
            Preparation, "", {"gaps": "use"} if self.source == "example" else {}
        )
        # The example shows a sampler at work; for real data, the best predictor comes first.
        first, second = ("gibbs", BEST) if self.source == "example" else (BEST, "gibbs")
        self.read_solvers(first, rank, rivals=(second, "ridge", "least-squares"))

    def _read_columns(self) -> None:
        (first, second, match), form = self._tables, self.form
        names = {str(name): str(name) for name in second.frame}
        usual = usual_responses(first, second, match)
        self._responses = responses = form.words(
            "responses", usual, names, Option("Responses, Y", "")
        )
        names = {str(name): str(name) for name in first.frame}
        usual = usual_predictors(first, second, match, responses)
        self._predictors = form.words("predictors", usual, names, Option("Predictors, X", ""))

    @cached_property
    def _tables(self) -> tuple[Columns, Columns, Match]:
        if self.source == "example":
            x, y, _ = self.example.draw(self.random("matrix"))
            tables = [Columns.of_data(x, "predictor"), Columns.of_data(y, "response")]
        else:
            tables = [Columns.of_file(file.read()) for file in self._files]
        return tables[0], tables[-1], match_rows(tables[0], tables[-1], self._id)

    @cached_property
    def truth(self) -> Floats | None:
        """B, if it is known."""
        return self.example.draw(self.random("matrix"))[2] if self.source == "example" else None

    @cached_property
    def study(self) -> Study:
        data = Observations.of(*self._tables, self._predictors, self._responses)
        # All race on one problem, which is the one that the watched solver would have alone.
        watched = next(iter(self.solvers.values()))
        weigh = self.preparation.weighs(
            type(watched), watched.rank, getattr(watched, "sigma", None)
        )
        return Study(data, self.preparation, weigh, self.share, self.seed)

    @cached_property
    def problem(self) -> RegressionProblem:
        return self.study.design.problem

    @cached_property
    def error_units(self) -> Floats:
        """Divides each response's errors, or the one in the largest units would be all."""
        sizes = self.study.design.y_sizes
        real = sizes[sizes > 0]
        if len(real) and real.max() > UNLIKE * real.min():
            return np.where(sizes > 0, sizes, 1.0)
        return np.ones(len(sizes))

    @property
    def unit(self) -> str:  # type: ignore[override]
        return "" if (self.error_units == 1).all() else "standard deviations"

    def scorer(self) -> Scorer:
        x, y = self.study.test
        known = ~np.isnan(y)
        scales = np.broadcast_to(self.study.design.y_scale / self.error_units, y.shape)[known]
        held = AgainstHeldOut(
            Moments(lambda matrix: matrix.to_array()[known], x),
            (y / self.error_units)[known],
            lambda noise: np.broadcast_to(noise.to_array()[0], y.shape)[known],
            lambda means, spread: (means * scales, None if spread is None else spread * scales),
        )
        return together(held, structure)

    def preview(self) -> Preview:
        study, design, truth = self.study, self.study.design, self.truth
        through, responses = design.to_coefficients[:CORNER], study.data.responses[:CORNER]
        caption = "Coefficients: a row for each predictor, a column for each response."
        if truth is None and self.preparation.standardise:  # predictors come in any units
            sizes = np.linalg.norm(through, axis=1, keepdims=True)
            through = through / np.where(sizes > 0, sizes, 1.0)
            caption += " Per standard deviation of the predictor."
        if self.unit:
            caption += " In standard deviations of the response."
        ridge, scales = (
            self.problem.operator.row_weights[:, None],
            design.y_scale / self.error_units,
        )
        rough = through @ (self.problem.reachable * ridge / (ridge**2 + 0.1 * (ridge**2).mean()))
        reach = float(np.percentile(np.abs(rough * scales if truth is None else truth), 99)) or 1.0
        errors = study.test[1] / self.error_units
        return Preview(
            (len(through), len(responses)),
            lambda matrix: matrix.to_array()[:, :CORNER],
            (-reach, reach),
            "signed",
            None if truth is None else truth[:CORNER, :CORNER],
            titles=("True B", "", "Error"),
            caption=caption,
            labels=(study.data.predictors[:CORNER], responses),
            through=through,
            scales=scales[:CORNER],
            levels={"Mean": rmse(errors[~np.isnan(errors)])} if study.hidden.any() else {},
        )
