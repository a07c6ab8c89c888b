"""Weighing several models, column by column, by their errors on held-out cells."""

import numpy as np
from scipy.optimize import nnls

from ...arrays import Floats

POOLED_CELLS = 200  # a column's evidence is joined by this many cells' worth of all columns'
SLIGHT = 0.02  # a lesser weight only cancels noise, with a model that may be far off elsewhere
EVENNESS = 6  # in cells' worth: models that do about as well get about the same weight


def best_weights(table: Floats, guesses: Floats, importance: Floats) -> Floats:
    """Weights (models x columns) that are not negative, sum to 1, and least miss the known cells.

    This is stacked regression (Breiman 1996). Each error is multiplied by its cell's `importance`.
    """
    known, count = ~np.isnan(table), len(guesses)
    errors = np.where(known, (guesses - table) * importance, 0).transpose(2, 0, 1)
    grams = errors @ errors.transpose(0, 2, 1)
    cells = np.maximum(known.sum(axis=0), 1)[:, None, None]
    # Each column is measured against its own best model, so that easy ones count as much.
    grams /= np.einsum("jaa->ja", grams).min(axis=1)[:, None, None] + 1e-18 * cells
    grams = cells * grams + POOLED_CELLS * _typical(grams) + EVENNESS * np.eye(count)
    sizes = np.sqrt(np.einsum("jaa->ja", grams))
    # Minimising w G w with sum(w) = 1 is, up to scale, minimising |L^T w - inverse(L) 1|.
    roots = np.linalg.cholesky(
        grams / sizes[:, :, None] / sizes[:, None, :] + 1e-12 * np.eye(count)
    )
    targets = np.linalg.solve(roots, (sizes.min(axis=1, keepdims=True) / sizes)[:, :, None])
    weights = np.array(
        [nnls(root.T, target[:, 0])[0] for root, target in zip(roots, targets, strict=True)]
    )
    weights /= sizes
    weights[weights < SLIGHT * weights.sum(axis=1, keepdims=True)] = 0
    return np.asarray((weights / weights.sum(axis=1, keepdims=True)).T)


def _typical(grams: Floats) -> Floats:
    """The columns' average, in which one column that a single model fits exactly has little say."""
    weights = 1 / np.maximum(np.einsum("jaa->j", grams), 1)
    return np.asarray(np.average(grams, axis=0, weights=weights))


def blended(guesses: Floats, weights: Floats) -> Floats:
    return np.asarray(np.einsum("aij,aj->ij", guesses, weights))
