"""The mixtures that are tried. Each function fits a few, to a table in standard units."""

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from .factors import FactorParts, Factors
from .gaussians import GaussianParts, Prior
from .mixtures import Mixtures, random_shares

RIDGES = np.array([1e-4, 0.03, 1.0, 5.0])  # in rows' worth of uncorrelated columns
TO_SPLIT = 2  # the ridge of the Gaussian that mixtures start from
SIZES = {2: 0.3, 3: 0.0, 6: 0.3, 10: 0.0, 27: 0.0, 80: 0.0}  # parts in a mixture, and their blur
ROWS_FOR_A_PART = 4
PART_SPREAD, PART_PRIOR_ROWS = 0.2, 3.0  # a part leans on this share of the whole covariance
FACTOR_SIZES, ROWS_FOR_A_FACTOR = (3, 8), 5
STEPS = 5


def single_gaussians(table: Floats) -> Mixtures[GaussianParts]:
    parts = GaussianParts.standard(Prior(np.eye(table.shape[1]), RIDGES, 0 * RIDGES))
    everything = np.ones((len(RIDGES), len(table)))
    return Mixtures.fitted(table, parts, (1,) * len(RIDGES), everything, STEPS + 2)


def gaussian_sizes(rows: int) -> tuple[int, ...]:
    """A part with more company needs more rows, or small tables would take the longest."""
    return tuple(size for size in SIZES if size * max(ROWS_FOR_A_PART, size / 3) <= rows)


def gaussian_mixtures(
    table: Floats, singles: Mixtures[GaussianParts], sizes: tuple[int, ...], rng: Generator
) -> Mixtures[GaussianParts]:
    """Split one of the `single_gaussians` into parts."""
    gaps, filled, count = np.isnan(table), table.copy(), sum(sizes)
    filled[gaps] = singles.predict(table, gaps).mean[TO_SPLIT]
    mean, covariance = singles.parts.means[TO_SPLIT], singles.parts.covariances[TO_SPLIT]
    blur = np.repeat([SIZES[size] for size in sizes], sizes)
    prior = Prior(PART_SPREAD * covariance, np.full(count, PART_PRIOR_ROWS), blur)
    parts = GaussianParts(np.tile(mean, (count, 1)), np.tile(covariance, (count, 1, 1)), prior)
    return Mixtures.fitted(table, parts, sizes, random_shares(filled, sizes, rng), STEPS)


def single_factors(table: Floats, rank: int, rng: Generator) -> Mixtures[FactorParts]:
    """Go on while the noise falls fast, which it does for long only if the fit is nearly exact."""
    factors, everything = Factors.start(table, rank, rng), np.ones(len(table))
    for step in range(10 * STEPS):
        noise, factors = factors.noise.mean(), factors.refitted(table, everything)
        if step >= STEPS - 2 and factors.noise.mean() > 0.95 * noise:
            break
    return Mixtures(FactorParts((factors,)), (1,), np.ones(1))


def factor_sizes(rows: int, rank: int) -> tuple[int, ...]:
    return tuple(size for size in FACTOR_SIZES if size * ROWS_FOR_A_FACTOR * (rank + 1) <= rows)


def factor_mixtures(
    table: Floats, single: Mixtures[FactorParts], sizes: tuple[int, ...], rng: Generator
) -> Mixtures[FactorParts]:
    """Split one of the `single_factors` into parts."""
    (whole,) = single.parts.parts
    points = whole.scores(table).mean @ np.linalg.qr(whole.loadings).R.T
    parts = FactorParts((whole,) * sum(sizes))
    return Mixtures.fitted(table, parts, sizes, random_shares(points, sizes, rng), STEPS)
