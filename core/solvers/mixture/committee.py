"""The same mixtures fitted several times, each time without some rows to test them on."""

from dataclasses import dataclass
from typing import Generic, NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Indices
from .mixtures import Kind, Mixtures
from .scale import Scale

PRECISE = 0.05  # a variance, as a share of the column's
FARTHEST = 10  # standard units beyond the values seen: more is no forecast, and overflows


class Guesses(NamedTuple):
    """Several models' guesses at every cell, in the table's units: models x rows x columns."""

    means: Floats
    variances: Floats


@dataclass(frozen=True, eq=False)
class Committee(Generic[Kind]):
    name: str
    scale: Scale
    members: tuple[Mixtures[Kind], ...]  # member f never saw the rows of fold f
    seen: Floats  # [f]: the least and the greatest value that it saw in each column, on the scale

    def guess(self, table: Floats, folds: Indices, unseen: bool = False) -> Guesses:
        """A known cell is guessed by the member that never saw its row. So is a gap, if `unseen`;
        otherwise it gets the average of all."""
        z, gaps = self.scale.forward(table), np.isnan(table)
        means, variances = np.zeros((2, len(self.members[0].sizes), *table.shape))
        for fold in range(len(self.members)):
            is_own = (folds == fold)[:, None]
            fills = (gaps & is_own, 1) if unseen else (gaps, 1 / len(self.members))
            for wanted, weight in fills, (~gaps & is_own, 1):
                if wanted.any():
                    mean, variance = self._guess_cells(fold, z, wanted)
                    means[:, wanted] += weight * mean
                    # A member is too sure of rows that it has seen.
                    variances[:, wanted & is_own] = variance[:, (wanted & is_own)[wanted]]
        return Guesses(means, variances)

    def _guess_cells(self, fold: int, z: Floats, wanted: Flags) -> tuple[Floats, Floats]:
        rows, cols = wanted.any(axis=1), np.nonzero(wanted)[1]
        mean, variance = self.members[fold].predict(z[rows], wanted[rows])
        low, high = self.seen[fold][:, cols]
        # A guess may leave the range of the values seen only if it is precise, and sure to lie
        # outside. Otherwise one odd row, on a logarithmic scale, could be filled with thousands.
        inside = np.clip(mean, low, high)
        excess = np.clip(mean - inside, -FARTHEST, FARTHEST)
        doubt = variance / PRECISE + 4 * variance / (excess**2 + 1e-30)
        mean = inside + excess * np.maximum(1 - doubt, 0)
        # Three-point Gauss-Hermite quadrature: a logarithm's mean is not the mean's logarithm.
        reach = np.sqrt(3 * np.minimum(variance, 1))
        below, middle, above = self.scale.back(np.stack([mean - reach, mean, mean + reach]), cols)
        slope = (above - below) / (2 * reach)
        return (below + 4 * middle + above) / 6, slope**2 * variance
