"""One sweep of adaptive ALS, and the bookkeeping from which it sets its ridge."""

import math
from copy import copy
from typing import Self

import numpy as np
from numpy.random import Generator

from ...arrays import Flags, Floats
from ...linalg.lowrank import LowRank
from ...problems.entries import Entries
from ...problems.problem import Problem
from ..base import SMALLEST_NOISE, spectral_estimate
from .residual_pattern import ResidualPattern

EXACT = 1e-5  # a residual, against the samples' spread
RESTRAINT = 0.25  # at 1 the fit would be the nuclear norm's: never wild, but much shrunk
ROUNDING = 1e-8  # of the samples' sum of squares: a smaller difference of such sums is imprecise
PLENTY = 3  # samples for each degree of freedom, from which on a fit is seldom trapped
LARGE = 500_000  # samples times columns
BREAKDOWNS = FloatingPointError, np.linalg.LinAlgError  # they end one attempt, not the run


class AdaptiveState:
    """Both factors, each entry's variance, and the noise variance. Index 0 is left, 1 is right."""

    def __init__(self, problem: Problem, rng: Generator) -> None:
        self.problem, self.rng = problem, rng
        self._pattern, self._restraint = ResidualPattern(problem.operator, rng), 0.0
        self.factors = [np.zeros((side, 0)) for side in problem.shape]
        self.variances = list(self.factors)
        self.error = problem.norm
        self.noise = problem.mean_square
        self.stretch = 1.0
        # About the mean, or a large shift would make any fit look exact.
        squares = problem.norm**2 - problem.measurements.sum() ** 2 / problem.operator.size
        self.spread = float(np.sqrt(max(squares, 1e-8 * problem.norm**2)))
        self.least_noise = SMALLEST_NOISE * (self.spread**2 / problem.operator.size or 1.0)

    @classmethod
    def of(cls, problem: Problem, fit: LowRank, rng: Generator) -> Self:
        state = cls(problem, rng)
        state.start_from(fit)
        return state

    @property
    def degrees(self) -> tuple[Floats, Floats]:
        return self.problem.operator.degrees

    @property
    def estimate(self) -> LowRank:
        return LowRank(*self.factors)

    @property
    def rank(self) -> int:
        return int(self.factors[0].shape[1])

    @property
    def is_large(self) -> bool:
        """Whether another fit like this one takes long enough to need a good reason."""
        return self.problem.operator.size * max(self.rank, 5) > LARGE

    @property
    def is_exact(self) -> bool:
        return self.error <= EXACT * self.spread

    def add_columns(self, count: int) -> None:
        if not count:
            return
        # With plenty of samples the first sweep does all that more power steps would.
        needed = PLENTY * self.problem.degrees_of_freedom(count)
        tolerance = 10 if not self.rank and self.problem.operator.size >= needed else 0.1
        new = spectral_estimate(self.problem, self._residual(), count, self.rng, tolerance)
        self.factors = [
            np.hstack([old, factor / np.sqrt(2)])
            for old, factor in zip(self.factors, (new.left, new.right), strict=True)
        ]
        self.variances = [np.pad(old, ((0, 0), (0, count))) for old in self.variances]
        self.stretch, self._pattern = 1.0, ResidualPattern(self.problem.operator, self.rng)

    def start_from(self, matrix: LowRank) -> None:
        """Take over another fit. What it leaves of the samples is the noise."""
        self.factors = [matrix.left, matrix.right]
        self.variances = [np.zeros(factor.shape) for factor in self.factors]
        self._measure()
        self.noise = max(self.error**2 / self.problem.operator.size, self.least_noise)
        self.stretch, self._pattern = 1.0, ResidualPattern(self.problem.operator, self.rng)

    def keep(self, columns: Flags) -> None:
        self.factors = [factor[:, columns] for factor in self.factors]
        self.variances = [variance[:, columns] for variance in self.variances]
        self._measure()

    def without_weakest(self) -> Self:
        """A copy with one column less, whose part of the fit is now taken for noise."""
        smaller = copy(self)
        smaller.start_from(self.estimate.svd().top(self.rank - 1).matrix())
        return smaller

    def _balance(self) -> None:
        """The same product, with orthogonal columns from the strongest to the weakest."""
        balanced = LowRank(*self.factors).svd().matrix()
        self.factors = [balanced.left, balanced.right]

    def _measure(self) -> None:
        self.error = self.problem.misfit(LowRank(*self.factors))

    def _residual(self) -> Floats:
        problem = self.problem
        return problem.residual(LowRank(*self.factors)) if self.rank else problem.measurements

    def sweep(self, caution: float) -> float:
        """Refit both factors and the noise; return the share by which the noise fell."""
        problem, (m, n) = self.problem, self.problem.shape
        self._balance()
        strength = self._mean(0, self.factors[0] ** 2)
        alive = strength > 1e-4 * self._mean(0, self.variances[0])
        if not alive.all():
            self.keep(alive)
        self._restraint = caution and RESTRAINT * self._pattern.strength(self._residual)
        parameters, squares = 0.0, self.error**2
        for side, view in enumerate((problem, problem.transposed)):
            ridge, gram = self._ridge_and_gram(side, caution)
            fit = view.operator.fit_factor(view.measurements, self.factors[1 - side], ridge)
            old = self.factors[side]
            new = self.factors[side] = old + self.stretch * (fit.factor - old)
            # Along that line the penalised error is a parabola, whose least value the fit gives.
            least = problem.norm**2 - fit.explained
            excess = (1 - self.stretch) ** 2 * (squares + np.vdot(ridge * old, old) - least)
            squares = float(least + excess - np.vdot(ridge * new, new))
            self.variances[side] = self.noise / (gram + ridge)
            parameters += float(np.vdot(gram, self.variances[side])) / self.noise
        # The share of the measurements that the fit uses up. Successive over-relaxation does
        # best at this stretch when the two factors' measurements are in general position.
        used = parameters * (1 - self.rank / (m + n)) / problem.operator.size
        self.stretch = min(1.8, 1 / (1 - min(used, 1) / 2))
        is_precise = min(squares, abs(squares - self.error**2)) > ROUNDING * problem.norm**2
        if is_precise and type(problem.operator) is Entries:  # which spares a pass over them
            self.error = math.sqrt(squares)
        else:
            self._measure()
        noise = self.error**2 / problem.operator.size + used * self.noise
        before, self.noise = self.noise, max(noise, self.least_noise)
        return 1 - self.noise / before

    def evidence(self) -> Floats:
        """What each column adds to the evidence lower bound: its gain in fit, less its cost."""
        squares = [factor**2 for factor in self.factors]
        ridge, gram = self._ridge_and_gram(0, 1.0)
        gain = ((gram + 2 * ridge) * squares[0]).sum(axis=0)
        power = [self._mean(side, squares[side] + self.variances[side]) for side in (0, 1)]
        blur = self.degrees[0].sum() * power[0] * power[1] - (gram * squares[0]).sum(axis=0)
        cost = sum(np.log(self._prior(side) / self.variances[side]).sum(axis=0) for side in (0, 1))
        evidence: Floats = ((gain - blur) / self.noise - cost) / 2
        return evidence

    def _ridge_and_gram(self, side: int, caution: float) -> tuple[Floats, Floats]:
        """For each entry of a factor: its ridge, and the diagonal that its data should give."""
        degrees, other = self.degrees[side][:, None], 1 - side
        power = self._mean(other, self.factors[other] ** 2)
        doubt = caution * self._mean(other, self.variances[other]) + SMALLEST_NOISE * power
        return degrees * doubt + (self.noise / self._prior(side) + self._restraint), degrees * power

    def _prior(self, side: int) -> Floats:
        squares = self.factors[side] ** 2 + self.variances[side]
        prior: Floats = np.ones(len(squares)) @ squares / len(squares)
        return prior

    def _mean(self, side: int, values: Floats) -> Floats:
        """Each column's mean over the measurements, so that a busy row counts for more."""
        mean: Floats = self.degrees[side] @ values / self.degrees[side].sum()
        return mean
