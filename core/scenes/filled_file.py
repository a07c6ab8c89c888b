"""What the scenes that fill a user's table share."""

from functools import cached_property
from typing import TYPE_CHECKING

from ..arrays import Floats
from ..running.run import Run
from ..solvers.mixture.estimate import samples_needed
from ..tables.filled import determined
from ..tables.rounding import Style, styles_of, with_fills
from .solving import SolverScene

if TYPE_CHECKING:
    import pandas as pd

    from ..data.labelled import LabelledTable


class FilledFile(SolverScene):
    """A subclass gives `labelled`."""

    @cached_property
    def labelled(self) -> "LabelledTable":
        raise NotImplementedError

    @cached_property
    def numbers(self) -> Floats:
        return self.labelled.values.to_numpy(float)

    @cached_property
    def styles(self) -> list[Style]:
        return styles_of(self.numbers)

    def guesses(self, run: Run) -> Floats:
        """In the table's own units, with NaN where nothing determines a cell."""
        return determined(run.estimate, self.gaps(samples_needed(run.estimate)))

    def filled_values(self, run: Run) -> Floats:
        return with_fills(self.numbers, self.guesses(run), self.styles)

    def filled_cells(self, values: Floats) -> "pd.DataFrame":
        from ..tables.files import filled_cells

        return filled_cells(self.labelled, values, self.styles)

    def filled_file(self, values: Floats) -> bytes:
        """As a .csv, which spreadsheets do not expect to hold tabs."""
        from ..tables.files import as_file

        return as_file(self.labelled, self.filled_cells(values), ".csv")
