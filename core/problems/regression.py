"""Regression, Y = X B + E, in the coordinates where it is simplest.

With X = U diag(d) P^T, the problem for P^T B is a denoising problem whose rows have weights d.
Ranks, norms and Gaussian priors are the same for P^T B as for B, so solvers need not know.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Flags, Floats
from ..linalg.lowrank import LowRank, ThinSVD
from ..linalg.maps import Dense, LinearMap
from ..linalg.packed import pair_products
from ..linalg.ridge import Fit, fit_rows
from ..linalg.sparse import Pattern, Sparse
from .operator import Operator, Uncertainty
from .problem import Problem


class Weighted(Operator):
    """Measures row_weights_i X_ij col_weights_j wherever neither weight is zero.

    Then come `blind` measurements of nothing: the part of Y that no B can reach, pure noise.
    """

    kind = "regression"

    def __init__(self, row_weights: Floats, col_weights: Floats, blind: int) -> None:
        self.row_weights, self.col_weights, self.blind = row_weights, col_weights, blind
        self.shape = len(row_weights), len(col_weights)
        self._weights = np.outer(row_weights, col_weights)
        self._seen = self._weights > 0
        self.size = int(self._seen.sum()) + blind

    def forward(self, matrix: LowRank) -> Floats:
        return np.append((self._weights * matrix.to_array())[self._seen], np.zeros(self.blind))

    def table(self, values: Floats) -> Floats:
        """The measurements that are not blind, each in its place."""
        table = np.zeros(self.shape)
        table[self._seen] = values[: self.size - self.blind]
        return table

    def adjoint(self, values: Floats) -> LinearMap:
        return Dense(self._weights * self.table(values))

    def transposed(self, values: Floats) -> tuple[Operator, Floats]:
        flipped = np.append(self.table(values).T[self._seen.T], values[self.size - self.blind :])
        return Weighted(self.col_weights, self.row_weights, self.blind), flipped

    @property
    def safe_step(self) -> float:
        return 1 / float(self._weights.max()) ** 2

    @cached_property
    def gain(self) -> float:
        return float((self._weights**2).mean())

    @cached_property
    def degrees(self) -> tuple[Floats, Floats]:
        return (self._weights**2).sum(axis=1), (self._weights**2).sum(axis=0)

    def fit_factor(self, values: Floats, right: Floats, ridge: Floats) -> Fit:
        return self.infer_factor(values, right, ridge, Uncertainty())

    def infer_factor(
        self, values: Floats, right: Floats, ridge: Floats, uncertain: Uncertainty
    ) -> Fit:
        # Every row's Gram matrix is a multiple of one, so the row kernel is given no entries.
        invert = uncertain.covariances is not None
        moments = pair_products(right) + (
            0.0 if uncertain.covariances is None else uncertain.covariances
        )
        grams = np.outer(self.row_weights**2, self.col_weights**2 @ moments)
        nothing = Pattern(np.zeros(0, np.int32), *(np.zeros(n + 1, np.int64) for n in self.shape))
        data, pull = Sparse(nothing, np.zeros(0)), self.adjoint(values).times(right)
        return fit_rows(
            data, right, ridge, extra=grams, pull=pull, noise=uncertain.noise, invert=invert
        )


def decompose(predictors: Floats) -> tuple[ThinSVD, Floats]:
    """The SVD of X without its zero values, and P, which also has the directions that X lacks."""
    rows, width = predictors.shape
    u, values, vt = np.linalg.svd(predictors, full_matrices=rows < width)
    rank = int(np.count_nonzero(values > 1e-10 * values[0]))
    return ThinSVD(u, values, vt.T).top(rank), vt.T


@dataclass(frozen=True, eq=False)
class RegressionProblem(Problem):
    operator: Weighted
    basis: Floats  # P: the coefficients are basis @ estimate
    predictors: Floats
    responses: Floats
    known: Flags  # the other responses were filled in, so no fit can be judged by them
    centred: bool  # the columns sum to zero, which uses up one row's worth of freedom

    @classmethod
    def of(
        cls,
        predictors: Floats,
        responses: Floats,
        centred: bool,
        known: Flags | None = None,
        decomposed: tuple[ThinSVD, Floats] | None = None,
    ) -> Self:
        (rows, width), outputs = predictors.shape, responses.shape[1]
        svd, basis = decomposed or decompose(predictors)
        known = np.ones(responses.shape, bool) if known is None else known
        reachable, rank = svd.u.T @ responses, len(svd.values)
        spare, missing = max(rows - centred - rank, 0), (~known).sum(axis=0)
        blind = spare * outputs
        # Only the size of the unreachable part matters, so it is spread evenly. Filled cells have
        # no residual, and they leave the reachable part noisier: each by the share of the spare
        # rows that is left. With next to none left, the ridge that filled them has taken over.
        left = np.maximum(1 - missing / max(spare, 1), known.mean(axis=0) / 2)
        unreachable = (responses - svd.u @ reachable) / left
        rest = np.linalg.norm(unreachable) / np.sqrt(blind or 1)
        operator = Weighted(np.pad(svd.values, (0, width - rank)), np.ones(outputs), blind)
        measurements = np.append(reachable, np.full(blind, rest))
        return cls(operator, measurements, basis, predictors, responses, known, centred)

    @cached_property
    def reachable(self) -> Floats:
        """U^T Y, with a row of zeros for each direction that X does not span."""
        return self.operator.table(self.measurements)
