"""One run of the default: a plain fit, a search for an exact one, and then a contest of models."""

from collections.abc import Iterator
from dataclasses import replace

from numpy.random import Generator

from ...linalg.lowrank import LowRank
from ...problems.entries import Entries
from ...problems.problem import Problem
from ...problems.subsets import folds, merge_repeats
from ..base import Step
from ..mixture.solver import Mixture
from .appeals import exact_fit_stands, needs_every_sample
from .candidates import MIXTURES, PLAIN, Candidate, candidates
from .contest import FEWEST, Contest
from .doubts import CLUSTERED, NOISY, NOT_UNIQUE, doubts_about, doubts_about_blanks
from .exact import ExactSearch, spikiness, witnesses
from .factor_model import FactorModel
from .findings import Findings
from .polish import Polisher
from .real_tables import is_low, is_table, leaves_little, limits_rank, may_be_table, needs_scales
from .reporter import Reporter, concluded
from .search import affordable_rank, settle
from .state import AdaptiveState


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
        if rank and rank > affordable_rank(self._problem):  # it is then only a limit to the search
            rank = None
        split = witnesses(self._problem, rank, rng, given.bundle)
        self._search = ExactSearch(split, rank, self._largest, rng)
        self._report = Reporter(given, split)
        self._polish = Polisher(self._problem, split, self._report)

    def steps(self) -> Iterator[Step]:
        search, report = self._search, self._report
        for _ in search.first_fit():
            step, state = report.of_state(search.state), search.state
            if search.rank and not state.is_exact:  # a loose tolerance may end the run here
                step = replace(step, searching=False, change=state.error / state.spread)
            yield step
        if self._may_mix:
            yield from self._as_a_table()
        notes = ("It is trying other starts." for _ in search.other_starts())
        yield from report.meanwhile(report.of_state(search.state), notes)
        state = search.state
        if search.is_firm:
            yield from self._polish.exact(state, [])
        elif state.is_large and search.fits_every_column(state) and not _has_outlier(state):
            yield from self._polish.exact(state, [NOT_UNIQUE])
        elif not self._has_entries or self._problem.operator.size < 2:
            yield from self._polish.on_all(state, None, [])
        else:
            if search.rank and not search.is_confirmed:  # annealing keeps columns that fit noise
                yield from (report.of_state(state) for _ in settle(state))
            yield from self._choose(state)

    def _as_a_table(self) -> Iterator[Step]:
        """Mixtures go first if the data look like a real table, and may end the run."""
        problem, search = self._problem, self._search
        is_simple = search.is_confirmed and is_low(problem, search.state.rank)
        alone = not is_simple and needs_scales(problem)
        if not alone and (
            search.is_confirmed
            or not is_table(problem, search.state.rank)
            or Findings.of(search.state, self._rng).are_plain
        ):
            return
        for mixed in Mixture().steps(problem, self._rng):
            self._mixed, step, held_out = mixed, self._report.of_candidate(mixed), mixed.held_out
            if mixed.finished and (alone or (held_out and leaves_little(problem, held_out))):
                step = concluded(step, MIXTURES, held_out, doubts_about(held_out))
                step = replace(step, finished=True)
            yield step

    def _choose(self, state: AdaptiveState) -> Iterator[Step]:
        problem, search, polish = self._problem, self._search, self._polish
        findings, witnessed = Findings.of(state, self._rng), polish.witnessed(state)
        if state.is_exact:  # but for something that it misses, or with a column too many
            findings = replace(findings, is_weak=True)
        is_checked = len(search.split.values) >= FEWEST or state.is_large
        if not self._other_models or (findings.are_plain and is_checked):
            doubts = doubts_about(witnessed) if witnessed else []
            return (yield from polish.on_all(state, witnessed, doubts))
        contest = Contest(problem, self._candidates(findings), search.limit, self._rng)
        notes = (
            f"On held-out samples it is trying {each.description}."
            for each in contest.run(folds(problem, self._rng, self._bundle))
        )
        yield from self._report.meanwhile(self._report.of_state(state), notes)
        if findings.are_plain:
            held_out = contest.report(contest.winner)
            yield from polish.on_all(state, held_out, doubts_about(held_out))
        elif search.is_confirmed and exact_fit_stands(problem, search, contest):
            yield from polish.exact(state, [NOT_UNIQUE] if problem.operator.has_holes else [])
        elif not search.is_confirmed and needs_every_sample(problem, search, contest):
            yield from polish.on_all(state, witnessed, doubts_about(witnessed))
        else:
            yield from self._refit(contest, findings)

    def _candidates(self, findings: Findings) -> list[Candidate]:
        entrants = list(candidates(self._search.rank, self._largest, findings, self._search.limit))
        if self._may_mix and not findings.are_plain and may_be_table(self._problem):
            entrants.append(Candidate(MIXTURES, Mixture(), checks_itself=True, fit=self._mixed))
        return entrants

    def _refit(self, contest: Contest, findings: Findings) -> Iterator[Step]:
        """The contest's winner, on all the samples."""
        problem, winner = self._problem, contest.winner
        candidate, fit, held_out = (
            winner.candidate,
            contest.best_fit(winner),
            contest.report(winner),
        )
        choice, solver = candidate.description, candidate.solver
        if isinstance(solver, FactorModel):
            # The first fit had more samples, but is in the very trap that another start avoids.
            if choice == PLAIN and not (solver.start or self._search.limit):
                fit = min(fit, self._report.of_state(self._search.state), key=contest.misfit)
            assert isinstance(fit.estimate, LowRank)
            candidate = replace(candidate, solver=replace(solver, warm=fit.estimate))
        if not candidate.checks_itself:
            for fit in candidate.steps(problem, self._rng):
                yield self._report.of_candidate(fit)
        estimate = fit.estimate
        others = [other.estimate for each in contest.entrants for other in each.fits]
        doubts = doubts_about(held_out) + doubts_about_blanks(problem, estimate, others, self._rng)
        if isinstance(estimate, LowRank):
            if findings.is_clustered and held_out.median_ratio > NOISY:
                doubts.append(CLUSTERED)
            state = AdaptiveState.of(problem, estimate, self._rng)
            if choice == PLAIN and state.is_exact:
                return (yield from self._polish.on_all(state, held_out, doubts))
            choice = f"rank {estimate.rank}: {choice}"
        step = concluded(self._report.of_candidate(fit), choice, held_out, doubts)
        yield replace(step, finished=True)


def _has_outlier(state: AdaptiveState) -> bool:
    """Whether one entry has most of a direction to itself."""
    return spikiness(state.estimate.svd()) >= 0.5
