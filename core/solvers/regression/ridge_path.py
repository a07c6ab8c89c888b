"""Reduced-rank ridge regression for any ridge, from X^T X's eigenvalues and X^T Y."""

from typing import Self

import numpy as np

from ...arrays import Floats
from ...linalg.lowrank import LowRank
from ...problems.regression import RegressionProblem


class RidgePath:
    def __init__(self, squares: Floats, pull: Floats) -> None:
        """`pull` is X^T Y in the eigenbasis. Directions that X lacks have `squares` of 0."""
        self._squares, spans = np.where(squares > 0, squares, np.inf)[:, None], squares > 0
        # No fit has more directions of response than there are of predictors.
        is_wide = spans.sum() < pull.shape[1]
        self._directions = np.linalg.qr(pull[spans].T)[0] if is_wide else None
        self._pull = pull if self._directions is None else pull @ self._directions

    @classmethod
    def of(cls, problem: RegressionProblem) -> Self:
        weights = problem.operator.row_weights
        return cls(weights**2, weights[:, None] * problem.reachable)

    def fit(self, ridge: float) -> tuple[LowRank, Floats]:
        """The ridge estimate, and what each of its columns explains. Its first k have rank k."""
        coefficients = self._pull / (self._squares + ridge)
        explained, turn = np.linalg.eigh(self._pull.T @ coefficients)
        turn = np.ascontiguousarray(turn[:, ::-1])
        right = turn if self._directions is None else self._directions @ turn
        return LowRank(coefficients @ turn, right), explained[::-1]
