"""The models in the default's contest. A new one is a solver whose steps end, and a line here."""

from dataclasses import dataclass

from numpy.random import Generator

from ...problems.mixing import is_well_mixed
from ...problems.problem import Problem
from ..base import Solver, Step
from ..mixture.solver import Mixture
from .factor_model import FactorModel, Means
from .real_tables import limits_rank, may_be_table

PLAIN = "low rank with even noise"
MIXTURES = "a blend of mixtures of low-rank parts"


@dataclass(frozen=True, eq=False)
class Candidate:
    description: str  # completes "It chose ..."
    solver: Solver  # it stays out of any problem that it declines
    # Such a solver is run once, on all the samples. Its estimate of each of them must be the
    # prediction of a fit that did not see it.
    checks_itself: bool = False
    fit: Step | None = None  # its last step, if it has been run already


def candidates(
    problem: Problem, rank: int | None, largest: int, rng: Generator, mixed: Step | None = None
) -> list[Candidate]:
    """The simplest come first, and win a tie. `rank` is the user's, and `largest` the limit.

    `mixed` is the mixtures' fit, if they have been tried first.
    """
    entrants = [
        Candidate(PLAIN, FactorModel(rank=largest)),
        Candidate("the means of the columns", Means()),
        Candidate(
            "low rank with uneven noise and outliers", FactorModel(rank=largest, heavy_tails=True)
        ),
        Candidate(
            "low rank with a centre, scale and noise level for each column",
            FactorModel(rank=largest, standardised=True),
        ),
    ]
    if not is_well_mixed(problem, rng):
        grown = FactorModel(rank=largest, from_core=True)
        entrants.append(Candidate("low rank, grown from the densest block", grown))
    if rank is None and not limits_rank(problem, largest) and may_be_table(problem):
        entrants.append(Candidate(MIXTURES, Mixture(), checks_itself=True, fit=mixed))
    return [each for each in entrants if not each.solver.declines(problem)]
