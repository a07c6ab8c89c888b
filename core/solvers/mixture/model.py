"""What has been learnt about a table: enough to guess any cell of any row, old or new."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Indices
from .blend import blended
from .committee import Committee, Guesses
from .neighbours import Neighbours
from .slips import DISBELIEVED, SUSPECT, Slips
from .wild import Fences

CELLS_AT_ONCE = 50_000  # each is held once for every part, so this bounds the memory


class Guessed(NamedTuple):
    """Each cell's expected value given the rest of its row, and a rough standard deviation."""

    means: Floats
    deviations: Floats
    is_slip: Flags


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
    slips: Slips | None = None

    @property
    def count(self) -> int:
        """How many of the models have some weight."""
        weights = self.weights if self.final_weights is None else self.final_weights
        return int(np.count_nonzero(weights.any(axis=1)))

    def guess(self, table: Floats) -> Guessed:
        """For rows that it has not learnt from."""
        size, pieces = max(CELLS_AT_ONCE // table.shape[1], 100), []
        for start in range(0, len(table), size):
            rows = self.fences.without_wild(table[start : start + size])
            folds, own = np.zeros(len(rows), int), np.full(len(rows), -1)
            pieces.append(self.past_slips(rows, self._guess(rows, folds, own), folds, own))
        return Guessed(*map(np.concatenate, zip(*pieces, strict=True)))

    def past_slips(self, table: Floats, first: Guessed, folds: Indices, own: Indices) -> Guessed:
        """Guess again in the rows that hold a slip, as if that cell were a gap."""
        if self.slips is None:
            return first
        surprise = self.slips.surprise(table, first.means, first.deviations)
        is_slip = surprise > DISBELIEVED
        means, deviations, rows = first.means.copy(), first.deviations.copy(), is_slip.any(axis=1)
        if rows.any():
            without = np.where(is_slip, np.nan, table)[rows]
            again = self._guess(without, folds[rows], own[rows], unseen=True)
            # The slip keeps its own guess, which is a held-out one.
            means[rows] = np.where(is_slip[rows], means[rows], again.means)
            deviations[rows] = np.where(is_slip[rows], deviations[rows], again.deviations)
        return Guessed(means, deviations, surprise > SUSPECT)

    def _guess(self, table: Floats, folds: Indices, own: Indices, unseen: bool = False) -> Guessed:
        guesses = self.centres.beside(
            table, [each.guess(table, folds, unseen) for each in self.committees]
        )
        return self.combine(guesses, self.near(table, guesses, own))

    def near(self, table: Floats, guesses: Guesses, own: Indices) -> Floats | None:
        """The neighbours' guesses, if there are any."""
        if self.neighbours is None:
            return None
        return self.neighbours.guess(table, blended(guesses.means, self.weights), own)

    def combine(self, guesses: Guesses, near: Floats | None) -> Guessed:
        mean = blended(guesses.means, self.weights)
        if near is not None and self.final_weights is not None:
            mean = blended(np.concatenate([guesses.means, near]), self.final_weights)
        # The models' own doubts, and their disagreement.
        variance = blended(guesses.variances + (guesses.means - mean) ** 2, self.weights)
        return Guessed(mean, np.sqrt(variance) + 1e-150, np.zeros(mean.shape, bool))
