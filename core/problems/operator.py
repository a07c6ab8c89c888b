"""The linear measurements b = A(X), and the least-squares fits that depend on their structure."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from ..arrays import Floats, Shape
from ..linalg.lowrank import LowRank
from ..linalg.maps import LinearMap
from ..linalg.ridge import Fit


@dataclass(frozen=True)
class Uncertainty:
    """How a Bayesian solver's fit differs from a plain one."""

    noise: Floats | None = None  # Gaussian noise that makes the fit a draw
    covariances: Floats | None = None  # of the other factor's rows, packed; asks for this one's


class Operator(ABC):
    """A linear map from m x n matrices to `size` numbers.

    A new operator needs only the abstract methods: the fits here use conjugate gradients on
    `forward` and `adjoint`, and an operator that knows a faster way overrides them.
    """

    kind: ClassVar[str] = "measurements"
    has_holes: ClassVar[bool] = False  # entries on which no measurement bears
    shape: Shape
    size: int

    @abstractmethod
    def forward(self, matrix: LowRank) -> Floats:
        """A(X)."""

    @abstractmethod
    def adjoint(self, values: Floats) -> LinearMap:
        """A*(values), the sum of each value times its measurement's matrix."""

    @abstractmethod
    def transposed(self, values: Floats) -> tuple["Operator", Floats]:
        """The same measurements, as measurements of X.T."""

    @property
    @abstractmethod
    def safe_step(self) -> float:
        """1 / ||A||^2: a gradient step this short never raises the residual."""

    @property
    def gain(self) -> float:
        """||A(X)||^2 / ||X||^2 for a typical X. For sampled entries it is the density p."""
        return 1.0

    @property
    def degrees(self) -> tuple[Floats, Floats]:
        """How much each row and each column is measured. For entries, their counts."""
        m, n = self.shape
        return np.full(m, self.gain * n), np.full(n, self.gain * m)

    def misfit(self, values: Floats, matrix: LowRank) -> float:
        """||values - A(matrix)||."""
        predicted = self.forward(matrix)
        return float(np.linalg.norm(np.subtract(values, predicted, out=predicted)))

    def fit_factor(self, values: Floats, right: Floats, ridge: Floats) -> Fit:
        """The L that minimises ||A(L right^T) - values||^2 + sum(ridge * L^2)."""
        pull = self.adjoint(values).times(right)
        # Scaling by the typical diagonal keeps weak columns from slowing the iteration.
        scale = 1 / np.sqrt(self.gain * (right**2).sum(axis=0) + ridge)

        def normal(left: Floats) -> Floats:
            left = left * scale
            product = self.adjoint(self.forward(LowRank(left, right))).times(right)
            return np.asarray(scale * (product + ridge * left))

        left = scale * _solve(normal, scale * pull)
        return Fit(left, float(np.vdot(left, pull)))

    def infer_factor(
        self, values: Floats, right: Floats, ridge: Floats, uncertain: Uncertainty
    ) -> Fit:
        """`fit_factor` for the Bayesian solvers, where the rows of L are independent."""
        raise NotImplementedError

    def fit_core(self, values: Floats, u: Floats, v: Floats) -> Floats:
        """The k x k matrix S that minimises ||A(u S v^T) - values||^2."""

        def project(measured: Floats) -> Floats:
            return u.T @ self.adjoint(measured).times(v)

        return _solve(lambda core: project(self.forward(LowRank(u @ core, v))), project(values))

    def fit_weights(self, values: Floats, u: Floats, v: Floats) -> Floats:
        """The same with S diagonal: one weight for each pair of columns."""
        pull = np.einsum("ik,ik->k", u, self.adjoint(values).times(v))
        return solve_semidefinite(self.atom_gram(u, v), pull)

    def atom_gram(self, u: Floats, v: Floats) -> Floats:
        """The inner products of the measured atoms A(u_a v_a^T)."""
        atoms = np.array([self.forward(LowRank(u[:, [a]], v[:, [a]])) for a in range(u.shape[1])])
        gram: Floats = atoms @ atoms.T
        return gram


def solve_semidefinite(normal: Floats, pull: Floats) -> Floats:
    """Solve normal equations that may be singular, by a ridge too small to matter otherwise."""
    ridge = 1e-13 * np.trace(normal) + np.finfo(float).tiny
    return np.asarray(np.linalg.solve(normal + ridge * np.eye(len(normal)), pull), float)


def _solve(normal: Callable[[Floats], Floats], pull: Floats) -> Floats:
    system = LinearOperator(
        (pull.size, pull.size), lambda x: normal(x.reshape(pull.shape)).ravel(), dtype=np.float64
    )
    solution, _ = cg(system, pull.ravel(), rtol=1e-9, maxiter=200)
    return np.asarray(solution, float).reshape(pull.shape)
