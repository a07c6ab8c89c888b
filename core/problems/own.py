"""A user's sampling scheme or measurement operator, given as plain functions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Indices, Shape
from ..errors import InputError
from ..linalg.maps import Dense, LinearMap
from .operator import Operator
from .problem import check_inside
from .sampling import Density, Sampling
from .sensing import ArrayOperator, Sensing

Map = Callable[[Floats], Any]
ADJOINT_SLACK = 1e-5  # against the products' typical size: single precision passes
PROBES = 8
POWER_STEPS = 30


@dataclass(frozen=True, kw_only=True)
class OwnSampling(Sampling):
    function: Callable[[Shape, float, Generator], Any]
    density: Density

    def positions(self, shape: Shape, rng: Generator) -> Indices:
        chosen = self.function(shape, self.density, rng)
        if isinstance(chosen, tuple) and len(chosen) == 2:
            rows, cols = (np.ravel(index) for index in chosen)
            if len(rows) != len(cols):
                raise InputError("The sampling function must give as many rows as columns.")
            check_inside(rows, cols, shape)
            return rows.astype(np.int64) * shape[1] + cols.astype(np.int64)
        mask = np.asarray(chosen)
        if mask.shape != shape or not np.isin(mask, (0, 1)).all():
            raise InputError(
                f"The sampling function must return a {shape[0]} x {shape[1]} mask of True and "
                "False, such as rng.random(shape) < density, or a pair (rows, cols)."
            )
        return np.flatnonzero(mask)


class OwnOperator(ArrayOperator):
    """b = forward(X), on plain arrays, at any scale."""

    def __init__(self, forward: Map, adjoint: Map, shape: Shape) -> None:
        self._forward, self._adjoint, self.shape = forward, adjoint, shape
        self._output_shape = np.shape(forward(np.ones(shape)))
        self.size = int(np.prod(self._output_shape))

    def measure(self, array: Floats) -> Floats:
        return _real(self._forward(array), "forward").ravel()

    def adjoint(self, values: Floats) -> LinearMap:
        return Dense(self._spread(values))

    def _spread(self, values: Floats) -> Floats:
        return _real(self._adjoint(values.reshape(self._output_shape)), "adjoint")

    def transposed(self, values: Floats) -> tuple[Operator, Floats]:
        flipped = (lambda array: self.measure(array.T)), (lambda values: self._spread(values).T)
        return OwnOperator(*flipped, self.shape[::-1]), values

    @cached_property
    def gain(self) -> float:
        probes = np.random.default_rng(0).standard_normal((PROBES, *self.shape))
        return float(sum(np.sum(self.measure(each) ** 2) for each in probes) / np.sum(probes**2))

    @cached_property
    def safe_step(self) -> float:
        array = np.random.default_rng(0).standard_normal(self.shape)
        for _ in range(POWER_STEPS):
            array = self._spread(self.measure(array / np.linalg.norm(array)))
        return 0.9 / float(np.linalg.norm(array))  # power steps approach the norm from below

    def check(self) -> None:
        """The inner-product test: <A(X), y> = <X, A*(y)> for any X and y."""
        rng, (m, n) = np.random.default_rng(0), self.shape
        for _ in range(2):
            array, values = rng.standard_normal(self.shape), rng.standard_normal(self.size)
            measured, spread = self.measure(array), self._spread(values)
            if spread.shape != self.shape:
                raise InputError(f"adjoint must return a {m} x {n} array, not {spread.shape}.")
            if not measured.any():
                raise InputError("forward measures nothing: it returns only zeros.")
            there, back = float(measured @ values), float(np.vdot(array, spread))
            if not abs(there - back) <= ADJOINT_SLACK * np.linalg.norm(measured):
                raise InputError(
                    "The operator fails the inner-product test. For a random X and y, "
                    f"<forward(X), y> is {there:.6g} but <X, adjoint(y)> is {back:.6g}. They are "
                    "equal if forward is linear and adjoint is its transpose (not its inverse), "
                    "with the same scale and the same random numbers."
                )


def _real(values: Any, function: str) -> Floats:
    if np.asarray(values).dtype.kind not in "fiu":
        raise InputError(
            f"{function} must return real numbers. Give a complex measurement as two: its real and "
            "imaginary parts."
        )
    return np.array(values, float)


@dataclass(frozen=True, kw_only=True)
class OwnSensing(Sensing):
    function: Callable[[Shape, int, Generator], Any]

    def check(self, shape: Shape, count: int, megabytes: int) -> None:
        """What it stores is the user's affair."""

    def operator(self, shape: Shape, count: int, rng: Generator) -> OwnOperator:
        pair = self.function(shape, count, rng)
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and all(map(callable, pair))):
            raise InputError("The operator's function must end with: return forward, adjoint")
        operator = OwnOperator(pair[0], pair[1], shape)
        operator.check()
        return operator
