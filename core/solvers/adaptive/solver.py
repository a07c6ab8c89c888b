"""The default solver: alternating least squares that checks itself on held-out samples."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated, Any, TypeVar

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...estimates.held_out import HeldOut
from ...linalg.lowrank import LowRank
from ...options import Option
from ...problems.entries import Entries
from ...problems.problem import Problem
from ...problems.subsets import merge_repeats, pattern_of
from ..base import LARGEST_RANK, Solver, Step
from ..colours import Colour
from ..diagnostics import NOISE_LEVEL, STRUCTURE
from ..mixture.solver import Mixture
from .assumptions import plain_model_suffices
from .candidates import MIXTURES, candidates
from .contest import FEWEST, Contest
from .doubts import disagreement, doubts_about
from .exact import ExactSearch, witnesses
from .factor_model import FactorModel
from .real_tables import is_table, leaves_little, limits_rank
from .search import settle, trim
from .state import AdaptiveState

STEP_WORK = 100_000  # samples that the sweeps of one step may visit, while nothing new is shown
Item = TypeVar("Item")


@dataclass(frozen=True, kw_only=True)
class AdaptiveALS(Solver):
    """ALS that learns the noise and the rank, and checks its model on held-out samples.

    Model:    b = A(L R^T) + noise of variance s^2, and column l of a factor is N(0, g_l).
    Update:   ALS with the ridge s^2 / g_l, then new s^2 and g from the fit. As s^2 starts high
              and falls with the residual, this anneals: strong columns are found first, which is
              what recovers a matrix from barely more samples than it has degrees of freedom.
    Rank:     columns are added from the residual while they raise the evidence.
    Check:    an exact fit that predicts a few held-out samples ends the search. So does a residual
              that is plain Gaussian noise, if samples are plenty. Otherwise other models compete
              on held-out samples, and the winner is fitted to all of them.
    Cost:     as ALS for each sweep. A contest takes five to twenty fits.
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
    other_models: Annotated[
        bool,
        Option("Try other models", "For outliers, uneven noise and columns in unlike units."),
    ] = True

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        return Session(self, problem, rng).steps()


class Session:
    """One run of the default, from the plain fit to the model that it settles on."""

    def __init__(self, solver: AdaptiveALS, problem: Problem, rng: Generator) -> None:
        self._solver, self._given, self._rng = solver, problem, rng
        self._has_entries = isinstance(problem.operator, Entries)
        self._problem = merge_repeats(problem) if self._has_entries else problem
        self._largest = min(*problem.shape, solver.rank or solver.max_rank)
        self._split = witnesses(self._problem, solver.rank, rng)
        self._mixed: Step | None = None  # the mixtures' latest step

    def steps(self) -> Iterator[Step]:
        search = ExactSearch(self._split, self._solver.rank, self._largest, self._rng)
        for _ in search.first_fit():  # only a vanishing residual ends the run this early
            yield self._step(search.state, may_rest=True, searching=not search.rank)
        for _ in trim(search.state):
            yield self._step(search.state, searching=True)
        if not search.succeeded and self._is_table(search.state):
            for step in self._try_mixtures():
                yield step
                if step.finished:
                    return
        if not search.succeeded:
            shown = self._step(search.state, searching=True)
            for _ in self._now_and_then(search.other_starts()):
                yield replace(shown, note="It is trying other starts.")
        state = search.state
        if search.succeeded:
            return (yield from self._polish(state, self._witness(state), []))
        for _ in settle(state) if search.rank else ():  # annealing leaves columns that fit noise
            yield self._step(state, searching=True)
        if not self._has_entries or self._problem.operator.size < 2:
            return (yield from self._polish(state, None, []))
        is_plain = not self._solver.other_models or plain_model_suffices(state, self._rng)
        if is_plain and len(self._split.values) >= FEWEST:
            held_out = self._witness(state)
            return (yield from self._polish(state, held_out, doubts_about(held_out)))
        yield from self._compete(state, is_plain)

    def _is_table(self, state: AdaptiveState) -> bool:
        solver = self._solver
        is_free = (
            solver.other_models
            and not solver.rank
            and not limits_rank(self._problem, self._largest)
        )
        if not is_free or not is_table(self._problem, state.rank):
            return False
        return not plain_model_suffices(state, self._rng)

    def _try_mixtures(self) -> Iterator[Step]:
        for step in Mixture().steps(self._problem, self._rng):
            self._mixed, held_out = step, step.held_out
            if held_out and leaves_little(held_out):
                doubts = doubts_about(held_out)
                note = _note(MIXTURES, held_out, doubts)
                yield self._rescored(
                    step, note=note, held_out=held_out, doubts=doubts, finished=True
                )
            else:
                yield self._rescored(step, note=step.note, searching=True)

    def _compete(self, state: AdaptiveState, is_plain: bool) -> Iterator[Step]:
        problem, rng = self._problem, self._rng
        entrants = candidates(problem, self._solver.rank, self._largest, rng, self._mixed)
        contest = Contest(problem, entrants[:1] if is_plain else entrants, rng)
        shown = self._step(state, searching=True)
        for candidate in self._now_and_then(contest.run()):
            yield replace(shown, note=f"On held-out samples it is trying {candidate.description}.")
        winner = contest.winner
        held_out, solver, step = contest.report(winner), winner.candidate.solver, winner.fits[-1]
        if is_plain:
            return (yield from self._polish(state, held_out, doubts_about(held_out)))
        if not winner.candidate.checks_itself:
            if isinstance(solver, FactorModel) and isinstance(step.estimate, LowRank):
                solver = replace(solver, start=step.estimate)
            for step in solver.steps(problem, rng):
                yield self._rescored(step, searching=True)
                if step.finished:
                    break
        others = [fit.estimate for each in contest.entrants for fit in each.fits[-2:]]
        doubts = doubts_about(held_out) + disagreement(
            problem, step.estimate, others, held_out, rng
        )
        if isinstance(solver, FactorModel) and solver.has_even_noise:
            assert isinstance(step.estimate, LowRank)
            return (yield from self._polish(self._on_all(step.estimate), held_out, doubts))
        choice = winner.candidate.description
        if choice != MIXTURES:  # which have no one rank
            choice = f"rank {step.estimate.rank}: {choice}"
        note = _note(choice, held_out, doubts)
        yield self._rescored(step, note=note, held_out=held_out, doubts=doubts, finished=True)

    def _polish(
        self, state: AdaptiveState, held_out: HeldOut | None, doubts: list[str]
    ) -> Iterator[Step]:
        """Sweep on all the samples until the run's tolerance is met."""
        is_exact = state.is_exact
        # Witnesses that an exact fit predicts have nothing more to teach it.
        stays = is_exact and state.problem is self._split.training and held_out is not None
        stays = stays and held_out is not None and held_out.ratio < 1e-3
        if state.problem is not self._problem and not stays:
            state = self._on_all(state.estimate)
        while True:
            if is_exact:
                state.noise = max(state.error**2 / state.problem.operator.size, state.least_noise)
            fall = state.sweep(caution=0.0 if is_exact else 1.0)
            if held_out and stays:
                held_out = replace(held_out, predictions=self._predictions(state))
            level = "no noise" if state.is_exact else f"noise of about {math.sqrt(state.noise):.3g}"
            note = _note(f"rank {state.rank} and found {level}", held_out, doubts)
            # The tolerance is against the samples' size, which a shift makes far too lenient.
            is_early = is_exact and fall > 0.01 and state.error > 1e-6 * state.spread
            yield self._step(state, note=note, held_out=held_out, doubts=doubts, searching=is_early)

    def _on_all(self, estimate: LowRank) -> AdaptiveState:
        state = AdaptiveState(self._problem, self._rng)
        state.start_from(estimate)
        return state

    def _witness(self, state: AdaptiveState) -> HeldOut | None:
        return HeldOut.of(self._split, state.estimate) if len(self._split.values) else None

    def _predictions(self, state: AdaptiveState) -> Floats:
        return state.estimate.predict(self._split.rows, self._split.cols)

    def _step(self, state: AdaptiveState, **fields: Any) -> Step:
        residual = None
        if self._problem is self._given:
            residual = state.error
            if state.problem is not self._given:
                misses = self._predictions(state) - self._split.values
                residual = math.hypot(residual, np.linalg.norm(misses))
        return Step(state.estimate, residual, {"sigma": math.sqrt(state.noise)}, **fields)

    def _rescored(self, step: Step, **fields: Any) -> Step:
        """A candidate's step, with its residual on the samples as they were given."""
        pattern = pattern_of(self._given)
        misses = step.estimate.predict(pattern.rows, pattern.cols) - self._given.measurements
        return Step(step.estimate, float(np.linalg.norm(misses)), step.details, **fields)

    def _now_and_then(self, work: Iterator[Item]) -> Iterator[Item]:
        return islice(work, 0, None, min(20, 1 + STEP_WORK // self._problem.operator.size))


def _note(choice: str, held_out: HeldOut | None, doubts: Sequence[str]) -> str:
    unsure = f"It is unsure: {', and '.join(doubts)}." if doubts else ""
    return " ".join(part for part in (f"It chose {choice}.", str(held_out or ""), unsure) if part)
