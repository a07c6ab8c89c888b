"""Low-rank matrices, kept as two thin factors."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Indices, Shape
from .kernels.lanes import LANES, padded
from .kernels.sparse_kernels import sample_product
from .threads import spread


def orthonormalise(block: Floats) -> tuple[Floats, Floats]:
    """The thin QR factorisation."""
    # Straight to LAPACK: on a small block, SciPy's wrapper takes longer than the work.
    size = min(block.shape)
    reflectors, scales, *_ = lapack.dgeqrf(block)
    rest = reflectors[:size] * _upper_triangle(size, block.shape[1])
    return lapack.dorgqr(reflectors[:, :size], scales, overwrite_a=True)[0], rest


@lru_cache(64)
def _upper_triangle(rows: int, cols: int) -> Floats:
    return np.triu(np.ones((rows, cols)))


def _needed(index: Indices, factor: Floats) -> tuple[Indices, Floats]:
    """An index and a factor as the kernel takes them, without copying more rows than it needs."""
    if len(index) < len(factor) // 2:
        return np.arange(len(index), dtype=np.int32), padded(factor[index])
    return np.require(index, np.int32, ["C", "W"]), padded(factor)


@dataclass(frozen=True, eq=False)
class LowRank:
    """The m x n matrix left @ right.T."""

    left: Floats
    right: Floats

    @classmethod
    def zero(cls, shape: Shape) -> Self:
        return cls(np.zeros((shape[0], 0)), np.zeros((shape[1], 0)))

    @property
    def shape(self) -> Shape:
        return len(self.left), len(self.right)

    @property
    def rank(self) -> int:
        return int(self.left.shape[1])

    @cached_property
    def nbytes(self) -> int:
        return self.left.nbytes + self.right.nbytes

    @property
    def transposed(self) -> "LowRank":
        return LowRank(self.right, self.left)

    def __add__(self, other: "LowRank") -> "LowRank":
        return LowRank(np.hstack([self.left, other.left]), np.hstack([self.right, other.right]))

    def __sub__(self, other: "LowRank") -> "LowRank":
        return self + LowRank(-other.left, other.right)

    def premultiplied(self, matrix: Floats) -> "LowRank":
        return LowRank(matrix @ self.left, self.right)

    def times(self, block: Floats) -> Floats:
        return self.left @ (self.right.T @ block)

    def transposed_times(self, block: Floats) -> Floats:
        return self.right @ (self.left.T @ block)

    def predict(self, rows: Indices, cols: Indices) -> Floats:
        """The entries (rows[e], cols[e]), which the caller has checked to lie inside."""
        out = np.zeros(len(rows))
        if self.rank:
            (rows, left), (cols, right) = _needed(rows, self.left), _needed(cols, self.right)
            arguments = rows, cols, left, right, out
            spread(sample_product, range(len(out) + 1), 1 + self.rank // LANES, *arguments)
        return out

    def to_array(self) -> Floats:
        return self.left @ self.right.T

    def norm(self) -> float:
        """The Frobenius norm, accurate even for the difference of two near-equal matrices."""
        return float(np.linalg.norm(self.right @ np.asarray(np.linalg.qr(self.left, "r")).T))

    def svd(self) -> "ThinSVD":
        if not self.rank:
            return ThinSVD(self.left, np.zeros(0), self.right)
        left_basis, left_rest = orthonormalise(self.left)
        right_basis, right_rest = orthonormalise(self.right)
        u, values, vt = np.linalg.svd(left_rest @ right_rest.T, full_matrices=False)
        return ThinSVD(left_basis @ u, values, right_basis @ vt.T)


@dataclass(frozen=True, eq=False)
class ThinSVD:
    """u @ diag(values) @ v.T, with orthonormal columns in u and v and falling values."""

    u: Floats
    values: Floats
    v: Floats

    def top(self, rank: int) -> "ThinSVD":
        return ThinSVD(self.u[:, :rank], self.values[:rank], self.v[:, :rank])

    def with_values(self, values: Floats) -> "ThinSVD":
        """The same directions with other falling values; those that are not positive drop out."""
        return ThinSVD(self.u, values, self.v).top(int(np.count_nonzero(values > 0)))

    def matrix(self) -> LowRank:
        """The product, with each singular value split evenly between the factors."""
        roots = np.sqrt(self.values)
        return LowRank(self.u * roots, self.v * roots)
