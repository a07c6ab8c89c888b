"""The default solver: alternating least squares that sets its own ridge and rank."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Annotated

import numpy as np
from numpy.random import Generator

from ...linalg.lowrank import LowRank
from ...options import Option
from ...problems.problem import Problem
from ..base import LARGEST_RANK, Solver, Step
from ..colours import Colour
from ..diagnostics import (
    NOISE_LEVEL,
    STRUCTURE,
)
from .state import AdaptiveState

FIRST_COLUMNS = 6
COOLING = 0.7
SMALL = 500  # samples
MOST_TRIAL_SWEEPS = 300
WEAK = 0.1  # a singular value, against the largest
SETTLED = 0.01  # the fall in the noise variance, in one sweep, below which columns are judged


@dataclass(frozen=True, kw_only=True)
class AdaptiveALS(Solver):
    """ALS that learns the noise level, a ridge for each column and, if none is given, the rank.

    Model:    b = A(L R^T) + noise of variance s^2, and column l of a factor is N(0, g_l).
    Update:   ALS with the ridge s^2 / g_l, then new s^2 and g from the fit. As s^2 starts high
              and falls with the residual, this anneals: strong columns are found first, which is
              what recovers a matrix from barely more samples than it has degrees of freedom.
    Caution:  once s^2 stops falling, the rest is noise. The ridge then also counts the other
              factor's uncertainty, which lets columns that only fit noise fade away.
    Holes:    with too few columns, a fit gains a little on the samples by going wild in a wide
              hole. So while the residual holds a pattern, the ridge rises with its strength.
    Rank:     columns are added from the residual while they raise the evidence. An exact
              fit is then tried with fewer. A small table, where evidence is weak, is also tried
              for an exact fit.
    Cost:     as ALS.
    Paper:    none. It is variational Bayes with each row's variances worked out from its degree.
    """

    name = "adaptive-als"
    label = "Adaptive ALS"
    colour = Colour.BLUE
    diagnostics = (*STRUCTURE, NOISE_LEVEL)
    formula = (
        r"L \leftarrow \arg\min_L \|\mathcal A(L R^\top) - b\|^2 + "
        r"\sum_l \frac{\hat\sigma^2}{\hat\gamma_l} \|L_{\cdot l}\|^2,\quad "
        r"\text{the same for } R,\quad \text{then new } \hat\sigma^2, \hat\gamma"
    )

    max_rank: Annotated[
        int, Option("Largest rank", "How far to look when no rank is given.", 1, LARGEST_RANK)
    ] = LARGEST_RANK

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        state = AdaptiveState(problem, rng)
        if self.rank and problem.degrees_of_freedom(self.rank) <= problem.operator.size:
            for _ in self._anneal(state, self.rank):  # only an exact fit ends the run this early
                yield _step(state, may_rest=True)
        else:  # a rank that the samples cannot pay for is only a limit to the search
            for _ in self._find_rank(state):
                yield _step(state, searching=True)
            trimmed = _trim(state)
            for state in trimmed:
                yield _step(state, searching=True)
        if not self.rank and problem.operator.size <= SMALL:
            state = self._exact_fit(problem, state.rank, rng) or state
        while True:
            state.sweep(caution=1.0)
            if not state.rank and (constant := _plain_mean(problem)):
                note = "The samples show no pattern beyond their mean."
                details = {"sigma": float(problem.measurements.std())}
                yield Step(constant, None, details, note, finished=True)
                return
            yield _step(state)

    def _anneal(self, state: AdaptiveState, rank: int) -> Iterator[None]:
        state.add_columns(rank)
        spare = state.problem.operator.size / state.problem.degrees_of_freedom(rank) - 1
        if spare < 0:
            return
        # The scarcer the samples, the more slowly the noise may fall and yet reach zero.
        patience = min(0.05, 0.005 * spare**2 + 1e-5)
        while state.sweep(caution=0.0) > patience:
            yield
        if spare > 1:
            return
        # With so few samples a stall may be a trap rather than noise. Cool by force to find out.
        state.add_columns(rank - state.rank)
        error, noise = math.inf, state.noise
        for sweep in count():
            state.noise = min(state.noise, max(noise * COOLING**sweep, state.least_noise))
            state.sweep(caution=0.0)
            yield
            if COOLING**sweep < 0.01 and state.error > 0.998 * error:
                break
            error = state.error
        state.noise = min(noise, state.error**2 / max(spare * state.problem.operator.size / 2, 1))

    def _find_rank(self, state: AdaptiveState) -> Iterator[None]:
        problem = state.problem
        largest = min(*problem.shape, self.rank or self.max_rank)
        if problem.operator.size <= SMALL:
            # More columns than the samples can pay for would all pass for noise, the real ones too.
            largest = min(largest, _affordable_rank(problem))
        found, extra = -1, FIRST_COLUMNS
        while found < state.rank < largest and not state.is_exact:
            found = state.rank
            state.add_columns(min(extra, largest - found))
            for sweep in count(1):
                fall = state.sweep(caution=1.0)
                yield
                if state.is_exact or (sweep >= 4 and abs(fall) < SETTLED):
                    break
            state.keep(state.evidence() > 0)
            extra = max(FIRST_COLUMNS, state.rank) if state.rank == found + extra else 2

    def _exact_fit(self, problem: Problem, found: int, rng: Generator) -> AdaptiveState | None:
        """A few samples are weak evidence for anything, unless they fit a low rank exactly."""
        most = min(_affordable_rank(problem), found + 2, self.max_rank)
        for rank in range(max(found, 1), most + 1):
            state = AdaptiveState(problem, rng)
            for _ in islice(self._anneal(state, rank), MOST_TRIAL_SWEEPS):
                if state.is_exact:
                    state.noise = state.least_noise
                    return state
        return None


def _trim(state: AdaptiveState) -> Iterator[AdaptiveState]:
    """In an exact fit every column has evidence, so drop the weakest while it stays exact."""
    values = LowRank(*state.factors).svd().values
    if not state.is_exact or (values > WEAK * values.max(initial=0)).all():
        return
    while state.rank > 1:
        trial = state.without_weakest()
        for sweep in count(1):
            fall = trial.sweep(caution=1.0)
            if trial.is_exact:
                break
            if sweep >= 4 and fall < SETTLED:
                return
            yield state
        yield (state := trial)


def _affordable_rank(problem: Problem) -> int:
    """The largest with fewer degrees of freedom than there are samples, and at least 1."""
    ranks = range(2, min(problem.shape) + 1)
    return 1 + sum(problem.degrees_of_freedom(rank) < problem.operator.size for rank in ranks)


def _plain_mean(problem: Problem) -> LowRank | None:
    """The mean in every entry, if it is clearly not zero."""
    values, (m, n) = problem.measurements, problem.shape
    is_clear = abs(values.mean()) * math.sqrt(len(values)) > 3.5 * values.std()
    if "entries" not in problem.kinds or not is_clear:
        return None
    return LowRank(np.full((m, 1), values.mean()), np.ones((n, 1)))


def _step(state: AdaptiveState, *, searching: bool = False, may_rest: bool = False) -> Step:
    sigma = math.sqrt(state.noise)
    level = "no noise" if state.is_exact else f"noise of about {sigma:.3g}"
    note = f"It chose rank {state.rank} and found {level}."
    return Step(
        LowRank(*state.factors),
        state.error,
        {"sigma": sigma},
        note,
        searching=searching,
        may_rest=may_rest,
    )
