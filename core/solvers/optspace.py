"""OptSpace: a trimmed spectral start, then gradient descent on the two subspaces."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..linalg.lowrank import LowRank, orthonormalise
from ..linalg.svd import truncated_svd
from ..problems.entries import Entries
from ..problems.problem import Problem
from .base import FixedRankSolver, Step
from .colours import Colour

MOST_HALVINGS = 20


@dataclass(frozen=True, kw_only=True)
class OptSpace(FixedRankSolver):
    """Trim the busiest rows and columns, take an SVD, then turn its two subspaces downhill.

    Problem:  minimise F(U, V) = min over S of ||P(U S V^T) - b||^2 / 2, U and V orthonormal.
    Update:   with E the residual, U += t E V S^T and V += t E^T U S, halving t until F falls by
              t ||gradient||^2 / 2.
    Cost:     a core fit, as in SVP-Newton, for each t that is tried.
    Paper:    Keshavan, Montanari & Oh, Matrix Completion from a Few Entries (2010). As in the
              authors' program, trimming thins rather than empties, and there is no incoherence
              penalty. Each search starts from twice the last t, not from a constant.
    """

    name = "optspace"
    label = "OptSpace"
    colour = Colour.SAGE
    handles = ("entries",)

    def steps(self, problem: Problem, rng: Generator) -> Iterator[Step]:
        operator = problem.operator
        assert isinstance(operator, Entries)
        trimmed = operator.adjoint(problem.measurements * trim(operator, rng))
        start = truncated_svd(trimmed, self.rank, rng).top(self.rank)
        point = _Point(problem, start.u, start.v)
        step = 1 / (operator.gain * float(np.linalg.norm(point.core, 2)) ** 2 or 1.0)
        while True:
            yield Step(point.estimate, point.error)
            gradient = operator.adjoint(point.residual)
            turn_u = gradient.times(point.v) @ point.core.T
            turn_v = gradient.transposed_times(point.u) @ point.core
            slope = float((turn_u**2).sum() + (turn_v**2).sum())
            for trial in 2 * step / 2.0 ** np.arange(MOST_HALVINGS if slope else 0):
                candidate = _Point(problem, point.u + trial * turn_u, point.v + trial * turn_v)
                if candidate.error**2 <= point.error**2 - trial * slope:
                    point, step = candidate, trial
                    break


def trim(entries: Entries, rng: Generator) -> Floats:
    """1 for the entries kept. Rows and columns above twice the mean count are thinned to that."""
    kept = np.ones(entries.size)
    indices = entries.pattern.rows, entries.pattern.cols
    for index, degrees in zip(indices, entries.degrees, strict=True):
        kept *= rng.random(entries.size) * degrees[index] < 2 * degrees.mean()
    return kept


class _Point:
    """Two subspaces, and the best matrix that they allow."""

    def __init__(self, problem: Problem, u: Floats, v: Floats) -> None:
        self.u, self.v = orthonormalise(u)[0], orthonormalise(v)[0]
        self.core = problem.operator.fit_core(problem.measurements, self.u, self.v)
        self.estimate = LowRank(self.u @ self.core, self.v)
        self.residual = problem.residual(self.estimate)
        self.error = float(np.linalg.norm(self.residual))
