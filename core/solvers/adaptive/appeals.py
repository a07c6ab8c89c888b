"""When the plain fit stands, although the contest would choose another."""

import math

import numpy as np

from ...problems.problem import Problem
from .candidates import PLAIN
from .contest import Contest
from .doubts import PREDICTED
from .exact import ExactSearch

LUCKY = 1.5  # samples for each degree of freedom, below which outliers may be fitted exactly


def exact_fit_stands(problem: Problem, search: ExactSearch, contest: Contest) -> bool:
    """It does, unless it owes its exactness to columns that hold outliers."""
    samples, held_out = problem.operator.size, contest.report(contest.winner)
    exact = problem.degrees_of_freedom(search.state.rank)
    is_beaten = all(each.candidate.description != PLAIN for each in contest.entrants)
    if is_beaten and not search.rank and samples < LUCKY * exact:
        return False
    # The winner and a list of its outliers (a row, a column and a value each) may be shorter.
    outliers = np.mean(np.abs(held_out.scaled_errors[0]) > math.sqrt(PREDICTED)) * samples
    winner = problem.degrees_of_freedom(contest.best_fit(contest.winner).estimate.rank)
    return held_out.median_ratio >= PREDICTED or bool(winner + 3 * outliers >= exact)


def needs_every_sample(problem: Problem, search: ExactSearch, contest: Contest) -> bool:
    """Whether the plain fit, at the given rank, leaves far less than the winner's errors.

    Near the threshold, a tenth fewer samples ruin every model, and the contest says nothing.
    """
    state, held_out = search.state, contest.report(contest.winner)
    spare = state.problem.operator.size - problem.degrees_of_freedom(state.rank)
    if not search.rank or not 0 < spare < state.problem.operator.size / 2:
        return False
    typical = np.median(np.abs(held_out.predictions - held_out.values))
    return bool(state.error / math.sqrt(spare) < typical / 2)
