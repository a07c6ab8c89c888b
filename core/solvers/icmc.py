"""Information cascading matrix completion."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..arrays import Flags, Floats
from ..linalg.lowrank import LowRank
from ..problems.entries import Entries
from ..problems.problem import Problem
from .als import fit_left
from .base import FixedRankSolver, Step
from .colours import Colour

WAVE = 0.7  # a wave takes those with at least this share of the most solved neighbours


@dataclass(frozen=True, kw_only=True)
class ICMC(FixedRankSolver):
    """Start from the busiest rows, and solve each row or column once k neighbours are solved.

    Problem:  find L and R with L_i . R_j = X_ij on the observed entries.
    Update:   the k busiest rows of L are the identity. In each wave the unsolved columns with at
              least k entries in solved rows are fitted to them, the best connected first; then
              the rows likewise. It needs the hubs of power-law sampling, and it amplifies noise.
    Cost:     one ALS sweep for each wave.
    Paper:    Meka, Jain & Dhillon, Matrix Completion from Power-Law Distributed Samples (2009).
    """

    name = "icmc"
    label = "ICMC"
    colour = Colour.ROYAL
    handles = ("entries",)

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        factors = [np.zeros((side, self.rank)) for side in problem.shape]
        solved = [np.zeros(side, bool) for side in problem.shape]
        seeds = np.argsort(-problem.operator.degrees[0], kind="stable")[: self.rank]
        factors[0][seeds], solved[0][seeds] = np.eye(self.rank), True
        for reached in cascade(problem, factors, solved):
            rows, cols = (int((~flags).sum()) for flags in solved)
            note = f"The cascade never reached {rows:,} rows and {cols:,} columns."
            stuck = not reached and rows + cols > 0
            yield Step(
                LowRank(*factors),
                note=note if stuck else "",
                finished=not reached and not stuck,
                stalled=stuck,
                searching=reached > 0,
            )


def cascade(problem: Problem, factors: list[Floats], solved: list[Flags]) -> Iterator[int]:
    """Extend both lists' arrays by a wave at a time, and yield how many lines it reached."""
    entries, rank = problem.operator, factors[0].shape[1]
    assert isinstance(entries, Entries)
    links = entries.adjoint(1 / entries.repeats)
    turns = (1, problem.transposed, links.transposed_times), (0, problem, links.times)
    while True:
        reached = 0
        for side, view, sum_neighbours in turns:
            other = factors[1 - side]
            counts = sum_neighbours(solved[1 - side][:, None].astype(float))[:, 0].round()
            counts[solved[side]] = 0
            wave = counts >= max(rank, WAVE * counts.max())
            # Unsolved neighbours are still zero, so they take no part in the fit.
            ridge = np.full(rank, 1e-15 * float((other**2).max()) or 1.0)
            factors[side] = np.where(wave[:, None], fit_left(view, other, ridge), factors[side])
            solved[side] |= wave
            reached += int(wave.sum())
        yield reached
