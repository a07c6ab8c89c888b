"""Filling rows that a fit has not seen, whichever model it chose."""

import numpy as np

from ..arrays import Floats
from ..solvers.mixture.estimate import TableFit
from ..solvers.mixture.factors import LEAST_NOISE, Factors
from .filled import FilledTable
from .rounding import with_fills


class RowFiller:
    """A row that was in the table gets the fills that it got there."""

    def __init__(self, table: FilledTable) -> None:
        self._styles, self._is_empty = table.styles, np.isnan(table.given).all(axis=0)
        estimate = table.estimate
        self._model = estimate if isinstance(estimate, TableFit) else _LowRankRows(table)
        is_known = ~np.isnan(table.given)
        old = is_known.any(axis=1) & ~is_known.all(axis=1)
        self._old = dict(zip(map(_key, table.given[old]), estimate.to_array()[old], strict=True))

    def fill(self, rows: Floats, *, rounded: bool = True) -> Floats:
        """Only a column that had no values keeps its gaps."""
        guesses, new = rows.copy(), []
        for row in np.flatnonzero(np.isnan(rows).any(axis=1)):
            if (old := self._old.get(_key(rows[row]))) is None:
                new.append(row)
            else:
                guesses[row] = old
        if new:
            guesses[new] = self._model.guess(rows[new])
        guesses[:, self._is_empty] = np.nan
        if rounded:
            return with_fills(rows, guesses, self._styles)
        return np.where(np.isnan(rows), guesses, rows)


class _LowRankRows:
    """The rows of a low-rank fit, seen as draws from a Gaussian, which new rows share."""

    def __init__(self, table: FilledTable) -> None:
        fitted, known = table.estimate.to_array(), ~np.isnan(table.given)
        fitted, given, known = (each[known.any(axis=1)] for each in (fitted, table.given, known))
        self._centre = fitted.mean(axis=0)
        self._unit = np.maximum(fitted.std(axis=0), 1e-12 * np.abs(self._centre) + 1e-100)
        _, values, right = np.linalg.svd((fitted - self._centre) / self._unit, full_matrices=False)
        rank = max(table.estimate.rank, 1)
        misses = np.where(known, given - fitted, 0) / self._unit
        noise = (misses**2).sum(axis=0) / np.maximum(known.sum(axis=0) - rank, 1)
        loadings = right[:rank].T * values[:rank] / np.sqrt(len(fitted))
        self._factors = Factors(np.zeros(len(noise)), loadings, np.maximum(noise, LEAST_NOISE))

    def guess(self, rows: Floats) -> Floats:
        scores = self._factors.scores((rows - self._centre) / self._unit).mean
        return np.asarray(self._centre + scores @ self._factors.loadings.T * self._unit)


def _key(row: Floats) -> bytes:
    return np.where(np.isnan(row), np.inf, row).tobytes()  # NaN has many bit patterns
