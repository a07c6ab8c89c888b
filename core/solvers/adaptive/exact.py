"""The first thing that the default tries: a plain fit, which may well be exact."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...linalg.lowrank import ThinSVD
from ...linalg.ridge import fit_rows
from ...linalg.sparse import Pattern, Sparse
from ...problems.entries import AllEntries, Entries
from ...problems.mixing import is_well_mixed
from ...problems.problem import Problem
from ...problems.subsets import Split, entries_of, pattern_of, random_positions
from .censored import Limit
from .search import MOST_SWEEPS, affordable_rank, anneal, find_rank, settle, trim
from .starts import Start, from_core, from_hubs, from_least_squares, from_svd
from .state import BREAKDOWNS, EXACT, PLENTY, AdaptiveState

MOST_WITNESSES = 1000
FEWEST_WITNESSES = 3
SPARE = 1.05  # samples for each degree of freedom, for an exact fit to be no accident
PATIENCE = 10  # sweeps
MISSED = 0.03  # a column's residual, against its spread
PROBED_LINES = 150
SINGULAR = 1e-6  # an eigenvalue of a line's normal equations, against the usual one


def witnesses(problem: Problem, rank: int | None, rng: Generator, bundle: int) -> Split:
    """Hold out so few samples that a matrix which all of them determine is still determined."""
    entries, none = problem.operator, np.zeros(0, np.intp)
    if not isinstance(entries, Entries) or not entries.has_holes:
        return Split.of(problem, none)
    spare = entries.size - problem.degrees_of_freedom(rank or 1)
    count = min(entries.size // 100, spare // 50, MOST_WITNESSES)
    if count < FEWEST_WITNESSES:
        return Split.of(problem, none)
    positions = random_positions(problem, count // bundle, rng, bundle)
    rows, cols = entries_of(problem, positions)
    fewest = np.minimum(entries.degrees[0][rows], entries.degrees[1][cols])
    return Split.of(problem, positions[fewest > (rank or 1) + 3])


class ExactSearch:
    """`state` is the plain fit, or the exact one of lowest rank that another start has led to."""

    def __init__(self, split: Split, rank: int | None, largest: int, rng: Generator) -> None:
        self.split, self._largest, self._rng = split, largest, rng
        self.state = AdaptiveState(split.training, rng)
        self.rank = rank  # the user's
        self.is_confirmed = False  # exact, also on the witnesses
        self.is_firm = False  # and the samples leave its factors no freedom

    def first_fit(self) -> Iterator[None]:
        state = self.state
        if self.rank:
            yield from anneal(state, self.rank)
        else:
            yield from self._while_predicting(find_rank(state, self._largest))
        yield from trim(state)
        self._consider(state)

    def other_starts(self) -> Iterator[None]:
        if self.limit:  # then even a firm fit may have whole blocks upside down
            yield from self._try(self._from_limit, self._largest, wins_ties=True)
        if self.is_firm and not self._may_hide_a_column():
            return
        first = self.state
        for start, rank in self._plan():
            yield from self._try(start, rank)
            if self.is_firm and self.state is not first:
                return

    def _may_hide_a_column(self) -> bool:
        """Between bands or blocks a spare column is held only loosely, yet may pass for firm."""
        problem, state = self.split.training, self.state
        is_scarce = problem.operator.size < PLENTY * problem.degrees_of_freedom(state.rank)
        return is_scarce and not self.rank and not is_well_mixed(problem, self._rng)

    @cached_property
    def limit(self) -> Limit | None:
        return Limit.of(self.split.training, self._rng)

    def _from_limit(self, state: AdaptiveState, rank: int) -> Iterator[None]:
        assert self.limit
        yield from self.limit.start(state, rank)
        yield from settle(state, caution=0.0)
        yield from find_rank(state, rank)

    def _try(self, start: Start, rank: int, wins_ties: bool = False) -> Iterator[None]:
        state = AdaptiveState(self.split.training, self._rng)
        with suppress(*BREAKDOWNS):
            yield from islice(start(state, rank), MOST_SWEEPS)
            yield from trim(state)
            self._consider(state, wins_ties)

    def _while_predicting(self, sweeps: Iterator[None]) -> Iterator[None]:
        """Stop a fit that keeps getting worse on the witnesses: it is learning outliers."""
        state, split = self.state, self.split
        best, least, worse = state.estimate, np.inf, 0
        scale = np.sqrt(state.problem.operator.size / max(len(split.values), 1))
        for _ in sweeps:
            yield
            if len(split.values) < MOST_WITNESSES / 2:
                continue
            error = np.linalg.norm(state.estimate.predict(split.rows, split.cols) - split.values)
            if error < least:
                best, least = state.estimate, float(error)
            worse = worse + 1 if error > 1.02 * least and state.rank > best.rank else 0
            # One that is nearly exact is only unsure of a few rare features.
            if worse >= PATIENCE and state.error > 0.1 * least * scale:
                return state.start_from(best)

    def _plan(self) -> Iterator[tuple[Start, int]]:
        problem, found = self.split.training, self.state.rank
        largest = min(self._largest, affordable_rank(problem))
        if isinstance(problem.operator, AllEntries):
            yield from_svd, largest
            return
        ranks: Sequence[int] = range(max(found, 1), min(found + 2, largest) + 1)
        if self.state.is_exact:  # with too many columns, it may be
            ranks = range(max(found - 2, 1), found)
        elif self.rank:
            ranks = [self.rank]
        needed = PLENTY * problem.degrees_of_freedom(max(ranks, default=0))
        is_hard = (
            problem.operator.size < needed or self.state.is_exact
        ) and not self.state.is_large
        if isinstance(problem.operator, Entries) and (
            is_hard or not is_well_mixed(problem, self._rng)
        ):
            yield from_core, largest
            yield from ((from_hubs, rank) for rank in ranks if not self.state.is_large)
        if is_hard and self.rank in ranks:
            yield from ((from_least_squares, largest), (find_rank, largest))
        elif is_hard:  # scarce samples are weak evidence for a column, unless it fits them exactly
            yield from ((anneal, rank) for rank in ranks)

    def _consider(self, state: AdaptiveState, wins_ties: bool = False) -> None:
        is_simpler = not self.is_confirmed or state.rank < self.state.rank + wins_ties
        if is_simpler and self.fits_every_column(state) and self._predicts_witnesses(state):
            self.state, self.is_confirmed, self.is_firm = state, True, _is_firm(state, self._rng)

    def fits_every_column(self, state: AdaptiveState) -> bool:
        """A column in small units can be missed altogether, and hardly show in the residual."""
        problem = state.problem
        if not state.is_exact or not isinstance(problem.operator, Entries):
            return state.is_exact
        allowed = (MISSED * self.split.columns.spreads) ** 2 * np.maximum(state.degrees[1], 1)
        if state.error**2 <= allowed.min():
            return True
        squares = problem.residual(state.estimate) ** 2
        return bool((np.bincount(pattern_of(problem).cols, squares, len(allowed)) <= allowed).all())

    def _predicts_witnesses(self, state: AdaptiveState) -> bool:
        """Those, that is, whose row and column have enough samples left."""
        split, degrees, problem = self.split, state.degrees, state.problem
        fair = np.minimum(degrees[0][split.rows], degrees[1][split.cols]) > state.rank
        misses = (state.estimate.predict(split.rows, split.cols) - split.values)[fair]
        typical = state.spread / np.sqrt(problem.operator.size)
        is_obvious = state.rank == 1 and problem.operator.gain > 0.5  # as a times table is
        if len(misses) < FEWEST_WITNESSES and state.rank not in (0, self.rank) and not is_obvious:
            # Unwitnessed, a rank that was picked to fit must leave samples to spare.
            return problem.operator.size >= SPARE * problem.degrees_of_freedom(state.rank)
        return bool((np.abs(misses) <= np.sqrt(EXACT) * typical).all())


def spikiness(svd: ThinSVD) -> float:
    """The largest leverage that a row and a column both reach: 1 if an outlier has a direction."""
    return min(float((basis**2).sum(axis=1).max()) for basis in (svd.u, svd.v))


def _is_firm(state: AdaptiveState, rng: Generator) -> bool:
    """Whether each line with ample samples is pinned down by them.

    A spare column that lives in the holes, or on one outlier, is exact too. It shows as lines
    whose normal equations are singular, or as a row and a column with a direction of their own.
    """
    problem, svd = state.problem, state.estimate.svd()
    if not state.rank or not isinstance(problem.operator, Entries):
        return True
    if spikiness(svd) > 1 - SINGULAR:
        return False
    if not problem.operator.has_holes:
        return True
    sides = (problem, svd.v), (problem.transposed, svd.u)
    return not any(_has_singular_row(view, basis, rng) for view, basis in sides)


def _has_singular_row(problem: Problem, basis: Floats, rng: Generator) -> bool:
    """Solve some rows' equations for a random right side, which a singular one blows up."""
    pattern, rank = pattern_of(problem), basis.shape[1]
    counts = np.diff(pattern.offsets)
    rows = np.flatnonzero(counts >= 2 * rank)
    rows = rows[:: 1 + len(rows) // PROBED_LINES]
    offsets = np.append(0, counts[rows].cumsum())
    places = np.arange(offsets[-1]) + np.repeat(pattern.offsets[rows] - offsets[:-1], counts[rows])
    data = Sparse(
        Pattern(pattern.cols[places], offsets, pattern.col_offsets), np.zeros(len(places))
    )
    pull = rng.choice([-1.0, 1.0], (len(rows), rank))
    solved = fit_rows(data, basis, np.full(rank, SINGULAR**2), pull=pull).factor
    return bool((np.abs(solved).max(axis=1) * counts[rows] / len(basis) > 1 / SINGULAR).any())
