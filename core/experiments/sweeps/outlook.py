"""Telling how a trial will end before it does, by comparing its iterates with the truth."""

import math
from enum import StrEnum
from functools import cached_property

import numpy as np

from ...arrays import Floats
from ...data.generated import Planted
from ...estimates.protocol import Estimate
from ...linalg.lowrank import LowRank, orthonormalise
from ...problems.entries import Entries
from ...problems.problem import degrees_of_freedom
from ...running.run import Run
from ...scenes.matrices import PlantedScene
from ...scenes.sensing import SensingScene

GAP = 2**0.25  # the ratio of the iterations at one look and the last
WAIT = 500  # iterations before any trend is trusted, except in the plainest trials
WAIT_TO_WIN, WAIT_TO_LOSE = 12, 100  # in those
# A trend is followed these shares of the way to the limit, on a logarithmic scale: it will slow.
REACH_TO_WIN, REACH_TO_LOSE = 0.75, 0.85
FURTHEST = 8  # times the iterations so far, for a win
SMALL = 20_000  # entries, which are quicker to write out than to handle by their factors
SLOW = 10  # times the limit: a trial that would need still more is stuck


class Reason(StrEnum):
    UNKNOWN = ""
    REACHED = "reached the goal"
    ON_COURSE = "on course"
    TOO_SLOW = "too slow"
    STUCK = "stuck"
    TOO_FEW = "too few samples"


class Outlook:
    """`goal` is the relative error below which the trial succeeds."""

    def __init__(self, scene: PlantedScene | SensingScene, run: Run, goal: float) -> None:
        assert isinstance(scene.truth, LowRank)
        self._truth, self._run, self._goal = scene.truth, run, goal
        self._limit = run.limits.max_iter or run.solver.usual_iterations
        energies = _line_squares(scene.truth)
        self._total = float(energies.sum()) / 2
        self._looks: list[tuple[int, Floats]] = []  # iterations, and each line's share of the error
        self._next = 4  # the iteration of the next look

        # A user's matrices may have more to them than their rank, which a solver could use.
        is_random = type(scene.planted) is Planted
        is_hopeless = is_random and self._unknowable(energies / self._total) > 10 * goal
        self.reason = Reason.TOO_FEW if is_hopeless else Reason.UNKNOWN
        # With noise or a lax goal, the error may pass the goal and come back.
        self._is_exact = goal <= 0.01 and not scene.noise_level
        # Where some singular values are weak, a solver may rest for long and then find them.
        self._is_even = is_random and scene.planted.condition == 1
        self._is_plain = (
            self._is_exact
            and self._is_even
            and run.solver.is_steady
            and run.solver.rank == scene.planted.rank
            and not scene.planted.spikiness
            and scene.form.values.get("sampling") == "uniform"
        )

    def _unknowable(self, shares: Floats) -> float:
        """Roughly the error that is left to any method, from counting samples and unknowns."""
        operator, rank = self._run.problem.operator, self._truth.rank
        missing = 1 - operator.size / degrees_of_freedom(operator.shape, rank)
        if isinstance(operator, Entries):
            lacking = np.maximum(1 - np.concatenate(operator.degrees) / rank, 0)
            missing = max(missing, float(lacking @ shares))
        return math.sqrt(max(missing, 0))

    def follow(self) -> None:
        """Call it after each step. It looks less and less often."""
        run = self._run
        if run.iteration < self._next or self.reason is Reason.TOO_FEW:
            return
        self._next = min(math.ceil(run.iteration * GAP), self._limit)
        self._looks.append((run.iteration, self._errors(run.estimate)))
        self.reason = self._judge()

    def _errors(self, estimate: Estimate) -> Floats:
        if isinstance(estimate, LowRank) and math.prod(estimate.shape) > SMALL:
            return _line_squares(estimate - self._truth) / self._total
        errors = estimate.to_array() - self._dense_truth
        lines = np.einsum("ij,ij->i", errors, errors), np.einsum("ij,ij->j", errors, errors)
        return np.asarray(np.concatenate(lines) / self._total)

    @cached_property
    def _dense_truth(self) -> Floats:
        return self._truth.to_array()

    def _judge(self) -> Reason:
        run, (now, lines) = self._run, self._looks[-1]
        target = 2 * self._goal**2  # each entry is in a row and in a column
        if self._is_exact and lines.sum() < target:
            return Reason.REACHED
        # A solver that has more to try may yet start afresh.
        if len(self._looks) < 5 or run.step.searching:
            return Reason.UNKNOWN
        (first, earliest), (then, earlier) = self._looks[-5], self._looks[-3]
        tiny = np.finfo(float).tiny

        # Line by line, since a slow part of the error hides in a few rows that have few samples.
        rates = np.log((earlier + tiny) / (lines + tiny)).clip(0) / (now - then)
        ahead: float = now * min((self._limit / now) ** REACH_TO_WIN, FURTHEST) - now
        is_due = now >= (WAIT_TO_WIN if self._is_plain else WAIT) and self._will_not_stop_short()
        if is_due and lines @ np.exp(-rates * ahead) < target:
            return Reason.ON_COURSE

        # Errors fall ever more slowly, so the present rate is the best that can be hoped for.
        rate = math.log((earlier.sum() + tiny) / (lines.sum() + tiny)) / (now - then)
        before = math.log((earliest.sum() + tiny) / (earlier.sum() + tiny)) / (then - first)
        has_slowed = self._is_even and now >= WAIT and rate <= max(before, 0)
        is_due = now >= WAIT_TO_LOSE if self._is_plain else has_slowed
        to_go = math.log((lines.sum() + tiny) / target)
        ahead = now * (self._limit / now) ** (REACH_TO_LOSE if self._is_plain else 1) - now
        if now >= WAIT and to_go < min(rate, 0) * ahead:  # it is there, and not drifting back
            return Reason.REACHED
        if (is_due or now >= self._limit) and to_go > max(rate, 0) * ahead:
            return Reason.TOO_SLOW if to_go < rate * SLOW * self._limit else Reason.STUCK
        return Reason.UNKNOWN

    def _will_not_stop_short(self) -> bool:
        return self._is_exact and self._run.limits.tol <= self._goal / 100


def _line_squares(matrix: LowRank) -> Floats:
    """The sum of squares of each row, then of each column."""
    sides = (matrix.left, matrix.right), (matrix.right, matrix.left)
    return np.concatenate(
        [np.square(own @ orthonormalise(other)[1].T).sum(axis=1) for own, other in sides]
    )
