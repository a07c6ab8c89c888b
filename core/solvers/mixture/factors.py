"""Parts whose covariance is of low rank plus diagonal, for tables with many columns or few rows."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Flags, Floats
from ...linalg.maps import Dense
from ...linalg.packed import pair_products, unpack
from ...linalg.svd import truncated_svd
from .parts import Conditional, Fit

LEAST_NOISE = 1e-9  # of a column's variance; any less, and leverages are lost in rounding
POOLED_ROWS = 3  # a column's noise leans on the others' as if on this many more rows


class Scores(NamedTuple):
    """What each row's known cells say of its z."""

    mean: Floats
    covariance: Floats
    log_volume: Floats  # log det of the inverse of that covariance


@dataclass(frozen=True, eq=False)
class Factors:
    """A row is mean + loadings @ z + noise, with z standard normal: factor analysis."""

    mean: Floats
    loadings: Floats  # n x rank
    noise: Floats  # a variance for each column

    @classmethod
    def start(cls, table: Floats, rank: int, rng: np.random.Generator) -> Self:
        """From the SVD of a standardised table with zeros in its gaps."""
        known, n = ~np.isnan(table), table.shape[1]
        svd = truncated_svd(Dense(np.where(known, table, 0)), rank, rng, tolerance=0.1).top(rank)
        loadings = svd.v * svd.values / np.sqrt(max(known.sum() / n, 1))
        return cls(np.zeros(n), loadings, np.full(n, 0.1))

    def scores(self, table: Floats) -> Scores:
        known, scaled = ~np.isnan(table), self.loadings / self.noise[:, None]
        precision = unpack((known / self.noise) @ pair_products(self.loadings))
        precision += np.eye(scaled.shape[1])
        covariance = np.asarray(np.linalg.inv(precision), float)
        pull = np.where(known, table - self.mean, 0) @ scaled
        mean = (covariance @ pull[:, :, None])[:, :, 0]
        return Scores(mean, covariance, np.linalg.slogdet(precision)[1])

    def fit_of(self, table: Floats, z: Scores) -> Fit:
        misfit = np.nansum((table - self.mean - z.mean @ self.loadings.T) ** 2 / self.noise, axis=1)
        log_volume = z.log_volume + ~np.isnan(table) @ np.log(self.noise)
        return Fit(misfit + (z.mean**2).sum(axis=1), log_volume)

    def conditional(self, table: Floats, z: Scores, wanted: Flags) -> Conditional:
        squares = self.loadings[:, :, None] * self.loadings[:, None, :]
        doubt = (z.covariance.reshape(len(table), -1) @ squares.reshape(len(squares), -1).T)[wanted]
        fitted, values = (self.mean + z.mean @ self.loadings.T)[wanted], table[wanted]
        noise, is_gap = self.noise[np.nonzero(wanted)[1]], np.isnan(values)
        # Hiding a known cell divides its residual by 1 - its leverage, as in any regression.
        free = np.clip(1 - doubt / noise, LEAST_NOISE, 1)
        mean = np.where(is_gap, fitted, values - (values - fitted) / free)
        return Conditional(mean, np.where(is_gap, noise + doubt, noise / free))

    def refitted(self, table: Floats, shares: Floats) -> Self:
        """Regress each column on (z, 1), over the rows that know it."""
        z, rank = self.scores(table), self.loadings.shape[1]
        weights, values = ~np.isnan(table) * shares[:, None], np.nan_to_num(table)
        design = np.column_stack([z.mean, np.ones(len(table))])
        moments = design[:, :, None] * design[:, None, :]
        moments[:, :rank, :rank] += z.covariance
        moments = moments.reshape(len(table), -1)
        grams = (weights.T @ moments).reshape(-1, rank + 1, rank + 1)
        pulls = (weights * values).T @ design
        # Each factor's loadings have a prior of their own size, so one that is not needed fades.
        ridge = self.noise[:, None] / np.append((self.loadings**2).mean(axis=0) + LEAST_NOISE, 1)
        inverses = np.linalg.inv(grams + ridge[:, :, None] * np.eye(rank + 1))
        fitted = (inverses @ pulls[:, :, None])[:, :, 0]
        misfit = (weights * values**2).sum(axis=0) - (fitted * (pulls + ridge * fitted)).sum(axis=1)
        # Each parameter that the data fix has absorbed one row's worth of noise.
        misfit = np.maximum(misfit, 0) + self.noise * np.einsum("jab,jab->j", inverses, grams)
        counts = weights.sum(axis=0)
        pooled = misfit.sum() / (counts.sum() + 1e-9)
        noise = np.maximum((misfit + POOLED_ROWS * pooled) / (counts + POOLED_ROWS), LEAST_NOISE)
        # Making z standard again saves most of EM's steps (Liu, Rubin & Wu 1998).
        overall = (shares @ moments).reshape(rank + 1, -1) + 1e-6 * np.eye(rank + 1)
        overall /= overall[rank, rank]
        centre, loadings = overall[rank, :rank], fitted[:, :rank]
        root = np.linalg.cholesky(overall[:rank, :rank] - np.outer(centre, centre))
        mean, loadings = fitted[:, rank] + loadings @ centre, loadings @ root
        return type(self)(mean, loadings @ np.linalg.eigh(loadings.T @ loadings)[1], noise)


@dataclass(frozen=True, eq=False)
class FactorParts:
    parts: tuple[Factors, ...]

    def fit_of(self, table: Floats) -> Fit:
        return Fit(*np.stack([part.fit_of(table, part.scores(table)) for part in self.parts], 1))

    def condition(self, table: Floats, wanted: Flags) -> tuple[Fit, Conditional]:
        scored = [(part, part.scores(table)) for part in self.parts]
        fits = [part.fit_of(table, z) for part, z in scored]
        cells = [part.conditional(table, z, wanted) for part, z in scored]
        return Fit(*np.stack(fits, 1)), Conditional(*np.stack(cells, 1))

    def refitted(self, table: Floats, shares: Floats) -> Self:
        refitted = []
        for part, share in zip(self.parts, shares, strict=True):
            owned = share > 0.01
            refitted.append(part.refitted(table[owned], share[owned]) if owned.any() else part)
        return type(self)(tuple(refitted))
