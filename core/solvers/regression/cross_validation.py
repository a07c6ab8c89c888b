"""Choosing the ridge and the rank of a regression by 10-fold cross-validation."""

import numpy as np
from numpy.random import Generator

from ...arrays import Flags, Floats
from ...linalg.lowrank import LowRank
from ...linalg.threads import spread
from ...problems.regression import RegressionProblem

FOLDS = 10
RIDGES = np.append(0, np.geomspace(1e-5, 1e3, 41))  # in units of X^T X's mean eigenvalue


def errors_by_rank(estimate: LowRank, predictors: Floats, responses: Floats) -> Floats:
    """The squared error of the first 0, 1, 2... columns, whose right factor is orthonormal."""
    scores = predictors @ estimate.left
    changes = (scores * (scores - 2 * responses @ estimate.right)).sum(axis=0)
    errors: Floats = (responses**2).sum() + np.append(0, changes.cumsum())
    return errors


def cross_validate(problem: RegressionProblem, ridges: Floats, rng: Generator) -> Floats:
    """The held-out squared error for each ridge (rows) and each rank from 0 (columns)."""
    rows, ranks = len(problem.predictors), min(problem.shape) + 1
    folds = rng.permutation(rows) % FOLDS
    x = problem.predictors @ problem.basis[:, problem.operator.row_weights > 0]
    errors = np.zeros((min(FOLDS, rows), len(ridges), ranks))

    def work(start: int, stop: int) -> None:
        for fold in range(start, stop):
            found = _one_fold(x, problem.responses, folds == fold, problem.centred, ridges)
            errors[fold] = np.pad(found, ((0, 0), (0, ranks - found.shape[1])), "edge")

    spread(work, range(len(errors) + 1), x.shape[1] * ranks**2)
    return np.asarray(errors.sum(axis=0))


def _one_fold(x: Floats, y: Floats, hidden: Flags, centred: bool, ridges: Floats) -> Floats:
    """Gram matrices stand in for SVDs: far quicker, and exact enough to compare errors by."""
    x, y = (table - centred * table[~hidden].mean(axis=0) for table in (x, y))
    seen = x[~hidden]
    squares, basis = np.linalg.eigh(seen.T @ seen)
    spans = squares > 1e-13 * squares[-1]
    squares, basis = squares[spans, None], basis[:, spans]
    pull, test = basis.T @ (seen.T @ y[~hidden]), x[hidden] @ basis
    # No fit has more directions of response than there are of predictors.
    directions = np.linalg.qr(pull.T)[0] if len(pull) < y.shape[1] else np.eye(y.shape[1])
    pull, errors = pull @ directions, []
    for ridge in ridges:
        coefficients = pull / (squares + ridge)
        turn = np.linalg.eigh(pull.T @ coefficients)[1][:, ::-1]
        errors.append(
            errors_by_rank(LowRank(turn, directions @ turn), test @ coefficients, y[hidden])
        )
    return np.array(errors)
