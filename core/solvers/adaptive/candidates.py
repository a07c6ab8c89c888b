"""The models in the default's contest. A new one is a solver whose steps end, and a line here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from numpy.random import Generator

from ...problems.columns import Columns
from ...problems.problem import Problem
from ..base import Solver, Step
from ..robust import Robust
from .censored import Limit
from .factor_model import FactorModel, Means
from .findings import Findings
from .starts import from_core, from_hubs, from_least_squares

PLAIN = "low rank with one noise level"
UNEVEN = "low rank with uneven noise and outliers"
MIXTURES = "a blend of mixtures of low-rank parts"
UNLIKE = 15  # the widest column's spread over the narrowest's, if they differ in units
MOST_STEPS = 500


@dataclass(frozen=True, eq=False)
class Candidate:
    description: str  # completes "It chose ..."
    solver: Solver
    # Such a solver is run once, on all the samples. Its estimate of each of them must be the
    # prediction of a fit that did not see it.
    checks_itself: bool = False
    fit: Step | None = None  # its last step, if it has been run already

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        for step in islice(self.solver.steps(problem, rng), MOST_STEPS):
            yield step
            if step.finished:
                return


def candidates(
    problem: Problem, rank: int | None, largest: int, findings: Findings, limit: Limit | None
) -> Iterator[Candidate]:
    """The simplest come first, and win a tie. `rank` is the user's, and `largest` the limit."""
    is_large = findings.is_large
    warm = findings.fit if is_large else None
    means = Candidate("the means of the columns", Means())
    if means_first := findings.adds_little and findings.fit.rank > 0:
        yield means
    yield Candidate(PLAIN, FactorModel(rank=largest, warm=warm))
    if findings.are_plain:
        return
    if limit:
        yield Candidate(PLAIN, FactorModel(rank=largest, start=limit.start))
    if findings.is_clustered:
        yield Candidate(PLAIN, FactorModel(rank=largest, start=from_core))
    if findings.is_clustered and not is_large:
        wide = min(largest, 2 * findings.fit.rank + 4)
        yield Candidate(PLAIN, FactorModel(rank=wide, start=from_least_squares))
        found = min(largest, max(findings.fit.rank, 1))
        yield Candidate(PLAIN, FactorModel(rank=rank or found, start=from_hubs))
    if not means_first:
        yield means
    # A fit that has learned outliers is no place to start from.
    uneven = FactorModel(
        rank=largest, heavy_tails=True, warm=None if findings.has_heavy_tails else warm
    )
    yield Candidate(UNEVEN, uneven)
    if not is_large:
        yield Candidate(UNEVEN, replace(uneven, hasty=True))
    if limit:
        yield Candidate(UNEVEN, replace(uneven, hasty=True, warm=None, start=limit.start))
    spreads = Columns.of(problem).spreads
    if not is_large or findings.is_weak or spreads.max() > UNLIKE * spreads.min():
        standardised = FactorModel(rank=largest, standardised=True)
        yield Candidate(
            "low rank with a centre, scale and noise level for each column", standardised
        )
    if findings.has_heavy_tails and not is_large:
        yield Candidate("low rank plus a few wild entries, by robust PCA", Robust(rank=largest))
