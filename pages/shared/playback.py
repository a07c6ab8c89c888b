"""The server's half of the player: it steps a scene's runs, and draws frames when asked."""

import math
import time
import uuid
from copy import copy
from typing import Any

from core.api.warm_up import rehearse
from core.running.run import LIMITS, Record, Run, Status
from core.scenes import Scene

from .gate import GATE
from .race import race_of
from .worker import Worker, explain

Message = dict[str, Any]
RUNNING = Status.RUNNING, ""


class Playback:
    def __init__(self, scene: Scene) -> None:
        self.id, self._race = uuid.uuid4().hex, (race := race_of(scene))
        self.stage, self.runs, self.stills = race.stage, race.runs, race.stills
        self.lanes = list(self.runs.values())
        self.scene = copy(race.scene)  # the data may be shared, but what its tabs work out is not
        self.scene.remembered = {}
        self.worker = Worker(self._advance)
        self._endings: dict[Run, tuple[str, str]] = {}  # the status, and in words
        self._playing, self._until, self._axis = True, 0, "iteration"
        self.asked_at = 0.0
        self.worker.renew()

    @property
    def finished(self) -> bool:
        return len(self._endings) == len(self.lanes)

    def stop(self) -> None:
        self.worker.stop()
        self.scene.remembered.clear()  # a tab's unfinished job would keep the scene alive

    def answer(self, request: Message) -> Message:
        """Do as the browser asks, and give it what it lacks. Asking twice does no harm."""
        self.asked_at = time.monotonic()
        self._playing, self._until = bool(request["playing"]), int(request["until"])
        self._axis = "seconds" if request["axis"] == "seconds" else "iteration"
        if request["goOn"]:
            for run in self.lanes:
                if run.can_go_on and run.iteration <= max(request["have"]):
                    run.go_on()
                if self._endings.get(run, RUNNING)[0] in LIMITS:
                    del self._endings[run]
        if not self.finished and (self._playing or self._until):
            self.worker.renew()
        lanes = [
            self._lane(run, have) for run, have in zip(self.lanes, request["have"], strict=True)
        ]
        frame = request["want"] and self._frame(request["want"])
        return {"lanes": lanes, "frame": frame}

    def _advance(self) -> bool:
        """Step the run that is furthest behind."""
        due = [
            run
            for run in self.lanes
            if run not in self._endings and (self._playing or run.iteration < self._until)
        ]
        if not due:
            return False
        run = min(due, key=lambda run: float(getattr(run, self._axis)))
        try:
            if not run.iteration and len(self.lanes) > 1:
                rehearse(type(run.solver))
            with GATE.turn() as threads:
                run.advance(threads)
                if (status := run.status) is not Status.RUNNING:
                    self._endings[run] = status, self._race.ending(run)
        except Exception as error:  # the others in the race go on
            self._endings[run] = "failed", explain(error)
        return True

    def _lane(self, run: Run, have: int) -> Message:
        # Before the rows, so that an end never comes without them.
        status, message = self._endings.get(run, RUNNING)
        rows = [_numbers(record) for record in run.records.after(have)]
        return {"rows": rows, "status": status, "message": message, "canGoOn": status in LIMITS}

    def _frame(self, want: Message) -> Message | None:
        run = self.lanes[want["lane"]]
        kept, scored = run.replay.at(want["iteration"]), run.records.at(want["iteration"])
        if not kept or not scored:
            return None
        return {
            "key": want["key"],
            "iteration": kept[0],
            "panels": self._race.panels(run, *kept, want["main"]),
            "bars": {key: value for key, value in scored[1].items() if isinstance(value, list)},
        }


def _numbers(record: Record) -> dict[str, float]:
    """JSON has no NaN, and lists go only with frames."""
    return {
        key: value
        for key, value in record.items()
        if not isinstance(value, list) and math.isfinite(value)
    }
