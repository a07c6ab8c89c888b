"""Finding cells that are ordinary for their column but not for their row, as a typing slip is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Flags, Floats
from ...estimates.moments import half_width

# In standard errors. Between the two, a cell is as often real, and a clue to the rest of its row.
SUSPECT, DISBELIEVED = 8, 14
FEW_LEVELS = 12  # in a column of yes and no, or of grades, a rare answer is still an answer
POOLED_CELLS = 20  # a column's own evidence is joined by this many cells' worth of all columns'


@dataclass(frozen=True, eq=False)
class Slips:
    stretch: Floats  # for each column: from the model's rough deviations to its errors' true size
    spreads: Floats  # each column's standard deviation

    @classmethod
    def of(cls, table: Floats, guesses: Floats, deviations: Floats, spreads: Floats) -> Self:
        scores = np.abs(table - guesses) / deviations
        by_column = [column[~np.isnan(column)] for column in scores.T]
        stretch = covering(by_column, 0.9) / half_width(0.9)
        levels = np.array([len(np.unique(column[~np.isnan(column)])) for column in table.T])
        return cls(np.where(levels > FEW_LEVELS, stretch, np.inf), spreads)

    def surprise(self, table: Floats, guesses: Floats, deviations: Floats) -> Floats:
        """Each cell's miss, in standard errors, if it could be a slip, and otherwise 0.

        A wrong cell spoils the guesses at the others in its row, so only the worst is blamed.
        """
        misses = np.nan_to_num(np.abs(table - guesses)) / (deviations * self.stretch + 1e-150)
        is_worst = misses == misses.max(axis=1, keepdims=True)
        return np.where(is_worst & matters(table, guesses, self.spreads), misses, 0)


def matters(table: Floats, guesses: Floats, spreads: Floats) -> Flags:
    """In a column that is predicted almost exactly, a surprise may be too small to care about."""
    size = np.fmax(np.abs(table), np.abs(guesses))
    return np.asarray(np.abs(table - guesses) > np.minimum(spreads, size / 2))


def covering(scores: list[Floats], level: float) -> Floats:
    """For each column's scores, the bound that one more stays within with this chance."""

    def bound(some: Floats) -> float:
        place = min(int(np.ceil(level * (len(some) + 1))), len(some)) - 1
        return float(np.partition(some, place)[place]) if len(some) else 0.0

    counts, own = np.array([len(each) for each in scores]), np.array([*map(bound, scores)])
    pooled = POOLED_CELLS * bound(np.concatenate(scores))
    return np.asarray((counts * own + pooled) / (counts + POOLED_CELLS))
