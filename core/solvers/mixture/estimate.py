"""A filled table, with the model that filled it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Flags, Floats, Indices, Shape
from ...estimates.protocol import Estimate
from ...linalg.lowrank import ThinSVD
from ...linalg.maps import Dense
from ...linalg.svd import truncated_svd
from .model import TableModel

LEADING = 30
EXPLAINED = 0.9


@dataclass(frozen=True, eq=False)
class TableFit:
    """Every cell as guessed from the rest of its row. A known cell's guess is a held-out one."""

    means: Floats
    deviations: Floats  # rough ones, to be calibrated on the known cells
    is_slip: Flags  # known cells that the rest of their row belies
    modelled: Flags  # the columns whose values vary; the others repeat their one value
    model: TableModel | None  # of those columns, if there are any

    @property
    def shape(self) -> Shape:
        return self.means.shape[0], self.means.shape[1]

    @cached_property
    def rank(self) -> int:
        """A mixture has no one rank. This many directions hold 90% of the standardised table."""
        rows = self.means[:: len(self.means) // 1000 + 1, self.modelled]
        rows = (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-100)
        gram = rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T
        held = np.linalg.eigvalsh(gram)[::-1].cumsum()
        return 1 + int(np.count_nonzero(held < EXPLAINED * held.max(initial=0)))

    @property
    def nbytes(self) -> int:
        return self.means.nbytes + self.deviations.nbytes

    def predict(self, rows: Indices, cols: Indices) -> Floats:
        return self.means[rows, cols]

    def to_array(self) -> Floats:
        return self.means.copy()

    def svd(self) -> ThinSVD:
        count = min(LEADING, *self.shape)
        return truncated_svd(Dense(self.means), count, np.random.default_rng(0)).top(count)

    def guess(self, table: Floats) -> Floats:
        """The same guesses for other rows with these columns."""
        means = np.tile(self.means[0], (len(table), 1))
        if self.model is not None:
            means[:, self.modelled] = self.model.guess(table[:, self.modelled]).means
        return means

    def left_out(self, table: Floats) -> Flags:
        """The known cells that were too wild to learn from."""
        wild = np.zeros(table.shape, bool)
        if self.model is not None:
            wild[:, self.modelled] = self.model.fences.outside(table[:, self.modelled])
        return wild


def samples_needed(estimate: Estimate) -> int:
    """How many samples determine a row of this estimate. A mixture makes do with one."""
    return 1 if isinstance(estimate, TableFit) else estimate.rank
