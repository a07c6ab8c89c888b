"""Samples that are seen only beyond a limit, as a detector's are. The blanks then say much too."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from ...arrays import Flags, Floats
from ...estimates.protocol import Estimate
from ...linalg.lowrank import LowRank
from ...problems.entries import Entries
from ...problems.mixing import is_well_mixed
from ...problems.problem import Problem
from .search import affordable_rank, settle
from .state import AdaptiveState

TAIL = 0.05  # of the samples at either end, which may be outliers
LOPSIDED = 1.3  # the samples' longer tail over their shorter: 2.1 for the upper half of a Gaussian
BY_CHANCE = 0.1  # the odds that an entry beyond the limit is blank all the same
MOST_CELLS, MOST_COLUMNS, ROUNDS = 100_000, 12, 40  # it works on the whole matrix


@dataclass(frozen=True, eq=False)
class Limit:
    """Where the samples may have been cut off. It is a guess, until a fit bears it out."""

    value: float
    reach: float  # from there to the samples' far end: negative if they lie below the limit
    is_blank: Flags

    @classmethod
    def of(cls, problem: Problem, rng: Generator) -> Self | None:
        """If the samples stop short at one end, and their places are not random."""
        if not isinstance(problem.operator, Entries) or np.prod(problem.shape) > MOST_CELLS:
            return None
        low, middle, high = np.quantile(problem.measurements, [TAIL, 0.5, 1 - TAIL]).tolist()
        near, far = sorted((low, high), key=lambda end: abs(end - middle))
        if not 0 < LOPSIDED * abs(near - middle) < abs(far - middle) or is_well_mixed(problem, rng):
            return None
        return cls(near, far - near, np.isnan(problem.to_array()))

    def explains(self, estimate: Estimate) -> float:
        """1 if the blanks are the estimate's entries at the limit's end, and 0 if by chance."""
        scaled = self._scaled(estimate.to_array())
        is_short = scaled < np.quantile(scaled, self.is_blank.mean())
        is_short &= scaled > -1  # much further off, the fit has only left a hole
        return float(is_short[self.is_blank].mean() - is_short[~self.is_blank].mean())

    def start(self, state: AdaptiveState, rank: int) -> Iterator[None]:
        """Tobit's model by EM: fill each blank with what it is expected to hold, and fit again.

        It is only a start. What the samples do not bear out fades in the sweeps that follow.
        """
        problem, (m, n) = state.problem, state.problem.shape
        samples = self._scaled(problem.to_array())
        is_blank = np.isnan(samples)
        filled = np.where(is_blank, -np.nanmedian(samples), np.clip(samples, 0, 1))
        whole = AdaptiveState(Problem.from_array(filled), state.rng)
        whole.add_columns(min(rank + 1, affordable_rank(problem), MOST_COLUMNS))
        yield from settle(whole)
        whole.keep(whole.evidence() > 0)
        for _ in range(ROUNDS):
            fit = whole.estimate.to_array()
            misses = samples - fit
            # The mean miss, and a cap on each, keep outliers from being learned.
            sigma = 1.25 * np.abs(misses[~is_blank]).mean()
            moves = np.where(is_blank, _sag(fit, sigma), np.clip(misses, -2 * sigma, 2 * sigma))
            whole.problem, whole.noise = Problem.from_array(fit + moves), sigma**2
            whole.sweep(caution=0.0)
            yield
        left, right = whole.factors
        level = LowRank(np.full((m, 1), self.value), np.ones((n, 1)))
        state.start_from((level + LowRank(self.reach * left, right)).svd().top(rank).matrix())

    def _scaled(self, values: Floats) -> Floats:
        """The limit becomes 0, and the samples' far end 1."""
        return (values - self.value) / self.reach


def _sag(fit: Floats, sigma: float) -> Floats:
    """How far from the fit an entry is expected to be, given that it is blank."""
    z = -fit / sigma
    return np.asarray(-sigma * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / (ndtr(z) + BY_CHANCE))
