"""Parts with full covariances, for tables of up to some dozens of columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Flags, Floats
from ...linalg.kernels.lanes import LANES, blank
from ...linalg.threads import spread
from .gaussian_kernels import add_moments, condition_rows
from .parts import Conditional, Fit


@dataclass(frozen=True, eq=False)
class Prior:
    """Each part's covariance is shrunk, as if it had seen some more rows of covariance `target`."""

    target: Floats
    rows: Floats  # for each part
    blur: Floats  # for each part: how much to add to its diagonal while it has few rows

    def covariances(self, scatter: Floats, counts: Floats) -> Floats:
        n = len(self.target)
        shrunk = scatter + self.rows[:, None, None] * self.target
        shrunk /= (counts + self.rows)[:, None, None]
        np.einsum("kjj->kj", shrunk)[:] *= 1 + (self.blur * n / (counts + n))[:, None]
        return shrunk


@dataclass(frozen=True, eq=False)
class GaussianParts:
    means: Floats  # parts x n
    covariances: Floats  # parts x n x n
    prior: Prior

    @classmethod
    def standard(cls, prior: Prior) -> Self:
        count, n = len(prior.rows), len(prior.target)
        return cls(np.zeros((count, n)), np.tile(np.eye(n), (count, 1, 1)), prior)

    def fit_of(self, table: Floats) -> Fit:
        return self.condition(table, np.zeros(table.shape, bool))[0]

    def condition(self, table: Floats, wanted: Flags) -> tuple[Fit, Conditional]:
        count, cells = len(self.means), int(np.count_nonzero(wanted))
        results = [blank(rows, count) for rows in (len(table), len(table), cells, cells)]
        spread(condition_rows, *self._work(table), table, wanted, *self._in_lanes, *results)
        distance, volume, mean, variance = (result[:, :count].T.copy() for result in results)
        log_volume = 2 * np.log(np.maximum(volume, 1e-300)) + self._log_volumes[:, None]
        return Fit(distance, log_volume), Conditional(mean, variance)

    def refitted(self, table: Floats, shares: Floats) -> Self:
        count, n = self.means.shape
        by_row = blank(len(table), count)
        by_row[:, :count] = shares.T
        sums, squares = (_zeros(*array.shape[:2]) for array in self._in_lanes)
        spread(add_moments, *self._work(table), table, by_row, *self._in_lanes, sums, squares)
        counts = np.maximum(shares.sum(axis=1), 1e-9)
        moves = _from_lanes(sums, count) / counts[:, None]
        lower = _from_lanes(squares, count).reshape(count, n, n)
        scatter = lower + lower.transpose(0, 2, 1)
        np.einsum("kjj->kj", scatter)[:] /= 2
        scatter -= counts[:, None, None] * moves[:, :, None] * moves[:, None, :]
        return type(self)(self.means + moves, self.prior.covariances(scatter, counts), self.prior)

    def _work(self, table: Floats) -> tuple[range, int]:
        return range(len(self._in_lanes[0]) + 1), table.size * table.shape[1]

    @cached_property
    def _in_lanes(self) -> tuple[Floats, Floats]:
        precisions = np.asarray(np.linalg.inv(self.covariances), float).reshape(len(self.means), -1)
        return _to_lanes(self.means), _to_lanes(precisions)

    @cached_property
    def _log_volumes(self) -> Floats:
        return np.asarray(np.linalg.slogdet(self.covariances)[1])

    def __reduce__(self) -> tuple[type[Self], tuple[Floats, Floats, Prior]]:
        """The lanes stay out of a pickle, since another processor has another number of them."""
        return type(self), (self.means, self.covariances, self.prior)


def _to_lanes(array: Floats) -> Floats:
    """From parts x size to blocks x size x LANES. Spare lanes repeat the first parts."""
    blocks = -(-len(array) // LANES)
    repeated = array[np.arange(blocks * LANES) % len(array)]
    lanes = _zeros(blocks, array.shape[1])
    lanes[:] = repeated.reshape(blocks, LANES, -1).transpose(0, 2, 1)
    return lanes


def _zeros(blocks: int, size: int) -> Floats:
    count = blocks * size * LANES
    return blank(1, count)[0, :count].reshape(blocks, size, LANES)


def _from_lanes(array: Floats, count: int) -> Floats:
    return array.transpose(0, 2, 1).reshape(-1, array.shape[1])[:count]
