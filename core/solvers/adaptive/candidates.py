"""The models in the default's contest. A new one is a solver whose steps end, and a line here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from numpy.random import Generator

from ...problems.problem import Problem
from ..base import Solver, Step
from ..robust import Robust
from .censored import Limit
from .factor_model import Bold, FactorModel, Means
from .findings import Findings
from .starts import from_core

PLAIN = "low rank with one noise level"
UNEVEN = "low rank with uneven noise and outliers"
STANDARDISED = "low rank with a centre, scale and noise level for each column"
MIXTURES = "a blend of mixtures of low-rank parts"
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
    rank: int | None, largest: int, findings: Findings, limit: Limit | None
) -> Iterator[Candidate]:
    """The simplest come first, and win a tie. `rank` is the user's, and `largest` the limit."""
    is_large = findings.is_large
    plain = FactorModel(rank=largest, warm=findings.fit if is_large else None)
    if findings.are_plain:
        yield Candidate(PLAIN, plain)
        return
    simple = [Candidate("the means of the columns", Means()), Candidate(PLAIN, plain)]
    yield from simple if findings.has_means or findings.adds_little else reversed(simple)
    if limit:
        yield Candidate(PLAIN, FactorModel(rank=largest, start=limit.start))
    if findings.is_clustered:
        yield Candidate(PLAIN, FactorModel(rank=largest, start=from_core))
    # A fit that has learned outliers is no place to start from.
    uneven = replace(plain, heavy_tails=True, warm=None if findings.has_heavy_tails else plain.warm)
    yield Candidate(UNEVEN, uneven)
    if not is_large:
        yield Candidate(UNEVEN, replace(uneven, hasty=True))
    if limit:
        yield Candidate(UNEVEN, replace(uneven, hasty=True, warm=None, start=limit.start))
    if not is_large or findings.is_weak or findings.has_unlike_columns:
        yield Candidate(STANDARDISED, FactorModel(rank=largest, standardised=True))
    if findings.has_heavy_tails and not is_large:
        yield Candidate("low rank plus a few wild entries, by robust PCA", Robust(rank=largest))
    if findings.is_weak and not is_large:
        columns = rank or min(largest, findings.fit.rank + 1)
        bold = Bold(rank=columns, start=limit.start if limit else None)
        yield Candidate("low rank with its faint columns kept", bold)
