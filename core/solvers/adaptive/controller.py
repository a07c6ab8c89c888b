"""One run of the default: a plain fit, a search for an exact one, and then a contest of models."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...estimates.held_out import HeldOut
from ...linalg.lowrank import LowRank
from ...problems.entries import Entries
from ...problems.problem import Problem
from ...problems.subsets import folds, merge_repeats
from ..base import Step
from ..mixture.solver import Mixture
from .candidates import MIXTURES, PLAIN, Candidate, candidates
from .contest import FEWEST, Contest
from .doubts import CLUSTERED, NOT_UNIQUE, disagreement, doubts_about
from .exact import ExactSearch, spikiness, witnesses
from .factor_model import FactorModel
from .findings import Findings
from .real_tables import holds_amounts, is_low, is_table, leaves_little, limits_rank, may_be_table
from .reporter import Reporter, concluded
from .search import settle
from .state import AdaptiveState

LUCKY = 1.5  # samples for each degree of freedom, below which outliers may be fitted exactly
PREDICTED = 1e-3  # an error, against that of column means, that counts as none


class Controller:
    """Each stage is a generator of steps. The run ends within the last stage that it reaches."""

    def __init__(
        self, given: Problem, rank: int | None, max_rank: int, other_models: bool, rng: Generator
    ) -> None:
        self._has_entries = isinstance(given.operator, Entries)
        self._problem = merge_repeats(given) if self._has_entries else given
        self._other_models, self._rng = other_models, rng
        self._largest = min(*given.shape, rank or max_rank)
        self._may_mix = other_models and not rank and not limits_rank(given, self._largest)
        self._mixed: Step | None = None  # the mixtures' latest step
        self._bundle = given.bundle
        self._split = witnesses(self._problem, rank, rng, given.bundle)
        self._search = ExactSearch(self._split, rank, self._largest, rng)
        self._report = Reporter(given, self._split)

    def steps(self) -> Iterator[Step]:
        search, report = self._search, self._report
        for _ in search.first_fit():
            step, state = report.of_state(search.state), search.state
            if search.rank and not state.is_exact:  # a loose tolerance may end the run here
                step = replace(step, searching=False, change=state.error / state.spread)
            yield step
        is_simple = search.is_confirmed and is_low(self._problem, search.state.rank)
        if self._may_mix and not is_simple and holds_amounts(self._problem):
            yield from self._try_mixtures(alone=True)
        elif not search.is_confirmed and self._is_table():
            yield from self._try_mixtures(alone=False)
        notes = ("It is trying other starts." for _ in search.other_starts())
        yield from report.meanwhile(report.of_state(search.state), notes)
        state = search.state
        if search.is_firm:
            yield from self._polish_exact([])
        elif (
            state.is_large
            and search.fits_every_column(state)
            and spikiness(state.estimate.svd()) < 0.5
        ):
            yield from self._polish_exact([NOT_UNIQUE])
        elif not self._has_entries or self._problem.operator.size < 2:
            yield from self._polish(state, None, [])
        else:
            if search.rank and not search.is_confirmed:  # annealing keeps columns that fit noise
                yield from (report.of_state(state) for _ in settle(state))
            yield from self._choose(state)

    def _is_table(self) -> bool:
        state = self._search.state
        if not self._may_mix or not is_table(self._problem, state.rank):
            return False
        return not Findings.of(state, self._rng).are_plain

    def _try_mixtures(self, alone: bool) -> Iterator[Step]:
        for mixed in Mixture().steps(self._problem, self._rng):
            self._mixed, step, held_out = mixed, self._report.of_candidate(mixed), mixed.held_out
            if held_out and (alone or leaves_little(self._problem, held_out)):
                step = concluded(step, MIXTURES, held_out, doubts_about(held_out))
                step = replace(step, finished=True)
            yield step

    def _choose(self, state: AdaptiveState) -> Iterator[Step]:
        problem, rng, is_exact = self._problem, self._rng, self._search.is_confirmed
        findings = Findings.of(state, rng)
        if state.is_exact:  # but for something that it misses, or with a column too many
            findings = replace(findings, is_weak=True)
        is_checked = len(self._split.values) >= FEWEST or state.is_large
        if not self._other_models or (findings.are_plain and is_checked):
            held_out = self._witnessed(state)
            doubts = doubts_about(held_out) if held_out else []
            return (yield from self._polish(state, held_out, doubts))
        limit = self._search.limit
        entrants = list(candidates(problem, self._search.rank, self._largest, findings, limit))
        if self._may_mix and not findings.are_plain and may_be_table(problem):
            entrants.append(Candidate(MIXTURES, Mixture(), checks_itself=True, fit=self._mixed))
        contest, shown = Contest(problem, entrants, limit, rng), self._report.of_state(state)
        notes = (
            f"On held-out samples it is trying {each.description}."
            for each in contest.run(folds(problem, rng, self._bundle))
        )
        yield from self._report.meanwhile(shown, notes)
        winner = contest.winner
        held_out, fit = contest.report(winner), contest.best_fit(winner)
        if findings.are_plain:
            yield from self._polish(state, held_out, doubts_about(held_out))
        elif is_exact and not self._is_shorter(fit, held_out) and not self._was_luck(contest):
            yield from self._polish_exact([NOT_UNIQUE] if problem.operator.has_holes else [])
        elif not is_exact and self._needs_every_sample(held_out):
            witnessed = self._witnessed(state)
            yield from self._polish(state, witnessed, doubts_about(witnessed))
        else:
            if winner.candidate.description == PLAIN and not winner.candidate.solver.start:
                fit = min(fit, shown, key=contest.misfit)
            yield from self._refit(winner.candidate, fit, contest, held_out, findings)

    def _needs_every_sample(self, held_out: HeldOut) -> bool:
        """Whether the plain fit, at the given rank, leaves far less than the winner's errors.

        Near the threshold, a tenth fewer samples ruin every model, and the contest says nothing.
        """
        state, rank = self._search.state, self._search.rank
        spare = state.problem.operator.size - self._problem.degrees_of_freedom(state.rank)
        if not rank or not 0 < spare < state.problem.operator.size / 2:
            return False
        return bool(
            state.error / math.sqrt(spare)
            < np.median(abs(held_out.predictions - held_out.values)) / 2
        )

    def _was_luck(self, contest: Contest) -> bool:
        """Whether the exact fit only used up the samples, and fits like it were clearly beaten."""
        needed = LUCKY * self._problem.degrees_of_freedom(self._search.state.rank)
        is_beaten = all(each.candidate.description != PLAIN for each in contest.entrants)
        return is_beaten and not self._search.rank and self._problem.operator.size < needed

    def _is_shorter(self, fit: Step, held_out: HeldOut) -> bool:
        """Whether this fit and a list of its outliers take fewer numbers than the exact fit."""
        missed = np.mean(np.abs(held_out.scaled_errors[0]) > math.sqrt(PREDICTED))
        own, exact = map(
            self._problem.degrees_of_freedom, (fit.estimate.rank, self._search.state.rank)
        )
        listed = 3 * missed * self._problem.operator.size  # a row, a column and a value for each
        return held_out.median_ratio < PREDICTED and bool(own + listed < exact)

    def _refit(
        self,
        candidate: Candidate,
        fit: Step,
        contest: Contest,
        held_out: HeldOut,
        findings: Findings,
    ) -> Iterator[Step]:
        """The contest's winner, on all the samples."""
        problem, solver = self._problem, candidate.solver
        if isinstance(solver, FactorModel) and isinstance(fit.estimate, LowRank):
            candidate = replace(candidate, solver=replace(solver, warm=fit.estimate))
        if not candidate.checks_itself:
            for fit in candidate.steps(problem, self._rng):
                yield self._report.of_candidate(fit)
        estimate, choice = fit.estimate, candidate.description
        others = [other.estimate for each in contest.entrants for other in each.fits[-2:]]
        doubts = doubts_about(held_out) + disagreement(
            problem, estimate, others, held_out, self._rng
        )
        if isinstance(estimate, LowRank):
            if choice == PLAIN and (state := self._on_all(estimate)).is_exact:
                return (yield from self._polish(state, held_out, doubts))
            choice = f"rank {estimate.rank}: {choice}"
            if findings.is_clustered and held_out.median_ratio > PREDICTED:
                doubts.append(CLUSTERED)
        yield replace(
            concluded(self._report.of_candidate(fit), choice, held_out, doubts), finished=True
        )

    def _polish_exact(self, doubts: list[str]) -> Iterator[Step]:
        state = self._search.state
        held_out = self._witnessed(state)
        if not held_out or held_out.ratio > PREDICTED:
            return (yield from self._polish(state, held_out, doubts))
        # Witnesses that it predicts have nothing to teach it, and stay held out to the end.
        while True:
            yield self._sweep(state, self._witnessed, doubts)

    def _polish(
        self, state: AdaptiveState, held_out: HeldOut | None, doubts: list[str]
    ) -> Iterator[Step]:
        """Sweep on all the samples, until the run's tolerance is met."""
        if state.problem is not self._problem:
            state = self._on_all(state.estimate)
        while True:
            yield self._sweep(state, lambda _: held_out, doubts)

    def _sweep(
        self,
        state: AdaptiveState,
        check: Callable[[AdaptiveState], HeldOut | None],
        doubts: list[str],
    ) -> Step:
        # Caution slows the last digits, but keeps in check whatever the samples leave free.
        if is_exact := state.is_exact and not doubts:
            state.noise = max(state.error**2 / state.problem.operator.size, state.least_noise)
        before = state.error
        state.sweep(caution=0.0 if is_exact else 1.0)
        level = "no noise" if state.is_exact else f"noise of about {math.sqrt(state.noise):.3g}"
        choice = f"rank {state.rank} and found {level}"
        step = concluded(self._report.of_state(state), choice, check(state), doubts)
        # Against the samples' size, as is usual, a shift would make the tolerance far too lenient.
        is_falling = state.is_exact and state.error < 0.999 * before
        return replace(step, change=state.error / state.spread) if is_falling else step

    def _on_all(self, estimate: LowRank) -> AdaptiveState:
        state = AdaptiveState(self._problem, self._rng)
        state.start_from(estimate)
        return state

    def _witnessed(self, state: AdaptiveState) -> HeldOut | None:
        return HeldOut.of(self._split, state.estimate) if len(self._split.values) else None
