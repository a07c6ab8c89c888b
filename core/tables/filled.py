"""A table once a solver has run: its fills, and all that is reported about them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Flags, Floats
from ..estimates.held_out import HeldOut
from ..estimates.protocol import Estimate
from ..problems.gaps import Gaps
from .checks import Doubts, by_column, suspects
from .rounding import styles_of, with_fills

if TYPE_CHECKING:
    import pandas as pd

LEVEL = 0.9
MOST_NAMED, FEWEST_HELD_OUT = 5, 20


class FilledTable:
    """`given` has NaN in its gaps. `held_out` is asked for only if needed, as it may take a run."""

    def __init__(
        self,
        given: Floats,
        estimate: Estimate,
        gaps: Gaps,
        held_out: Callable[[], HeldOut | None],
        row_labels: Sequence[Any],
        names: Sequence[Any],
    ) -> None:
        self.given, self.estimate, self._gaps, self._held_out = given, estimate, gaps, held_out
        self.row_labels, self.names = row_labels, names
        self.styles = styles_of(given)

    @cached_property
    def values(self) -> Floats:
        """Known cells as they were, fills rounded, and NaN where nothing determines a cell."""
        return with_fills(self.given, determined(self.estimate, self._gaps), self.styles)

    @cached_property
    def is_fill(self) -> Flags:
        return np.isnan(self.given) & ~np.isnan(self.values)

    @cached_property
    def is_suspect(self) -> Flags:
        return suspects(self.given, self.estimate)

    @property
    def has_intervals(self) -> bool:
        return bool(self._doubts.scores)

    def interval(self, level: float = LEVEL) -> tuple[Floats, Floats]:
        """For every cell, the range in which a measurement of it should fall."""
        guesses, reach = self.estimate.to_array(), self._doubts.reach(level)
        ends = np.array([guesses - reach, guesses + reach])
        for column, style in enumerate(self.styles):
            low, high = ends[:, :, column]
            ends[:, :, column] = style.tidy_interval(low, style.tidy(guesses[:, column]), high)
        return ends[0], ends[1]

    def fills(self, level: float = LEVEL) -> "pd.DataFrame":
        """A row for each filled cell."""
        return self._listed(self.is_fill, level, fill=self.values)

    def outliers(self) -> "pd.DataFrame":
        """A row for each known cell that looks wrong, with the range that was expected of it."""
        return self._listed(self.is_suspect, LEVEL, value=self.given)

    def column_errors(self) -> "pd.DataFrame":
        """For each column, the root mean square error on held-out cells, beside its mean's."""
        import pandas as pd

        table = pd.DataFrame(index=pd.Index(self.names, name="column", tupleize_cols=False))
        table["known"] = np.count_nonzero(~np.isnan(self.given), axis=0)
        table["filled"] = np.count_nonzero(self.is_fill, axis=0)
        table["held_out"], table["error"], table["error_of_mean"] = 0, np.nan, np.nan
        if held_out := self._held_out():
            table["held_out"] = np.bincount(held_out.cols, minlength=len(table))
            rivals = {"error": held_out.predictions, "error_of_mean": held_out.column_means}
            for name, guesses in rivals.items():
                squares = by_column(held_out, (guesses - held_out.values) ** 2, len(table))
                table[name] = [np.sqrt(each.mean()) if len(each) else np.nan for each in squares]
        return table

    def sentences(self) -> list[str]:
        """What was filled, what was not, and what looks wrong."""
        gaps, filled = int(np.isnan(self.given).sum()), int(self.is_fill.sum())
        said = [f"Filled {filled:,} of {gaps:,} blank cells." if gaps else "No cell is blank."]
        is_empty = np.isnan(self.given).all(axis=0)
        if is_empty.any():
            names = [f"“{self.names[column]}”" for column in np.flatnonzero(is_empty).tolist()]
            said.append(f"A column with no values stays blank: {_some(names)}.")
        if others := gaps - filled - int(is_empty.sum()) * len(self.given):
            said.append(f"Nothing determines {others:,} of the cells, which stay blank.")
            said += self._gaps.sentences
        if filled and (held_out := self._held_out()) and held_out.count >= FEWEST_HELD_OUT:
            said.append(
                f"On {held_out.count:,} held-out cells, the error is {held_out.ratio:.0%} of that "
                "of column means."
            )
        if self.is_suspect.any():
            cells = [
                f"{self.given[row, col]:.10g} in row {self.row_labels[row]}, “{self.names[col]}”"
                for row, col in np.argwhere(self.is_suspect).tolist()
            ]
            said.append(f"Suspected outliers, which are kept as they are: {_some(cells)}.")
        return said

    @cached_property
    def _doubts(self) -> Doubts:
        return Doubts.of(self.given, self.estimate, self._held_out())

    def _listed(self, cells: Flags, level: float, **shown: Floats) -> "pd.DataFrame":
        import pandas as pd

        rows, cols = np.nonzero(cells)
        unknown = np.full(cells.shape, np.nan)
        low, high = self.interval(level) if self.has_intervals else (unknown, unknown)
        numbers = {name: each[cells] for name, each in {**shown, "low": low, "high": high}.items()}
        labels, names = list(self.row_labels), list(self.names)
        places = {"row": [labels[row] for row in rows], "column": [names[col] for col in cols]}
        return pd.DataFrame(places | numbers)


def determined(estimate: Estimate, gaps: Gaps) -> Floats:
    """The estimate's entries, with NaN where the samples say nothing."""
    guesses = estimate.to_array()
    rows, cols = np.arange(len(guesses))[:, None], np.arange(guesses.shape[1])
    guesses[gaps.undetermined(rows, cols)] = np.nan
    return guesses


def _some(items: list[str]) -> str:
    more = f"; and {len(items) - MOST_NAMED:,} more" if len(items) > MOST_NAMED else ""
    return "; ".join(items[:MOST_NAMED]) + more
