"""A ridge regression for each response alone. It tells the response's noise, and fills its gaps.

Each has its own ridge, chosen by generalised cross-validation (GCV), so nothing here depends on
the units of any other response.
"""

import numpy as np

from ..arrays import Floats
from ..linalg.lowrank import ThinSVD
from ..solvers.regression.cross_validation import RIDGES

MOST_REFILLS, SETTLED = 200, 1e-5
PRIOR_ROWS = 5  # GCV's error counts as this many residuals, in case the fit leaves next to none


def fit_each(predictors: ThinSVD, y: Floats, centred: bool) -> tuple[Floats, Floats]:
    """The responses with their gaps filled, and the standard deviation of each one's noise."""
    gaps = np.isnan(y)
    rows = (~gaps).sum(axis=0) - centred
    filled, noise = np.where(gaps, centred * np.nanmean(y, axis=0), y), np.zeros(y.shape[1])
    moving, sizes = np.arange(y.shape[1]), np.nanstd(y, axis=0)
    # Filling the gaps from the fit and fitting again ends at the fit to the known rows alone.
    for _ in range(MOST_REFILLS):
        old = filled[:, moving]
        fitted, noise[moving] = _ridge(predictors, old, rows[moving], centred)
        filled[:, moving] = np.where(gaps[:, moving], fitted, old)
        moving = moving[np.abs(filled[:, moving] - old).max(axis=0) > SETTLED * sizes[moving]]
        if not len(moving):
            break
    return filled, noise


def _ridge(predictors: ThinSVD, y: Floats, rows: Floats, centred: bool) -> tuple[Floats, Floats]:
    """The fitted values and the noise, where each response has so many `rows` that count."""
    means, squares = centred * y.mean(axis=0), predictors.values**2
    parts = predictors.u.T @ (y - means)
    unreachable = np.square(y - means - predictors.u @ parts).sum(axis=0)
    kept = squares / (squares + np.append(RIDGES * squares.mean(), np.inf)[:, None])  # by ridge
    errors = unreachable + (1 - kept) ** 2 @ parts**2
    spare = rows - kept.sum(axis=1)[:, None]  # the degrees of freedom that are left
    scores = np.where(spare >= 1, errors * rows / np.maximum(spare, 1) ** 2, np.inf)
    best = scores.argmin(axis=0), np.arange(y.shape[1])
    noise = np.sqrt((errors[best] + PRIOR_ROWS * scores[best]) / (spare[best] + PRIOR_ROWS))
    return means + predictors.u @ (kept[best[0]].T * parts), noise
