"""Turning the default's fits into the steps that a run sees."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ...estimates.held_out import HeldOut
from ...problems.problem import Problem
from ...problems.subsets import Split, pattern_of
from ..base import Step
from .state import AdaptiveState

STEP_WORK = 100_000  # samples that the sweeps of one step may visit, while nothing new is shown
MOST_SWEEPS_A_STEP = 20


class Reporter:
    """A step's residual is on the samples as they were given, whichever were fitted."""

    def __init__(self, given: Problem, split: Split) -> None:
        self._given, self._split = given, split
        self._has_repeats = split.training.operator.size + len(split.values) < given.operator.size

    def of_state(self, state: AdaptiveState) -> Step:
        residual: float | None = state.error
        if self._has_repeats:
            residual = None
        elif state.problem is not self._given:
            misses = state.estimate.predict(self._split.rows, self._split.cols) - self._split.values
            residual = math.hypot(state.error, np.linalg.norm(misses))
        return Step(state.estimate, residual, {"sigma": math.sqrt(state.noise)}, searching=True)

    def of_candidate(self, step: Step) -> Step:
        pattern = pattern_of(self._given)
        misses = step.estimate.predict(pattern.rows, pattern.cols) - self._given.measurements
        details = {"sigma": step.details["sigma"]} if step.details.get("sigma") else {}
        return Step(
            step.estimate, float(np.linalg.norm(misses)), details, step.note, searching=True
        )

    def meanwhile(self, shown: Step, notes: Iterable[str]) -> Iterator[Step]:
        """The same estimate again and again, so that work behind the scenes can be interrupted."""
        every = min(MOST_SWEEPS_A_STEP, 1 + STEP_WORK // self._given.operator.size)
        return (replace(shown, note=note) for note in islice(notes, every - 1, None, every))


def concluded(step: Step, choice: str, held_out: HeldOut | None, doubts: Sequence[str]) -> Step:
    """The step, saying what was chosen, how well that predicts, and why it may be wrong."""
    unsure = f"It is unsure: {', and '.join(doubts)}." if doubts else ""
    note = " ".join(part for part in (f"It chose {choice}.", str(held_out or ""), unsure) if part)
    return replace(step, note=note, held_out=held_out, doubts=doubts, searching=False)
