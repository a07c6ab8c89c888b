"""Predictions for someone who was not in the training data, from a few ratings and no refit."""

import numpy as np

from ..arrays import Floats, Indices
from ..linalg.lowrank import LowRank
from .predictor import Predictor


def fold_in(predictor: Predictor, cols: Indices, values: Floats) -> tuple[Floats, Floats]:
    """Each item's predicted rating and its standard deviation.

    The newcomer's factor and bias are taken to be Gaussian, spread as the known users' are.
    """
    training, baseline = predictor.training, predictor.training.baseline
    noise = predictor.noise.right @ predictor.noise.left.mean(axis=0)
    noise = np.maximum(noise, 1e-9 * training.problem.mean_square)  # ratings may be all alike
    offsets = baseline.mean + baseline.item_biases
    biases = LowRank(baseline.user_biases[:, None], np.ones((len(offsets), 1)))
    seen = cols, values - offsets[cols], noise[cols]
    rows = [_condition(matrix + biases, *seen) for matrix in predictor.matrices]
    means, variances = np.transpose(rows, (1, 0, 2))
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
