"""The user's own table, with blanks."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...data.split import held_out
from ...estimates.moments import Moments, entries_at
from ...options import Option
from ...problems.problem import Problem
from ...running.run import Run, Scorer
from ...running.scoring import AgainstHeldOut, structure, together
from ...solvers.adaptive.solver import AdaptiveALS
from ...solvers.mixture.solver import Mixture
from ..filled_file import FilledFile
from ..preview import Preview, block, corner, scattered
from ..tables import MatrixFile, yes_or_no
from .base import MatrixScene

if TYPE_CHECKING:
    import pandas as pd

    from ...data.labelled import LabelledTable

LIKE_SIZES = 15  # columns whose sizes differ by less are taken to be in the same units


def numbered_from_one(table: "pd.DataFrame") -> "pd.DataFrame":
    """For showing: a file without labels has positions from 0."""

    def shown(label: object) -> object:
        return label + 1 if isinstance(label, int) else label

    return table.rename(index=shown, columns=shown)


class OwnTableScene(MatrixScene, FilledFile):
    source = "upload"
    kinds = {"entries", "tables"}  # noqa: RUF012

    def read_problem(self) -> None:
        form = self.form
        self.file = MatrixFile(self, "table", "a table of numbers")
        hidden = Option("Share held out", "Of the known entries, hidden to score on.", 0, 0.9)
        self.share = form.number("held_out", 0.0, hidden)
        self._evens = yes_or_no(form, "even_columns", "Fit each column in units of its own size")
        self.read_solvers("adaptive-als", rank=2)

    @cached_property
    def labelled(self) -> "LabelledTable":
        return self.file.read()

    @property
    def table(self) -> "pd.DataFrame":
        return self.labelled.values

    @cached_property
    def known(self) -> tuple[Indices, Indices, Floats, Floats]:
        """A table's rows, columns and values in the solver's units, and each column's unit."""
        rows, cols = np.nonzero(~np.isnan(self.numbers))
        # These two see to units themselves, and then give the fills that the Tables page does.
        needs_help = any(
            not isinstance(each, AdaptiveALS | Mixture) for each in self.solvers.values()
        )
        units = self._sizes if self._evens or needs_help else np.ones(len(self._sizes))
        return rows, cols, self.numbers[rows, cols] / units[cols], units

    @cached_property
    def _sizes(self) -> Floats:
        """Each column's size if the columns are to be evened out, and otherwise ones."""
        counts = np.maximum(np.count_nonzero(~np.isnan(self.numbers), axis=0), 1)
        sizes = np.sqrt(np.nansum(self.numbers**2, axis=0) / counts)
        differ = sizes.max() > LIKE_SIZES * sizes.min(where=sizes > 0, initial=np.inf)
        return np.where((differ if self._evens is None else self._evens) & (sizes > 0), sizes, 1.0)

    @cached_property
    def _hidden(self) -> Flags:
        return held_out(len(self.known[0]), self.share, self.random("split"))

    @cached_property
    def entries(self) -> tuple[Indices, Indices]:
        return self.known[0][~self._hidden], self.known[1][~self._hidden]

    @cached_property
    def problem(self) -> Problem:
        return Problem.from_entries(*self.entries, self.known[2][~self._hidden], self.table.shape)

    def scorer(self) -> Scorer:
        rows, cols, values, _ = self.known
        view, values = entries_at(rows[self._hidden], cols[self._hidden]), values[self._hidden]
        return together(AgainstHeldOut(Moments(view), values, view), structure)

    def preview(self) -> Preview:
        rows, cols, caption = corner(self.problem.shape)
        to_shown, table = self.known[3] / self._sizes, numbered_from_one(self.table)
        values = self.known[2][~self._hidden] * to_shown[self.entries[1]]
        if (self._sizes != 1).any():
            what = "Colours and errors" if (to_shown == 1).all() else "Colours"
            caption += f" {what} are in units of each column's size."
        low, high = np.percentile(values, [1, 99])
        return Preview(
            (len(rows), len(cols)),
            block(rows, cols),
            (low, high),
            "ordered",
            given=scattered(rows, cols, *self.entries, values),
            caption=caption,
            labels=([*map(str, table.index[rows])], [*map(str, table.columns[cols])]),
            units=self._sizes[cols],
            scales=to_shown[cols],
        )

    def guesses(self, run: Run) -> Floats:
        return super().guesses(run) * self.known[3]

    def completed(self, run: Run) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.filled_values(run), self.table.index, self.table.columns)
