"""Finding the columns of one model. Each function works on a state, and yields after each sweep."""

import math
from collections.abc import Iterator

from ...problems.problem import Problem
from .state import AdaptiveState

FIRST_COLUMNS = 6
MOST_SWEEPS = 300  # for any one stage
WEAK = 0.1  # a singular value, against the largest
SETTLED = 0.01  # the fall in the noise variance, in one sweep, below which columns are judged


def affordable_rank(problem: Problem) -> int:
    """The largest with no more degrees of freedom than there are samples, and at least 1."""
    sides, samples = sum(problem.shape), problem.operator.size
    root = (sides - math.sqrt(max(sides**2 - 4 * samples, 0))) / 2
    return max(1, min(int(root), *problem.shape))


def find_rank(state: AdaptiveState, largest: int) -> Iterator[None]:
    """Add columns from the residual for as long as some of them raise the evidence."""
    # More columns than the samples can pay for would all pass for noise, the real ones too.
    largest = min(largest, affordable_rank(state.problem))
    found, extra = -1, 2 if state.rank else FIRST_COLUMNS
    while found < state.rank < largest and not state.is_exact:
        found = state.rank
        state.add_columns(min(extra, largest - found))
        yield from settle(state)
        state.keep(state.evidence() > 0)
        extra = max(FIRST_COLUMNS, state.rank) if state.rank == found + extra else 2


def settle(state: AdaptiveState, fall: float = SETTLED, caution: float = 1.0) -> Iterator[None]:
    """Sweep until the fit is exact, or the noise changes by less than `fall`."""
    for sweep in range(1, MOST_SWEEPS):
        change = abs(state.sweep(caution))
        yield
        if state.is_exact or (sweep >= 4 and change < fall):
            return


def anneal(state: AdaptiveState, rank: int) -> Iterator[None]:
    """Seek an exact fit of this rank, as the noise level falls with the residual."""
    spare = state.problem.operator.size / state.problem.degrees_of_freedom(rank) - 1
    # The scarcer the samples, the more slowly the noise may fall and yet reach zero.
    patience = min(0.05, 0.005 * spare**2 + 1e-5)
    found = -1
    # A much stronger column hides the others, which die. They get another chance once it fits.
    while found < state.rank < rank and not state.is_exact:
        found = state.rank
        state.add_columns(rank - found)
        fall = 1.0
        while fall > patience and not state.is_exact:
            fall = state.sweep(caution=0.0)
            yield


def trim(state: AdaptiveState) -> Iterator[None]:
    """In an exact fit every column has evidence, so drop the weakest while it stays exact."""
    values = state.estimate.svd().values
    if not state.is_exact or (values > WEAK * values.max(initial=0)).all():
        return
    while state.rank > 1:
        trial = state.without_weakest()
        yield from settle(trial)
        if not trial.is_exact:
            return
        vars(state).update(vars(trial))
