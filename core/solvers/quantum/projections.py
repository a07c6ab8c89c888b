"""Three estimators of a state that rest on least squares."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...quantum.counts import StateProblem
from ...quantum.states import State
from ..base import FixedRankSolver, Solver, Step
from ..colours import Colour
from ..diagnostics import EIGENVALUES, FIDELITY, ITERATE_RANK, NEGATIVITY, PURITY


@dataclass(frozen=True, kw_only=True)
class StateSolver(Solver):
    handles = ("states",)
    diagnostics = (FIDELITY, EIGENVALUES, NEGATIVITY, PURITY, ITERATE_RANK)


def misfit(problem: StateProblem, state: State) -> float:
    return float(np.linalg.norm(problem.unexplained(state)))


@dataclass(frozen=True, kw_only=True)
class LinearInversion(StateSolver):
    """Add up the Pauli strings, each times its measured value; the sum is seldom a true state."""

    name = "linear-inversion"
    label = "Linear inversion"
    colour = Colour.ORANGE

    def steps(self, problem: StateProblem, rng: Generator) -> Iterator[Step]:
        state = problem.inverted()
        negative = np.count_nonzero(state.weights < -1e-12)
        note = f"It is not a state: {negative} of its eigenvalues are negative." if negative else ""
        yield Step(state, misfit(problem, state), note=note, finished=True)


@dataclass(frozen=True, kw_only=True)
class ProjectedLeastSquares(StateSolver):
    """Take the true state that is nearest to linear inversion's matrix."""

    name = "projected-least-squares"
    label = "Projected least squares"
    colour = Colour.GREEN

    def steps(self, problem: StateProblem, rng: Generator) -> Iterator[Step]:
        state = problem.inverted().projected(self.rank)
        yield Step(state, misfit(problem, state), finished=True)


@dataclass(frozen=True, kw_only=True)
class StateSVP(FixedRankSolver, StateSolver):
    """Take a gradient step, then project back onto the states of rank k."""

    name = "state-svp"
    label = "SVP on states"
    colour = Colour.VERMILION

    def steps(self, problem: StateProblem, rng: Generator) -> Iterator[Step]:
        operator = problem.operator
        eta = max(3 / (4 * operator.gain), operator.safe_step)
        state = problem.inverted().projected(self.rank)
        residual = problem.unexplained(state)
        while True:
            error = float(np.linalg.norm(residual))
            yield Step(state, error, details={"step": eta})
            density, pull = state.density, operator.combine(residual)
            while True:
                state = State.of_matrix(density + eta * pull).projected(self.rank)
                residual = problem.unexplained(state)
                if np.linalg.norm(residual) <= error or eta <= operator.safe_step:
                    break
                eta = max(eta / 2, operator.safe_step)
