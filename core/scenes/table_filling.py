"""Filling a real table, with the default solver."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..api.matrices import Result
from ..arrays import Flags, Floats
from ..estimates.protocol import Estimate
from ..options import Option
from ..problems.columns import Columns
from ..problems.problem import Problem
from ..running.run import Limits, Record, Run, Scorer
from ..running.scoring import rmse, structure, together
from ..solvers.adaptive.solver import AdaptiveALS
from ..tables.filled import FilledTable
from .base import Slot
from .filled_file import FilledFile
from .preview import Preview, block, corner
from .tables import MatrixFile
from .upload import Upload

if TYPE_CHECKING:
    import pandas as pd

    from ..data.labelled import LabelledTable

SOURCES = {"example": "An example: homes for sale", "upload": "Your own table"}
ROWS = Option("Rows", "How many homes the example has.", 20, 2000)
BLANK = Option("Share left blank", "Of the example's numbers.", 0.01, 0.6)
SLIP = Option("One typing mistake", "A floor area loses its decimal point.")


class TableScene(FilledFile):
    page = "tables"
    kinds = {"entries", "tables"}  # noqa: RUF012
    uploads = {"table": Slot(settings=("file.*",))}  # noqa: RUF012
    tolerance = Limits.tol  # as the library's, so that both give the same fills
    unit = "in columns' s.d."
    samples_name = "Known cells"

    def read_problem(self) -> None:
        form = self.form
        self.source = form.word("data", "example", SOURCES, Option("Table", ""))
        if self.source == "upload":
            self.file = MatrixFile(self, "table", "a table with blanks")
        else:
            self._rows = form.number("example.rows", 300, ROWS)
            self._blank = form.number("example.blank", 0.15, BLANK)
            self._has_slip = form.flag("example.mistake", True, SLIP)
        self.solvers[AdaptiveALS.label] = AdaptiveALS(max_rank=self.capacity.rank)

    @cached_property
    def labelled(self) -> "LabelledTable":
        if self.source == "upload":
            return self.file.read()
        from ..data.matrix_file import read_labelled

        table, blank = (
            self._example.copy(),
            self.random("sampling").random(self.truth.shape) < self._blank,
        )
        table.iloc[:, 2:] = np.where(blank, np.nan, self.truth)
        if self._has_slip:
            areas = table["floor area"]
            table["floor area"] = areas.mask(areas.notna().cumsum() == 3, 10 * areas)
        text = table.to_csv(index=False, float_format="%.10g")
        return Upload("homes.csv", text.encode()).read(read_labelled)

    @cached_property
    def truth(self) -> Floats:
        """Of the example."""
        return self._example.iloc[:, 2:].to_numpy(float)

    @cached_property
    def _example(self) -> "pd.DataFrame":
        from ..tables.example import houses

        return houses(self.random("matrix"), self._rows)

    @cached_property
    def problem(self) -> Problem:
        return Problem.from_array(self.numbers)

    def report(self, run: Run) -> FilledTable:
        from ..tables.files import labels_of

        return Result(run).filled_table(*labels_of(self.labelled))

    def scorer(self) -> Scorer:
        """Errors in unlike units cannot be added, so these replace the run's own."""
        units, blank = Columns.of(self.problem).spreads, np.isnan(self.numbers)
        targets: dict[str, tuple[Floats, Flags]] = {"observed_rmse": (self.numbers, ~blank)}
        if self.source == "example" and blank.any():
            targets["held_out_rmse"] = self.truth, blank

        def score(estimate: Estimate) -> Record:
            guesses = estimate.to_array()
            return {
                key: rmse(((guesses - true) / units)[cells])
                for key, (true, cells) in targets.items()
            }

        return together(score, structure)

    def preview(self) -> Preview:
        from ..tables.files import labels_of

        (rows, cols, caption), (row_labels, names) = (
            corner(self.problem.shape),
            labels_of(self.labelled),
        )
        centres, units = (
            Columns.of(self.problem).means[cols],
            Columns.of(self.problem).spreads[cols],
        )
        return Preview(
            (len(rows), len(cols)),
            block(rows, cols),
            (-2.5, 2.5),
            "signed",
            given=(self.numbers[np.ix_(rows, cols)] - centres) / units,
            caption=f"{caption} Colours are standard deviations from each column's mean.".strip(),
            labels=([str(row_labels[row]) for row in rows], [str(names[col]) for col in cols]),
            units=units,
            origins=centres,
            finish=lambda values: (values - centres) / units,
        )
