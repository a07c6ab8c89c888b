"""The four priors on a column's variance gamma.

Given gamma, the column's D = m + n entries in the two factors are N(0, gamma), so all that they
say about gamma is their sum of squares S. Each prior answers three questions about it.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from ...arrays import Floats
from ...linalg.lowrank import LowRank


def column_squares(matrix: LowRank) -> Floats:
    """S for each column: its sum of squares over both factors."""
    return sum((np.einsum("ik,ik->k", f, f) for f in (matrix.left, matrix.right)), np.zeros(1))


@dataclass(frozen=True)
class Prior(ABC):
    size: int  # D

    @classmethod
    def constants(cls) -> list[str]:
        return [field.name for field in fields(cls)[1:]]

    def __str__(self) -> str:
        listed = ", ".join(f"{name} {getattr(self, name):.3g}" for name in self.constants())
        return f"The prior has {listed}."

    @abstractmethod
    def draw_precision(self, squares: Floats, rng: Generator) -> Floats:
        """A draw of 1 / gamma given S, for the Gibbs sampler."""

    @abstractmethod
    def mean_precision(self, squares: Floats) -> Floats:
        """E[1 / gamma given S], for variational Bayes."""

    @abstractmethod
    def log_evidence(self, squares: Floats) -> Floats:
        """log E[gamma^(-D/2) exp(-S / (2 gamma))] under the prior, for the lower bound."""


@dataclass(frozen=True)
class Fixed(Prior):
    """Every column has the same variance, so none can switch off."""

    gamma: float

    def draw_precision(self, squares: Floats, rng: Generator) -> Floats:
        return self.mean_precision(squares)

    def mean_precision(self, squares: Floats) -> Floats:
        return np.full(len(squares), 1 / self.gamma)

    def log_evidence(self, squares: Floats) -> Floats:
        return -self.size / 2 * math.log(self.gamma) - squares / (2 * self.gamma)


@dataclass(frozen=True)
class InverseGamma(Prior):
    """1 / gamma ~ Gamma(shape, rate): small variances are likely, and large ones possible."""

    shape: float
    rate: float

    def draw_precision(self, squares: Floats, rng: Generator) -> Floats:
        return rng.gamma(self.shape + self.size / 2, 1 / (self.rate + squares / 2))

    def mean_precision(self, squares: Floats) -> Floats:
        return (self.shape + self.size / 2) / (self.rate + squares / 2)

    def log_evidence(self, squares: Floats) -> Floats:
        after = self.shape + self.size / 2
        constant = self.shape * math.log(self.rate) - math.lgamma(self.shape) + math.lgamma(after)
        return constant - after * np.log(self.rate + squares / 2)


@dataclass(frozen=True)
class Gamma(Prior):
    """gamma ~ Gamma((D + 1) / 2, rate beta^2 / 2), whose mode is the group lasso."""

    beta: float

    def draw_precision(self, squares: Floats, rng: Generator) -> Floats:
        # It is 1 / gamma, not gamma, that is inverse Gaussian.
        return rng.wald(self.mean_precision(squares), self.beta**2)

    def mean_precision(self, squares: Floats) -> Floats:
        return self.beta / np.sqrt(squares)

    def log_evidence(self, squares: Floats) -> Floats:
        shape = (self.size + 1) / 2
        constant = shape * math.log(self.beta**2 / 2) - math.lgamma(shape) - math.log(self.beta)
        return constant + math.log(2 * math.pi) / 2 - self.beta * np.sqrt(squares)


@dataclass(frozen=True)
class SpikeAndSlab(Prior):
    """gamma is the large `slab` with probability `chance`, and otherwise the tiny `spike`."""

    slab: float
    spike: float
    chance: float

    def draw_precision(self, squares: Floats, rng: Generator) -> Floats:
        on = rng.random(len(squares)) < self._slab_chance(squares)
        return np.where(on, 1 / self.slab, 1 / self.spike)

    def mean_precision(self, squares: Floats) -> Floats:
        chance = self._slab_chance(squares)
        return chance / self.slab + (1 - chance) / self.spike

    def log_evidence(self, squares: Floats) -> Floats:
        return np.asarray(np.logaddexp(*self._log_weights(squares)))

    def _slab_chance(self, squares: Floats) -> Floats:
        on, off = self._log_weights(squares)
        return np.asarray(expit(on - off))

    def _log_weights(self, squares: Floats) -> tuple[Floats, Floats]:
        return (
            math.log(self.chance) + Fixed(self.size, self.slab).log_evidence(squares),
            math.log(1 - self.chance) + Fixed(self.size, self.spike).log_evidence(squares),
        )
