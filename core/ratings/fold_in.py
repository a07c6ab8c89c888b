"""Predictions for someone who was not in the training data, from a few ratings and no refit."""

from typing import Any

import numpy as np

from ..arrays import Floats, Indices
from ..errors import InputError
from ..estimates.posterior import Draws, Posterior
from ..inputs import as_numbers
from ..linalg.lowrank import LowRank
from ..running.run import Run
from .training import Training

MOST_DRAWS = 40


def fold_in(run: Run, training: Training, cols: Indices, ratings: Any) -> tuple[Floats, Floats]:
    """Each item's predicted rating and its standard deviation.

    The newcomer's factor and bias are taken to be Gaussian, spread as the known users' are.
    """
    values = as_numbers(ratings, "The ratings")
    if not np.isfinite(values).all():
        raise InputError("Each of the newcomer's ratings must be a number.")
    estimate, baseline = run.estimate, training.baseline
    draws = [estimate.current if isinstance(estimate, Posterior) else estimate.svd().matrix()]
    if isinstance(estimate, Draws) and estimate.draws:
        draws = list(estimate.draws[:: -(-len(estimate.draws) // MOST_DRAWS)])
    if isinstance(estimate, Posterior):
        noise = estimate.noise.right @ estimate.noise.left.mean(axis=0)
    else:  # a fit's own residual understates the noise, so take the baseline's
        noise = np.full(estimate.shape[1], training.problem.mean_square)
    offsets = baseline.mean + baseline.item_biases
    noise = np.maximum(noise, 1e-9 * training.problem.mean_square)  # ratings may be all alike
    biases = LowRank(baseline.user_biases[:, None], np.ones((len(offsets), 1)))
    means, variances = np.transpose(
        [_condition(draw + biases, cols, values - offsets[cols], noise[cols]) for draw in draws],
        (1, 0, 2),
    )
    spread: Floats = np.sqrt(variances.mean(axis=0) + means.var(axis=0) + noise)
    return offsets + means.mean(axis=0), spread


def _condition(
    matrix: LowRank, cols: Indices, values: Floats, noise: Floats
) -> tuple[Floats, Floats]:
    """The mean and variance of a new row of the matrix, given some of its entries with noise."""
    mean = matrix.left.mean(axis=0)
    covariance = np.atleast_2d(np.cov(matrix.left.T, bias=True))
    seen = matrix.right[cols]
    gain = np.linalg.solve(seen @ covariance @ seen.T + np.diag(noise), seen @ covariance).T
    mean = mean + gain @ (values - seen @ mean)
    covariance = covariance - gain @ seen @ covariance
    variances = np.einsum("jk,jk->j", matrix.right @ covariance, matrix.right)
    return matrix.right @ mean, np.maximum(variances, 0)
