"""Random linear measurements of a whole matrix, scaled so that E ||A(X)||^2 = ||X||^2."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy import fft

from ..arrays import Floats, Indices, Shape
from ..errors import InputError
from ..linalg.lowrank import LowRank
from ..linalg.maps import Dense, LinearMap
from ..linalg.ridge import Fit
from ..linalg.svd import spectral_norm
from ..options import Configurable
from .operator import Operator, solve_semidefinite

MOST_DIRECT = 1000  # unknowns; with more, the normal equations cost more than iterating


class ArrayOperator(Operator):
    """One that measures a matrix as a plain array."""

    @abstractmethod
    def measure(self, array: Floats) -> Floats:
        """A(X)."""

    def forward(self, matrix: LowRank) -> Floats:
        return self.measure(matrix.to_array())


class Stored(ArrayOperator):
    """b_i = <A_i, X>, with every matrix A_i in memory."""

    def __init__(self, matrices: Floats) -> None:
        self.matrices = matrices
        self.size, self.shape = len(matrices), (matrices.shape[1], matrices.shape[2])
        self._flat = matrices.reshape(self.size, -1)

    def measure(self, array: Floats) -> Floats:
        return self._flat @ array.ravel()

    def adjoint(self, values: Floats) -> LinearMap:
        return Dense((values @ self._flat).reshape(self.shape))

    def transposed(self, values: Floats) -> tuple[Operator, Floats]:
        return Stored(np.ascontiguousarray(self.matrices.transpose(0, 2, 1))), values

    @cached_property
    def safe_step(self) -> float:
        # Power steps approach the norm from below, hence the margin.
        return 0.9 / spectral_norm(Dense(self._flat), np.random.default_rng(0)) ** 2

    def fit_factor(self, values: Floats, right: Floats, ridge: Floats) -> Fit:
        if self.shape[0] * right.shape[1] > MOST_DIRECT:
            return super().fit_factor(values, right, ridge)
        design = self._times(right).reshape(self.size, -1)
        normal, pull = design.T @ design, values @ design
        shape = self.shape[0], right.shape[1]
        normal[np.diag_indices_from(normal)] += np.broadcast_to(ridge, shape).ravel()
        left = np.asarray(np.linalg.solve(normal, pull), float)
        return Fit(left.reshape(shape), float(left @ pull))

    def fit_core(self, values: Floats, u: Floats, v: Floats) -> Floats:
        if u.shape[1] ** 2 > MOST_DIRECT:
            return super().fit_core(values, u, v)
        design = (u.T @ self._times(v)).reshape(self.size, -1)
        return solve_semidefinite(design.T @ design, values @ design).reshape(u.shape[1], -1)

    def atom_gram(self, u: Floats, v: Floats) -> Floats:
        design: Floats = np.einsum("dik,ik->dk", self._times(v), u)
        return design.T @ design

    def _times(self, right: Floats) -> Floats:
        """A_i @ right for every i."""
        products = self.matrices.reshape(-1, self.shape[1]) @ right
        return products.reshape(self.size, self.shape[0], -1)


class Transform(ArrayOperator):
    """Flip signs at random, take the 2-D cosine transform, and keep some coefficients."""

    def __init__(self, signs: Floats, rows: Indices, cols: Indices) -> None:
        self.signs, self.rows, self.cols = signs, rows, cols
        self.size, self.shape = len(rows), (signs.shape[0], signs.shape[1])
        self._scaled_signs = signs * np.sqrt(signs.size / self.size)

    def measure(self, array: Floats) -> Floats:
        coefficients = fft.dctn(array * self._scaled_signs, norm="ortho", overwrite_x=True)
        return np.asarray(coefficients[self.rows, self.cols], float)

    def adjoint(self, values: Floats) -> LinearMap:
        coefficients = np.zeros(self.shape)
        coefficients[self.rows, self.cols] = values
        return Dense(fft.idctn(coefficients, norm="ortho", overwrite_x=True) * self._scaled_signs)

    def transposed(self, values: Floats) -> tuple[Operator, Floats]:
        return Transform(np.ascontiguousarray(self.signs.T), self.cols, self.rows), values

    @property
    def safe_step(self) -> float:
        return self.size / self.signs.size


@dataclass(frozen=True, kw_only=True)
class Sensing(Configurable):
    """A way of drawing random measurements."""

    def draw(self, shape: Shape, count: int, rng: Generator, megabytes: int) -> ArrayOperator:
        """An operator, unless it would take more than `megabytes` to store."""
        if count < 1:
            raise InputError("There are no measurements: at least one is needed.")
        self.check(shape, count, megabytes)
        return self.operator(shape, count, rng)

    def check(self, shape: Shape, count: int, megabytes: int) -> None:
        each = 8e-6 * shape[0] * shape[1]
        if count * each > megabytes:
            raise InputError(
                f"{count:,} stored measurements of a {shape[0]} x {shape[1]} matrix take "
                f"{count * each:,.0f} MB, and the limit is {megabytes} MB: at most "
                f"{int(megabytes / each):,} fit. The fast transform stores none."
            )

    def operator(self, shape: Shape, count: int, rng: Generator) -> ArrayOperator:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class GaussianSensing(Sensing):
    """Each measurement weighs every entry by an independent Gaussian number."""

    name = "gaussian"
    label = "Gaussian"

    def operator(self, shape: Shape, count: int, rng: Generator) -> Stored:
        return Stored(rng.normal(0, count**-0.5, (count, *shape)))


@dataclass(frozen=True, kw_only=True)
class SignSensing(Sensing):
    """Each measurement adds or subtracts every entry, at random."""

    name = "signs"
    label = "Random signs"

    def operator(self, shape: Shape, count: int, rng: Generator) -> Stored:
        weight = count**-0.5
        return Stored(np.where(rng.integers(2, size=(count, *shape), dtype=bool), weight, -weight))


@dataclass(frozen=True, kw_only=True)
class FastSensing(Sensing):
    """A subsampled fast transform: as good as Gaussian measurements, with nothing to store."""

    name = "fast-transform"
    label = "Fast transform"

    def check(self, shape: Shape, count: int, megabytes: int) -> None:
        """Nothing is stored. Asked for more than there are, it takes every coefficient."""

    def operator(self, shape: Shape, count: int, rng: Generator) -> Transform:
        signs = rng.choice([-1.0, 1.0], shape)
        return Transform(signs, *np.divmod(np.sort(rng.permutation(signs.size)[:count]), shape[1]))


SENSINGS = (GaussianSensing, SignSensing, FastSensing)
