"""All that a solver may see. The truth and held-out ratings live elsewhere, so cannot leak."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats, Indices, Shape
from ..errors import InputError
from ..linalg.lowrank import LowRank
from ..linalg.sparse import Sparse
from .entries import AllEntries, Entries
from .operator import Operator

LONGEST_SIDE = 50_000_000
SIZES = 1e-60, 1e60  # solvers multiply four values together, which must not overflow


@dataclass(frozen=True, eq=False)
class Problem:
    """Find a low-rank X with operator(X) close to the measurements."""

    operator: Operator
    measurements: Floats

    def __post_init__(self) -> None:
        if not len(self.measurements):
            raise InputError("There are no samples: at least one entry must be observed.")
        with np.errstate(over="ignore", invalid="ignore"):
            if SIZES[0] * len(self.measurements) < self.norm < SIZES[1]:
                return  # the usual case, settled in one pass
        largest = np.abs(self.measurements).max()
        if not np.isfinite(largest):
            raise InputError("The data hold infinite or undefined values.")
        if largest and not SIZES[0] <= largest <= SIZES[1]:
            raise InputError(f"Values of size {largest:.0e} are out of range; rescale them.")

    @classmethod
    def from_entries(cls, rows: Indices, cols: Indices, values: Floats, shape: Shape) -> Self:
        """A completion problem from entries in any order; a repeated one counts again."""
        if max(shape) > LONGEST_SIDE:
            raise InputError(f"A matrix can have at most {LONGEST_SIDE:,} rows and columns.")
        if not len(rows) == len(cols) == len(values):
            raise InputError("There must be one row and one column for each value.")
        check_inside(rows, cols, shape)
        data = Sparse.from_entries(rows, cols, values, shape)
        entries = Entries(data.pattern)
        if 0 < entries.size == shape[0] * shape[1] and entries.safe_step == 1:
            entries = AllEntries(shape)
        return cls(entries, data.values)

    @classmethod
    def from_array(cls, array: Floats) -> Self:
        """A completion problem from an array with NaN for the missing entries."""
        observed = ~np.isnan(array)
        shape = array.shape[0], array.shape[1]
        if observed.all():
            return cls(AllEntries(shape), array.flatten())
        positions = np.flatnonzero(observed)
        rows = np.repeat(np.arange(shape[0], dtype=np.int32), np.count_nonzero(observed, axis=1))
        cols = positions - rows * np.int64(shape[1])
        return cls.from_entries(rows, cols, array.take(positions), shape)

    @property
    def shape(self) -> Shape:
        return self.operator.shape

    @property
    def kinds(self) -> tuple[str, ...]:
        """What sort of problem this is; a solver suits it if it handles any of these."""
        kind = self.operator.kind
        return (kind, "tables") if kind == "entries" else (kind,)

    @property
    def bundle(self) -> int:
        """How many samples in a row are seen, and spoilt, together. They are held out together."""
        return 1

    @cached_property
    def transposed(self) -> "Problem":
        """The same problem for X.T, so that one piece of code fits either factor."""
        return Problem(*self.operator.transposed(self.measurements))

    @cached_property
    def norm(self) -> float:
        return float(np.linalg.norm(self.measurements))

    @property
    def mean_square(self) -> float:
        """The measurements' scale. All zeros count as 1, so that it is safe to divide by."""
        return self.norm**2 / self.operator.size or 1.0

    def to_array(self) -> Floats:
        """The samples, with NaN elsewhere. An entry that was sampled twice gets their mean."""
        if not isinstance(self.operator, Entries):
            raise InputError(
                "These measurements are not entries, so they make no array. Use "
                'problem.gradient(X), or declare handles = ("entries",) in the solver.'
            )
        (m, n), pattern = self.shape, self.operator.pattern
        places = pattern.rows * np.int64(n) + pattern.cols
        counts = np.bincount(places, minlength=m * n)
        sums = np.bincount(places, self.measurements, m * n)
        array = np.full(m * n, np.nan)
        np.divide(sums, counts, out=array, where=counts > 0)
        return array.reshape(m, n)

    def gradient(self, array: Floats) -> Floats:
        """A*(A(X) - b), the gradient of half the squared misfit, from a plain array and as one."""
        return -self.operator.adjoint(self.residual(array)).times(np.eye(self.shape[1]))

    def residual(self, matrix: LowRank | Floats) -> Floats:
        """b - A(X)."""
        predicted = self.operator.forward(self._as_factors(matrix))
        return np.subtract(self.measurements, predicted, out=predicted)

    def misfit(self, matrix: LowRank | Floats) -> float:
        """||b - A(X)||."""
        return self.operator.misfit(self.measurements, self._as_factors(matrix))

    def _as_factors(self, matrix: LowRank | Floats) -> LowRank:
        """A user's solver may pass anything, and the kernels trust the shapes that they get."""
        if isinstance(matrix, np.ndarray) and matrix.ndim == 2:
            matrix = LowRank(matrix, np.eye(matrix.shape[1]))
        m, n = self.shape
        if not (
            isinstance(matrix, LowRank)
            and len(matrix.left) == m
            and matrix.right.shape == (n, matrix.rank)
        ):
            raise InputError(f"X must be a {m} x {n} array, or a LowRank of {m} x k and {n} x k.")
        return matrix

    def degrees_of_freedom(self, rank: int) -> int:
        return degrees_of_freedom(self.shape, rank)

    def noise_edge(self, sigma: float) -> float:
        """The largest singular value of A*(noise), for noise of standard deviation `sigma`."""
        return sigma * float(np.sqrt(self.operator.gain) * np.sqrt(self.shape).sum())


def degrees_of_freedom(shape: Shape, rank: int) -> int:
    """How many numbers it takes to describe a matrix of this rank."""
    return rank * (sum(shape) - rank)


def check_inside(rows: Indices, cols: Indices, shape: Shape) -> None:
    """The kernels trust their indices, so whatever comes from outside passes through here."""
    for index, size, what in zip((rows, cols), shape, ("Row", "Column"), strict=True):
        if index.size and (index.dtype.kind not in "iu" or index.min() < 0 or index.max() >= size):
            raise InputError(f"{what} numbers must be whole numbers from 0 to {size - 1}.")
