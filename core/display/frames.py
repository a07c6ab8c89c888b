"""What the player is told of a run: its scores, how it ended, and frames of its iterates."""

import json
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..estimates.protocol import Estimate
from ..running.history import History
from ..running.run import LIMITS, Record, Run, Status
from ..scenes import SolverScene
from .factors import Factoring
from .stage import Stage

Message = dict[str, Any]
MOST_FRAMES = 1000  # of one run, in a reel
DIGITS = 6
STOPPED = "stopped"


@dataclass(frozen=True)
class Ending:
    """Where a run stopped. It never changes, whoever then lets the run go on."""

    run: Run
    status: str
    message: str
    result: Record | None = None  # if that is not the last iterate

    @classmethod
    def of(cls, scene: SolverScene, run: Run) -> Self:
        """One that is still running ends here, as far as this viewer is concerned."""
        run = run.snapshot()
        if run.status is Status.RUNNING:
            return cls(run, STOPPED, f"Saved after iteration {run.iteration:,}, before its end.")
        best = run.result_record() if run.status is Status.DIVERGED else None
        return cls(run, run.status, scene.ending(run), best)

    def news(self, have: int = 0) -> Message:
        """For a browser that has the scores up to this iteration."""
        return {
            "rows": [numbers(record) for record in self.run.records.after(have)],
            "status": self.status,
            "message": self.message,
            "canGoOn": self.status in LIMITS,
            "result": self.result and numbers(self.result),
        }


class Frames:
    """Draws one run's iterates. It follows that run's posterior, so one thread may use it."""

    def __init__(self, stage: Stage, factoring: Factoring) -> None:
        self._paint, self._factoring = stage.painter(), factoring

    def panels(self, estimate: Estimate, main: str | None = None) -> list[Message]:
        """Given a `main` one, the others may be thumbnails."""
        return self._factoring.panels(estimate) or [
            panel.encode(small=main not in (None, panel.id)) for panel in self._paint(estimate)
        ]

    def frame(self, run: Run, iteration: int, estimate: Estimate) -> Message:
        panels = self.panels(estimate)
        return {"iteration": iteration, "panels": panels, "bars": bars_at(run, iteration)}

    def reel(self, run: Run, most_bytes: int) -> list[Message]:
        """As many of a run's iterates as fit in so many bytes when deflated, the last included."""
        if not run.iteration:
            return []
        last = self.frame(run, run.iteration, run.step.estimate)
        earlier = dict(filter(None, map(run.replay.at, range(1, run.iteration))))
        kept = [iteration for iteration in earlier if iteration < run.iteration]
        room = min(most_bytes // _size(last) - 1, MOST_FRAMES)
        frames: list[Message] = [
            self.frame(run, iteration, earlier[iteration].estimate)
            for iteration in early_ones_first(kept, room)
        ]
        # The last frame's size was only a guide to the others'.
        reel = History[tuple[Message, int]](most_bytes, lambda pair: {id(pair): pair[1]})
        for frame in *frames, last:
            reel.add(frame["iteration"], (frame, _size(frame)))
        return [frame for frame, _ in reel.after(0)]


def early_ones_first(items: Sequence[Any], count: int) -> list[Any]:
    """At most `count` of them, ever further apart, since early iterations differ most."""
    if count >= len(items):
        return list(items)
    skipped = np.geomspace(1, len(items) - count + 1, max(count, 0)).round().astype(int) - 1
    return [items[place + skip] for place, skip in enumerate(skipped)]


def numbers(record: Record) -> dict[str, float]:
    """JSON has no NaN, and lists go only with frames."""
    return {
        key: value
        for key, value in record.items()
        if not isinstance(value, list) and math.isfinite(value)
    }


def bars_at(run: Run, iteration: int) -> dict[str, list[float]]:
    scored = run.records.at(iteration) if iteration else None
    return {
        key: [rounded(each) if math.isfinite(each) else 0.0 for each in value]
        for key, value in (scored[1] if scored else {}).items()
        if isinstance(value, list)
    }


def rounded(value: float) -> float:
    return value if isinstance(value, int) else float(f"{value:.{DIGITS}g}")


def _size(frame: Message) -> int:
    return len(zlib.compress(json.dumps(frame).encode(), 1))
