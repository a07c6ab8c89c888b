"""What held-out cells say of a table's fills: how far off they may be, and what looks wrong."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Flags, Floats
from ..errors import InputError
from ..estimates.held_out import HeldOut
from ..estimates.moments import half_width
from ..estimates.protocol import Estimate
from ..solvers.mixture.estimate import TableFit
from ..solvers.mixture.slips import SUSPECT, covering, matters

ROUNDING = 1e-3  # of a column's spread: an exact fit may miss by this much


@dataclass(frozen=True, eq=False)
class Doubts:
    """A rough size for each cell's error, and how the held-out errors compare with theirs."""

    sizes: Floats
    scores: list[Floats]  # for each column: held-out errors over their rough sizes

    @classmethod
    def of(cls, table: Floats, estimate: Estimate, held_out: HeldOut | None) -> Self:
        least = 1e-12 * np.fmax.reduce(np.abs(table), initial=1e-100)
        sizes = estimate.deviations if isinstance(estimate, TableFit) else _noise(table, estimate)
        sizes = np.broadcast_to(np.maximum(sizes, least), table.shape)
        if held_out is None:
            return cls(sizes, [])
        scores = (
            np.abs(held_out.predictions - held_out.values) / sizes[held_out.rows, held_out.cols]
        )
        return cls(sizes, by_column(held_out, scores, table.shape[1]))

    def reach(self, level: float) -> Floats:
        """Half the width of each cell's interval. It is what would have held that share of the
        held-out cells (conformal prediction), so it does not assume Gaussian errors."""
        half_width(level)  # which checks it
        if not self.scores:
            raise InputError("There are too few known cells to hold any out, so no intervals.")
        return np.asarray(self.sizes * covering(self.scores, level))


def suspects(table: Floats, estimate: Estimate) -> Flags:
    """Known cells that lie far from what the rest of the table says they should be."""
    if isinstance(estimate, TableFit):
        return estimate.is_slip | estimate.left_out(table)
    guesses = estimate.to_array()
    is_far = np.abs(table - guesses) > SUSPECT * _noise(table, estimate)
    is_far &= np.abs(table - guesses) > ROUNDING * _spreads(table)
    return np.asarray(is_far & matters(table, guesses, _spreads(table)))


def by_column(held_out: HeldOut, values: Floats, columns: int) -> list[Floats]:
    """One value for each held-out cell, sorted into the table's columns."""
    ends = np.bincount(held_out.cols, minlength=columns).cumsum()
    return np.split(values[np.argsort(held_out.cols, kind="stable")], ends[:-1])


def _noise(table: Floats, estimate: Estimate) -> Floats:
    """Each column's residual, as a standard deviation that outliers do not sway."""
    misses, spreads = np.abs(table - estimate.to_array()), _spreads(table)
    counts = np.count_nonzero(~np.isnan(table), axis=0)
    own = np.nanmedian(np.where(counts > 0, misses, 0), axis=0)
    pooled = spreads * np.nanmedian(misses / np.where(spreads > 0, spreads, 1))
    return np.asarray((counts * own + 3 * pooled) / (counts + 3) / half_width(0.5))


def _spreads(table: Floats) -> Floats:
    return np.asarray(np.ma.masked_invalid(table).std(axis=0).filled(0))
