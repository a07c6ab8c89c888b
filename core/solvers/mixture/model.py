"""What has been learnt about a table: enough to guess any cell of any row, old or new."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from .blend import blended
from .committee import Committee, Guesses
from .neighbours import Neighbours
from .wild import Fences

CELLS_AT_ONCE = 50_000  # each is held once for every part, so this bounds the memory


class ColumnMeans(NamedTuple):
    """The first of the models, which keeps the blend from doing worse than it."""

    means: Floats
    variances: Floats
    counts: Indices

    def guess(self, table: Floats) -> Floats:
        """As for the other models, a known cell is left out of its own guess."""
        own_share = np.nan_to_num(table - self.means) / np.maximum(self.counts - 1, 1)
        return np.asarray(self.means - own_share)

    def beside(self, table: Floats, others: list[Guesses]) -> Guesses:
        own = Guesses(self.guess(table)[None], np.tile(self.variances, (1, len(table), 1)))
        return Guesses(*map(np.concatenate, zip(own, *others, strict=True)))


@dataclass(frozen=True, eq=False)
class TableModel:
    fences: Fences
    centres: ColumnMeans
    committees: tuple[Committee[Any], ...]
    weights: Floats  # of the column means and the committees' mixtures, for each column
    neighbours: Neighbours | None = None
    final_weights: Floats | None = None  # of all those models, and then the neighbours' guesses

    @property
    def count(self) -> int:
        """How many of the models have some weight."""
        weights = self.weights if self.final_weights is None else self.final_weights
        return int(np.count_nonzero(weights.any(axis=1)))

    def guess(self, table: Floats) -> tuple[Floats, Floats]:
        """Each cell's expected value given the rest of its row, and a rough standard deviation."""
        means, deviations = np.empty((2, *table.shape))
        size = max(CELLS_AT_ONCE // table.shape[1], 100)
        for start in range(0, len(table), size):
            rows = self.fences.without_wild(table[start : start + size])
            folds = np.arange(len(rows)) % len(self.committees[0].members)
            guesses = self.centres.beside(
                rows, [each.guess(rows, folds) for each in self.committees]
            )
            chunk = np.s_[start : start + size]
            means[chunk], deviations[chunk] = self.combine(guesses, self.near(rows, guesses))
        return means, deviations

    def near(self, table: Floats, guesses: Guesses, own: Indices | None = None) -> Floats | None:
        """The neighbours' guesses, if there are any."""
        if self.neighbours is None:
            return None
        own = np.full(len(table), -1) if own is None else own
        return self.neighbours.guess(table, blended(guesses.means, self.weights), own)

    def combine(self, guesses: Guesses, near: Floats | None) -> tuple[Floats, Floats]:
        mean = blended(guesses.means, self.weights)
        if near is not None and self.final_weights is not None:
            mean = blended(np.concatenate([guesses.means, near]), self.final_weights)
        # The models' own doubts, and their disagreement.
        variance = blended(guesses.variances + (guesses.means - mean) ** 2, self.weights)
        return mean, np.sqrt(variance)
