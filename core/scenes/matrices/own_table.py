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
from ..preview import Preview, block, corner, scattered
from ..tables import MatrixFile, yes_or_no
from .base import MatrixScene

if TYPE_CHECKING:
    import pandas as pd

LIKE_SIZES = 15  # columns whose sizes differ by less are taken to be in the same units
DIGITS = 4  # kept after the first in a filled cell; more would show only the solver's tolerance


def numbered_from_one(table: "pd.DataFrame") -> "pd.DataFrame":
    """For showing: a file without labels has positions from 0."""

    def shown(label: object) -> object:
        return label + 1 if isinstance(label, int) else label

    return table.rename(index=shown, columns=shown)


class OwnTableScene(MatrixScene):
    source = "upload"

    def read_problem(self) -> None:
        form = self.form
        self.file = MatrixFile(self, "table", "a table of numbers")
        hidden = Option("Share held out", "Of the known entries, hidden to score on.", 0, 0.9)
        self.share = form.number("held_out", 0.0, hidden)
        self._evens = yes_or_no(form, "even_columns", "Fit each column in units of its own size")
        self.read_solvers("adaptive-als", rank=2)

    @cached_property
    def table(self) -> "pd.DataFrame":
        return self.file.read().values

    @cached_property
    def known(self) -> tuple[Indices, Indices, Floats, Floats]:
        """A table's rows, columns and values in the solver's units, and each column's unit."""
        array = self.table.to_numpy(float)
        rows, cols = np.nonzero(~np.isnan(array))
        counts = np.maximum(np.bincount(cols, minlength=array.shape[1]), 1)
        sizes = np.sqrt(np.nansum(array**2, axis=0) / counts)
        differ = sizes.max() > LIKE_SIZES * sizes.min(where=sizes > 0, initial=np.inf)
        units = np.where((differ if self._evens is None else self._evens) & (sizes > 0), sizes, 1.0)
        return rows, cols, array[rows, cols] / units[cols], units

    @property
    def evens(self) -> bool:
        return bool((self.known[3] != 1).any())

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
        values, table = self.known[2][~self._hidden], numbered_from_one(self.table)
        if self.evens:
            caption += " Colours and errors are in units of each column's size."
        low, high = np.percentile(values, [1, 99])
        return Preview(
            (len(rows), len(cols)),
            block(rows, cols),
            (low, high),
            "ordered",
            given=scattered(rows, cols, *self.entries, values),
            caption=caption,
            labels=([*map(str, table.index[rows])], [*map(str, table.columns[cols])]),
            units=self.known[3][cols],
        )

    def completed(self, run: Run) -> "pd.DataFrame":
        """A table keeps its known entries, and those that nothing determines stay blank."""
        import pandas as pd

        array = run.estimate.to_array()
        rows, cols = np.arange(len(array))[:, None], np.arange(array.shape[1])
        array[self.gaps(run.estimate.rank).undetermined(rows, cols)] = np.nan
        table = self.table
        sizes = table.abs().max().fillna(0).to_numpy()
        places = DIGITS - np.floor(np.log10(np.where(sizes > 0, sizes, 1))).astype(int)
        rounded = np.column_stack([*map(np.round, (array * self.known[3]).T, places)])
        filled = np.where(table.isna(), rounded, table)
        return pd.DataFrame(filled, table.index, table.columns)
