"""One viewer's place in a race: it steps the runs for them, and draws frames when asked."""

import time
import uuid
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from core.display.frames import Ending, bars_at, numbers
from core.estimates.protocol import Estimate
from core.running.run import LIMITS, Run, Status
from core.scenes import SolverScene

from ..server.worker import Worker
from .race import Lane, race_of

Message = dict[str, Any]
Made = TypeVar("Made")


@dataclass(frozen=True)
class Shown:
    """What a viewer has on the screen."""

    label: str  # of the run in the picture
    run: Run
    iteration: int  # of the picture
    estimate: Estimate
    reached: dict[str, int]  # how far each run's curves go, by label


class Playback:
    def __init__(self, scene: SolverScene) -> None:
        self.id, self._race = uuid.uuid4().hex, (race := race_of(scene))
        self.scene, self.stage, self.stills = race.scene, race.stage, race.stills
        self.worker = Worker(self._advance)
        self.went_on = {lane.label: 0 for lane in race.lanes}  # how often this viewer asked to
        self._remembered: dict[Hashable, object] = {}
        self._playing, self._until, self._axis = True, 0, "iteration"
        self.asked_at = 0.0
        self.worker.renew()

    @property
    def runs(self) -> dict[str, Run]:
        """By label. One that has ended for this viewer stays as it was."""
        return {lane.label: (self._ending(lane) or lane).run for lane in self._race.lanes}

    @property
    def finished(self) -> bool:
        return all(map(self._ending, self._race.lanes))

    @property
    def milestones(self) -> int:
        """It rises when the runs end and when they go on, which is when a tab is out of date."""
        return 2 * sum(self.went_on.values()) + self.finished

    def remember(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Something that a tab works out, kept for as long as the runs are."""
        if key not in self._remembered:
            self._remembered[key] = make()
        return cast(Made, self._remembered[key])

    def stop(self) -> None:
        self.worker.stop()
        self._remembered.clear()  # a tab's unfinished job would keep the scene alive

    def answer(self, request: Message) -> Message:
        """Do as the browser asks, and give it what it lacks. Asking twice does no harm."""
        self.asked_at = time.monotonic()
        self._playing, self._until = bool(request["playing"]), int(request["until"])
        self._axis = "seconds" if request["axis"] == "seconds" else "iteration"
        lanes = list(zip(self._race.lanes, request["have"], strict=True))
        for lane, have in lanes if request["goOn"] else ():
            ending = self._ending(lane)
            if ending and ending.status in LIMITS and ending.run.iteration <= have:
                self.went_on[lane.label] += 1
        if not self.finished and (self._playing or self._until):
            self.worker.renew()
        news = [self._news(lane, have) for lane, have in lanes]
        frame = request["want"] and self._frame(request["want"])
        reply = {"lanes": news, "frame": frame, "milestones": self.milestones}
        stock = request.get("stock")
        if stock is not None and (ending := self._ending(self._race.lanes[stock])):
            reply["reel"] = self._race.reel(ending.run)
        factored = reply.get("reel") or (frame and "factors" in frame["panels"][0])
        if factored and request.get("needsBasis"):
            reply["basis"] = self._race.factoring.basis
        return reply

    def solve(self, seconds: float) -> dict[str, Ending]:
        """Step the runs to their ends, paused or not, or as far as they get in this time."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self._advance(regardless=True):
            pass
        return {
            lane.label: self._ending(lane) or self._race.so_far(lane) for lane in self._race.lanes
        }

    def shown(self, told: Message) -> Shown:
        """From what the browser says that it shows."""
        lane, iteration = self._race.lanes[told["lane"]], told["iteration"]
        reached = dict(zip(self.runs, told["reached"], strict=True))
        kept = self._iterate(lane, told)
        if kept and (told.get("result") or kept[0] == iteration):
            return Shown(lane.label, self.runs[lane.label], *kept, reached)
        # It has been thinned out since it was drawn, but the same seed gives it again.
        run = self.scene.runs(scored=False)[lane.label]
        while run.iteration < iteration and run.go_on().advance():
            pass
        return Shown(lane.label, self.runs[lane.label], iteration, run.step.estimate, reached)

    def _ending(self, lane: Lane) -> Ending | None:
        number = self.went_on[lane.label]
        return lane.endings[number] if number < len(lane.endings) else None

    def _advance(self, regardless: bool = False) -> bool:
        """Step the run that is furthest behind."""
        due = [
            lane
            for lane in self._race.lanes
            if not self._ending(lane)
            and (regardless or self._playing or lane.run.iteration < self._until)
        ]
        if due:
            lane = min(due, key=lambda lane: float(getattr(lane.run, self._axis)))
            self._race.advance(lane, self.went_on[lane.label])
        return bool(due)

    def _news(self, lane: Lane, have: int) -> Message:
        records = lane.run.records.after(have)  # first: until it has ended, they are all ours
        if not (ending := self._ending(lane)):
            rows = [numbers(record) for record in records]
            return {"rows": rows, "status": Status.RUNNING, "message": "", "canGoOn": False}
        return ending.news(have)

    def _iterate(self, lane: Lane, want: Message) -> tuple[int, Estimate] | None:
        """The one that is wanted or the nearest that was kept, with its number."""
        ending = self._ending(lane)
        if ending and ending.result and want.get("result"):
            return cast(int, ending.result["iteration"]), ending.run.estimate
        if ending and want["iteration"] >= ending.run.iteration > 0:
            return ending.run.iteration, ending.run.step.estimate
        kept = lane.run.replay.at(want["iteration"])
        return kept and (kept[0], kept[1].estimate)

    def _frame(self, want: Message) -> Message | None:
        lane = self._race.lanes[want["lane"]]
        kept = self._iterate(lane, want)
        run = self.runs[lane.label]
        if not kept or not run.records.at(kept[0]):
            return None
        return {
            "key": want["key"],
            "lane": want["lane"],
            "result": bool(want.get("result")),
            "iteration": want["iteration"] if want.get("result") else kept[0],
            "panels": self._race.panels(lane, *kept, want["main"]),
            "bars": bars_at(run, kept[0]),
        }
