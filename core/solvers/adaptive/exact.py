"""The first thing that the default tries: a plain fit, which may well be exact."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from numpy.random import Generator

from ...problems.entries import Entries
from ...problems.mixing import is_well_mixed
from ...problems.problem import Problem
from ...problems.subsets import Split, entries_of
from .search import affordable_rank, anneal, find_rank, settle, trim
from .starts import MOST_SWEEPS, from_core, from_least_squares
from .state import EXACT, AdaptiveState

MOST_WITNESSES = 2000
FEWEST_WITNESSES = 3
PLENTY = 3  # samples for each degree of freedom, from which on a fit is seldom trapped


def witnesses(problem: Problem, rank: int | None, rng: Generator) -> Split:
    """Hold out so few samples that a matrix which all of them determine is still determined."""
    entries, none = problem.operator, np.zeros(0, np.intp)
    if not isinstance(entries, Entries) or not entries.has_holes:
        return Split.of(problem, none)
    spare = entries.size - problem.degrees_of_freedom(rank or 1)
    count = min(entries.size // 100, spare // 50, MOST_WITNESSES)
    if count < FEWEST_WITNESSES:
        return Split.of(problem, none)
    positions = rng.choice(entries.size, count, replace=False)
    rows, cols = entries_of(problem, positions)
    fewest = np.minimum(entries.degrees[0][rows], entries.degrees[1][cols])
    return Split.of(problem, positions[fewest > (rank or 1) + 3])


class ExactSearch:
    """`state` is the plain fit, or the exact one that another start has led to."""

    def __init__(self, split: Split, rank: int | None, largest: int, rng: Generator) -> None:
        self.split, self._largest, self._rng = split, largest, rng
        self.state = AdaptiveState(split.training, rng)
        # A rank that the samples cannot pay for is only a limit to the search.
        self.rank = rank if rank and rank <= affordable_rank(split.training) else None

    @property
    def succeeded(self) -> bool:
        return self._is_confirmed(self.state)

    def first_fit(self) -> Iterator[None]:
        if self.rank:
            return anneal(self.state, self.rank)
        return find_rank(self.state, self._largest)

    def other_starts(self) -> Iterator[None]:
        for state, sweeps in self._attempts():
            yield from chain(sweeps, trim(state))
            if self._is_confirmed(state):
                self.state = state
                return

    def _attempts(self) -> Iterator[tuple[AdaptiveState, Iterator[None]]]:
        problem, rng, found = self.split.training, self._rng, self.state.rank
        largest = min(self._largest, affordable_rank(problem))
        if not is_well_mixed(problem, rng):
            state = AdaptiveState(problem, rng)
            start = from_core(state, largest, rng)
            yield state, chain(start, islice(settle(state, caution=0.0), MOST_SWEEPS))
        # Scarce samples are weak evidence for a column, unless it makes the fit exact.
        ranks = [self.rank] if self.rank else range(max(found, 1), min(found + 2, largest) + 1)
        for rank in ranks:
            if problem.operator.size < PLENTY * problem.degrees_of_freedom(rank):
                state = AdaptiveState(problem, rng)
                if self.rank:
                    yield state, from_least_squares(state, rank, rng)
                else:
                    yield state, islice(anneal(state, rank), MOST_SWEEPS)

    def _is_confirmed(self, state: AdaptiveState) -> bool:
        """Whether it is exact, and predicts the witnesses whose lines have enough samples."""
        if not state.is_exact:
            return False
        split, degrees = self.split, state.degrees
        fair = np.minimum(degrees[0][split.rows], degrees[1][split.cols]) > state.rank
        misses = (state.estimate.predict(split.rows, split.cols) - split.values)[fair]
        typical = state.spread / np.sqrt(state.problem.operator.size)
        return bool((np.abs(misses) <= np.sqrt(EXACT) * typical).all())
