"""The last stage of a plain fit: sweeping until the run's tolerance is met."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...estimates.held_out import HeldOut
from ...problems.problem import Problem
from ...problems.subsets import Split
from ..base import Step
from .doubts import PREDICTED
from .reporter import Reporter, concluded
from .state import AdaptiveState


class Polisher:
    def __init__(self, problem: Problem, witnesses: Split, report: Reporter) -> None:
        self._problem, self._witnesses, self._report = problem, witnesses, report

    def witnessed(self, state: AdaptiveState) -> HeldOut | None:
        """How a fit does on the few samples that were held out from the first."""
        split = self._witnesses
        return HeldOut.of(split, state.estimate) if len(split.values) else None

    def exact(self, state: AdaptiveState, doubts: list[str]) -> Iterator[Step]:
        """Witnesses that it predicts have nothing to teach it, and stay held out to the end."""
        held_out = self.witnessed(state)
        if not held_out or held_out.ratio > PREDICTED:
            return (yield from self.on_all(state, held_out, doubts))
        while True:
            step = self._sweep(state, doubts)
            yield concluded(step, _choice(state), self.witnessed(state), doubts)

    def on_all(
        self, state: AdaptiveState, held_out: HeldOut | None, doubts: list[str]
    ) -> Iterator[Step]:
        if state.problem is not self._problem:
            state = AdaptiveState.of(self._problem, state.estimate, state.rng)
        while True:
            step = self._sweep(state, doubts)
            yield concluded(step, _choice(state), held_out, doubts)

    def _sweep(self, state: AdaptiveState, doubts: list[str]) -> Step:
        # Caution slows the last digits, but keeps in check whatever the samples leave free.
        if is_exact := state.is_exact and not doubts:
            state.noise = max(state.error**2 / state.problem.operator.size, state.least_noise)
        before = state.error
        state.sweep(caution=0.0 if is_exact else 1.0)
        step = self._report.of_state(state)
        # Against the samples' size, as is usual, a shift would make the tolerance far too lenient.
        is_falling = state.is_exact and state.error < 0.999 * before
        return replace(step, change=state.error / state.spread) if is_falling else step


def _choice(state: AdaptiveState) -> str:
    level = "no noise" if state.is_exact else f"noise of about {math.sqrt(state.noise):.3g}"
    return f"rank {state.rank} and found {level}"
