"""The one loop. It steps a solver, times it, scores it, remembers it and names its end."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import Annotated, Any, Self, cast

import numpy as np

from ..errors import InputError
from ..estimates.posterior import Draws
from ..estimates.protocol import Estimate
from ..linalg.lowrank import LowRank
from ..linalg.threads import solving
from ..options import Configurable, Option
from ..own_code import locate
from ..problems.problem import Problem
from ..progress import progress
from ..seeds import stream
from ..solvers.base import Solver, Step
from .history import History
from .own_steps import BREAKDOWNS, checked, own_steps

Record = dict[str, float | list[float]]
Scorer = Callable[[Estimate], Record]

MOST_RECORDS = 10_000
DIVERGED = 100  # times the residual of X = 0


class Status(StrEnum):
    RUNNING = "running"
    CONVERGED = "converged"
    STALLED = "stalled"
    ITERATION_LIMIT = "iteration limit"
    TIME_LIMIT = "time limit"
    DIVERGED = "diverged"


LIMITS = Status.ITERATION_LIMIT, Status.TIME_LIMIT  # from which a run can go on
CAN_GO_ON = "; it can go on"


@dataclass(frozen=True, kw_only=True)
class Limits(Configurable):
    max_iter: Annotated[
        int | None, Option("Iteration limit", "By default, what is usual for the solver.", 1)
    ] = None
    tol: Annotated[
        float,
        Option("Tolerance", "Stop when the relative residual, or its change, is below this.", 0),
    ] = 1e-7
    seconds: Annotated[
        float | None, Option("Time limit", "In seconds of the solver's own time.", positive=True)
    ] = None


def _bytes_held(step: Step) -> dict[int, int]:
    estimate = step.estimate
    parts = estimate.parts if isinstance(estimate, Draws) else (estimate,)
    return {id(part): part.nbytes for part in parts}


def _one_each(record: Record) -> dict[int, int]:
    return {id(record): 1}


class Run:
    """A solver at work on a problem. Iterate over it for the steps, or `finish` it."""

    def __init__(
        self,
        problem: Problem,
        solver: Solver,
        *,
        seed: int = 0,
        limits: Limits | None = None,
        scorer: Scorer | None = None,
        replay_bytes: int = 0,
    ) -> None:
        if reason := solver.declines(problem):
            raise InputError(reason)
        self.problem, self.solver, self.limits = problem, solver, limits or Limits()
        self.status = Status.RUNNING
        self.iteration, self.seconds = 0, 0.0
        self.records: History[Record] = History(MOST_RECORDS, _one_each)
        self.replay: History[Step] = History(replay_bytes, _bytes_held)
        self.step = self._best = Step(LowRank.zero(problem.shape), problem.norm)
        self._least_residual = problem.norm
        self._best_record: Record | None = None
        self._residuals = deque([problem.norm], maxlen=3)
        self._seed, self._is_own = seed, solver.is_own()
        self._steps = self._begin()
        self._scorer = scorer
        self._breakdown = ""  # where a user's solver met numbers that it could not go on with
        self.allowances = 1  # of iterations and seconds: one more for each `go_on`
        self._lock = threading.Lock()  # a generator cannot be stepped from two threads at once

    def __getstate__(self) -> dict[str, Any]:
        """A generator, a lock and a scorer's closures cannot be pickled."""
        return vars(self) | {"_steps": None, "_lock": None, "_scorer": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """If it is asked to go on, it first takes its steps again, which the seed repeats."""
        vars(self).update(state)
        self._steps, self._lock = islice(self._begin(), self.iteration, None), threading.Lock()

    def _begin(self) -> Iterator[Step]:
        solver, problem, rng = self.solver, self.problem, stream(self._seed, "solver")
        return own_steps(solver, problem, rng) if self._is_own else solver.steps(problem, rng)

    @property
    def estimate(self) -> Estimate:
        """The latest iterate or, once diverged, the one that fitted best."""
        return (self._best if self.status is Status.DIVERGED else self.step).estimate

    def result_record(self) -> Record:
        """The scores of `estimate`."""
        latest = self.records.at(self.iteration)
        record = self._best_record if self.status is Status.DIVERGED else latest and latest[1]
        return record or self._describe(0, self._best, self.problem.norm) | {"seconds": 0.0}

    def snapshot(self) -> Self:
        """The run as it stands, to look at while the run itself goes on."""
        frozen = copy(self)
        frozen.records, frozen._steps = self.records.copy(), iter(())
        return frozen

    def replayed(self, replay_bytes: int, seconds: float, scorer: Scorer) -> Self:
        """A snapshot with the iterates that the seed gives again, for so many seconds at most.

        Its records keep their own times and scores, and gain the scorer's.
        """
        frozen = self.snapshot()
        again = Run(self.problem, self.solver, seed=self._seed, limits=self.limits, scorer=scorer)
        again.replay = frozen.replay = History(replay_bytes, _bytes_held)
        while again.iteration < frozen.iteration and again.seconds < seconds:
            if not again.go_on().advance():
                break
        scored = {record["iteration"]: record for record in again.records.after(0)}
        records, frozen.records = frozen.records.after(0), History(MOST_RECORDS, _one_each)
        for record in records:
            iteration = cast(int, record["iteration"])
            frozen.records.add(iteration, scored.get(iteration, {}) | record)
        return frozen

    @property
    def can_go_on(self) -> bool:
        return self.status in LIMITS

    def __iter__(self) -> Iterator[Step]:
        while self.advance():
            yield self.step

    def finish(self) -> Self:
        with solving(), progress(self.solver.label, on_terminal=False) as report:
            while self.advance():
                report(self.step.share_done or None)
        return self

    def go_on(self) -> Self:
        """After a limit, allow as many iterations and seconds again."""
        with self._lock:
            if self.can_go_on:
                self.allowances += 1
                self.status = Status.RUNNING
        return self

    def advance(self, threads: int | None = None) -> bool:
        """Take one step, unless the run has ended; say whether it did."""
        with self._lock, solving(threads):
            if self.status is not Status.RUNNING:
                return False
            started = time.perf_counter()
            try:
                with np.errstate(over="raise", invalid="raise"):
                    step = next(self._steps)
                self.seconds += time.perf_counter() - started
                if self._is_own or not hasattr(step.estimate, "predict"):
                    before = self.step if self.iteration else None
                    step = checked(step, before, self.solver, self.problem)
            except StopIteration:
                self.status = Status.CONVERGED
                return False
            except BREAKDOWNS as error:
                self.status = Status.DIVERGED
                self._breakdown = locate(error) if self._is_own and str(error) else ""
                return False
            residual = self._residual(step)
            if not math.isfinite(residual):
                self.status = Status.DIVERGED
                return False
            self._record(step, residual)
            return True

    def _residual(self, step: Step) -> float:
        if step.residual is not None:
            return step.residual
        assert isinstance(step.estimate, LowRank), "only a LowRank's residual can be left out"
        return self.problem.misfit(step.estimate)

    def _describe(self, iteration: int, step: Step, residual: float) -> Record:
        return {
            "iteration": iteration,
            "seconds": self.seconds,
            "rank": step.estimate.rank,
            "observed_rmse": residual / math.sqrt(self.problem.operator.size),
            **step.details,
            **(self._scorer(step.estimate) if self._scorer else {}),
        }

    def _record(self, step: Step, residual: float) -> None:
        iteration = self.iteration + 1
        record = self._describe(iteration, step, residual)
        self.replay.add(iteration, step)
        self.records.add(iteration, record)
        if residual <= self._least_residual:
            self._best, self._best_record, self._least_residual = step, record, residual
        self._residuals.append(residual)
        self.step, self.iteration = step, iteration
        self.status = self._verdict(step, residual)

    def _verdict(self, step: Step, residual: float) -> Status:
        limits = self.limits
        if residual > DIVERGED * (self.problem.norm or 1.0):
            return Status.DIVERGED
        if step.stalled:
            return Status.STALLED
        if step.finished or self._distance_to_go(step, residual) <= limits.tol:
            return Status.CONVERGED
        if self.iteration >= self.allowances * (limits.max_iter or self.solver.usual_iterations):
            return Status.ITERATION_LIMIT
        if self.seconds >= self.allowances * (limits.seconds or math.inf):
            return Status.TIME_LIMIT
        return Status.RUNNING

    def _distance_to_go(self, step: Step, residual: float) -> float:
        """What is held against the tolerance."""
        if step.searching or self.solver.samples:
            return math.inf
        if step.change is not None:
            return step.change
        relative = residual / (self.problem.norm or 1.0)
        if step.may_rest or not residual:
            return relative
        # Over two steps, since a residual that is turning round stands still for one.
        return min(relative, (max(self._residuals) - min(self._residuals)) / 2 / residual)

    @property
    def message(self) -> str:
        """How the run stands, in a sentence or two."""
        count = f"{self.iteration:,} iteration{'' if self.iteration == 1 else 's'}"
        overshot = "step" in self.step.details or not self.iteration
        cause = "its steps overshoot what these samples allow" if overshot else "its errors grew"
        cause = self._breakdown.rstrip(".") or cause
        best = (
            f"number {self._best_record['iteration']}" if self._best_record else "its start, zero"
        )
        sentence = {
            Status.RUNNING: f"Running, after {count}.",
            Status.CONVERGED: f"Converged after {count}.",
            Status.STALLED: f"Stalled after {count}.",
            Status.ITERATION_LIMIT: f"Finished its {count}{CAN_GO_ON}."
            if self.solver.samples
            else f"Stopped at the limit of {count}{CAN_GO_ON}.",
            Status.TIME_LIMIT: f"Stopped at the time limit, after {count}{CAN_GO_ON}.",
            Status.DIVERGED: f"Diverged after {count}: {cause}. The result is not its last "
            f"iterate, but the one that fitted best: {best}.",
        }[self.status]
        return f"{sentence} {self.step.note}".strip()
