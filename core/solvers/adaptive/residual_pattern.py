"""Telling a residual that still holds a pattern from one that is only noise."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...linalg.lowrank import ThinSVD
from ...linalg.sparse import Sparse
from ...linalg.svd import truncated_svd
from ...problems.operator import Operator

LOOKS = 3  # in a row that find nothing, since a power step takes a few to turn to a new pattern


class ResidualPattern:
    """Follows the residuals of one fit, until they are plainly noise."""

    def __init__(self, operator: Operator, rng: Generator) -> None:
        self._operator, self._rng = operator, rng
        self._top: ThinSVD | None = None
        self._looks = LOOKS * operator.has_holes

    def strength(self, residual_now: Callable[[], Floats]) -> float:
        """How far its largest singular value stands above what random signs would give."""
        if not self._looks:
            return 0.0
        matrix = self._operator.adjoint(residual_now())
        assert isinstance(matrix, Sparse)
        squares = Sparse(matrix.pattern, matrix.values**2)
        self._top = truncated_svd(matrix, 1, self._rng, self._top, tolerance=0.1)
        # Independent entries give about the longest row plus the longest column.
        m, n = matrix.shape
        sums = squares.times(np.ones((n, 1))), squares.transposed_times(np.ones((m, 1)))
        excess = float(self._top.values[0] - sum(np.sqrt(each.max()) for each in sums))
        self._looks = LOOKS if excess > 0 else self._looks - 1
        return max(excess, 0.0)
