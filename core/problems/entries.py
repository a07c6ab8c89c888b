"""Matrix completion's operator: each measurement is one entry."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Shape
from ..errors import InputError
from ..linalg.lowrank import LowRank
from ..linalg.maps import Dense, LinearMap
from ..linalg.packed import pair_products, unpack
from ..linalg.ridge import Fit, fit_rows, fit_shared
from ..linalg.sparse import Pattern, Sparse
from .operator import Operator, Uncertainty, solve_semidefinite

LARGEST_DIRECT_RANK = 16  # past this the k^2 x k^2 normal equations cost more than iterating


class Entries(Operator):
    """Some entries, in row-major order. One that was sampled twice counts twice."""

    kind = "entries"
    has_holes = True

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        self.shape = pattern.shape
        self.size = len(pattern.cols)

    def forward(self, matrix: LowRank) -> Floats:
        return matrix.predict(self.pattern.rows, self.pattern.cols)

    def adjoint(self, values: Floats) -> LinearMap:
        if values.shape != (self.size,):  # from a user's solver; the kernels trust their input
            raise InputError(f"adjoint takes {self.size} values, one a sample, not {values.shape}.")
        return Sparse(self.pattern, values)

    def transposed(self, values: Floats) -> tuple["Entries", Floats]:
        flipped = Sparse(self.pattern, values).transposed()
        return Entries(flipped.pattern), flipped.values

    @property
    def repeats(self) -> Floats:
        """For each measurement, how often its entry was sampled."""
        rows, cols = self.pattern.rows, self.pattern.cols
        starts = np.flatnonzero((np.diff(rows, prepend=-1) != 0) | (np.diff(cols, prepend=-1) != 0))
        lengths = np.diff(starts, append=self.size)
        return np.repeat(lengths.astype(float), lengths)

    @cached_property
    def safe_step(self) -> float:
        return 1 / float(self.repeats.max())

    @property
    def gain(self) -> float:
        return self.size / (self.shape[0] * self.shape[1])

    @cached_property
    def degrees(self) -> tuple[Floats, Floats]:
        return np.diff(self.pattern.offsets) * 1.0, np.diff(self.pattern.col_offsets) * 1.0

    @cached_property
    def mask(self) -> LinearMap:
        """The matrix that counts each entry's samples."""
        return self.adjoint(np.ones(self.size))

    def misfit(self, values: Floats, matrix: LowRank) -> float:
        if not matrix.rank or not self.has_holes:
            return super().misfit(values, matrix)
        return Sparse(self.pattern, values).distance(matrix.left, matrix.right)

    def fit_factor(self, values: Floats, right: Floats, ridge: Floats) -> Fit:
        return fit_rows(Sparse(self.pattern, values), right, ridge)

    def infer_factor(
        self, values: Floats, right: Floats, ridge: Floats, uncertain: Uncertainty
    ) -> Fit:
        data, covariances = Sparse(self.pattern, values), uncertain.covariances
        if covariances is None:
            return fit_rows(data, right, ridge, noise=uncertain.noise)
        return fit_rows(data, right, ridge, extra=self.mask.times(covariances), invert=True)

    def fit_core(self, values: Floats, u: Floats, v: Floats) -> Floats:
        rank = u.shape[1]
        if rank > LARGEST_DIRECT_RANK:
            return super().fit_core(values, u, v)
        # The normal matrix is the sum over rows of (u_i u_i^T) kron (sum_j v_j v_j^T).
        sums = pair_products(u).T @ self.mask.times(pair_products(v))
        normal = unpack(unpack(sums).transpose(1, 2, 0)).transpose(2, 0, 3, 1)
        pull = u.T @ self.adjoint(values).times(v)
        return solve_semidefinite(normal.reshape(rank**2, -1), pull.ravel()).reshape(rank, rank)

    def atom_gram(self, u: Floats, v: Floats) -> Floats:
        # A column at a time, so that memory grows with the rank and not with its square.
        gram = np.zeros((u.shape[1], u.shape[1]))
        for a in range(len(gram)):
            sums = self.mask.times(v[:, a:] * v[:, [a]])
            gram[a, a:] = gram[a:, a] = u[:, a] @ (u[:, a:] * sums)
        return gram


class AllEntries(Entries):
    """Every entry exactly once, as in denoising. All rows then share one Gram matrix."""

    has_holes = False

    def __init__(self, shape: Shape) -> None:
        m, n = self.shape = shape
        self.size, self.safe_step, self.degrees = (
            m * n,
            1.0,
            (np.full(m, 1.0 * n), np.full(n, 1.0 * m)),
        )

    @cached_property
    def pattern(self) -> Pattern:  # type: ignore[override]  # few solvers ever need it
        m, n = self.shape
        cols = np.tile(np.arange(n, dtype=np.int32), m)
        return Pattern(cols, np.arange(m + 1) * n, np.arange(n + 1) * m)

    def forward(self, matrix: LowRank) -> Floats:
        return matrix.to_array().ravel()

    def adjoint(self, values: Floats) -> LinearMap:
        return Dense(values.reshape(self.shape))

    def transposed(self, values: Floats) -> tuple["Entries", Floats]:
        return AllEntries(self.shape[::-1]), values.reshape(self.shape).T.ravel()

    def fit_factor(self, values: Floats, right: Floats, ridge: Floats) -> Fit:
        # Rows that are measured alike have the same ridge.
        return self.infer_factor(values, right, np.atleast_2d(ridge)[0], Uncertainty())

    def infer_factor(
        self, values: Floats, right: Floats, ridge: Floats, uncertain: Uncertainty
    ) -> Fit:
        gram = right.T @ right
        if uncertain.covariances is not None:
            gram += unpack(uncertain.covariances.sum(axis=0))
        return fit_shared(gram, self.adjoint(values).times(right), ridge, uncertain.noise)

    def fit_core(self, values: Floats, u: Floats, v: Floats) -> Floats:
        pull = u.T @ self.adjoint(values).times(v)
        return solve_semidefinite(v.T @ v, solve_semidefinite(u.T @ u, pull).T).T

    def atom_gram(self, u: Floats, v: Floats) -> Floats:
        return (u.T @ u) * (v.T @ v)
