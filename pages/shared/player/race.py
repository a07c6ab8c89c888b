"""A scene's runs, with what is shown of them. A class that follows one link shares one race."""

import threading
from typing import Any
from weakref import WeakValueDictionary

from core.api.warm_up import rehearse
from core.display.factors import Factoring
from core.display.frames import Ending, Frames
from core.display.stage import Stage
from core.estimates.protocol import Estimate
from core.running.run import Run, Status
from core.scenes import SolverScene

from ..server.cpu_queue import GATE
from ..server.worker import explain

MOST_FRAMES = 40
REEL_BYTES = 3_000_000
FAILED = "failed"


class Lane:
    def __init__(self, label: str, run: Run, frames: Frames) -> None:
        self.label, self.run, self.frames = label, run, frames
        self.endings: list[Ending] = []  # the first, then one for each "Go on"
        self.stepping = threading.Lock()


class Race:
    def __init__(self, scene: SolverScene) -> None:
        runs = scene.runs(replay=True)
        self.scene, self.stage = scene, Stage(scene.preview(), scene.unit)
        self.stills = self.stage.encoded_stills()
        self.factoring = Factoring(self.stage, scene.problem.shape)
        self.lanes = [
            Lane(label, run, Frames(self.stage, self.factoring)) for label, run in runs.items()
        ]
        self._painting = threading.Lock()  # a painter remembers the draws that it has seen
        self._frames: dict[tuple[str, int, str], list[dict[str, Any]]] = {}

    def advance(self, lane: Lane, ending: int) -> None:
        """Take a step towards the lane's ending of this number, unless it has been reached."""
        with lane.stepping:
            if len(lane.endings) > ending:
                return
            run = lane.run.go_on()
            try:
                if not run.iteration and len(self.lanes) > 1:
                    rehearse(type(run.solver))
                with GATE.turn() as threads:
                    run.advance(threads)
                    if run.status is not Status.RUNNING:
                        lane.endings.append(Ending.of(self.scene, run))
            except Exception as error:  # the others in the race go on
                lane.endings.append(Ending(run.snapshot(), FAILED, explain(error)))

    def so_far(self, lane: Lane) -> Ending:
        with lane.stepping:
            return Ending.of(self.scene, lane.run)

    def panels(
        self, lane: Lane, iteration: int, estimate: Estimate, main: str
    ) -> list[dict[str, Any]]:
        """An iterate's pictures, encoded. All but the `main` one are thumbnails."""
        with self._painting:
            if (key := (lane.label, iteration, main)) not in self._frames:
                with GATE.ahead():
                    self._frames[key] = lane.frames.panels(estimate, main)
            if len(self._frames) > MOST_FRAMES:
                del self._frames[next(iter(self._frames))]
            return self._frames[key]

    def reel(self, run: Run) -> list[dict[str, Any]]:
        """A finished run's frames all at once, if they are factors: pictures take too long."""
        with GATE.ahead():
            if not self.factoring.panels(run.step.estimate):
                return []
            return Frames(self.stage, self.factoring).reel(run, REEL_BYTES)


_shared: WeakValueDictionary[str, Race] = WeakValueDictionary()
_sharing = threading.Lock()


def race_of(scene: SolverScene) -> Race:
    if not scene.capacity.shared or scene.files:  # nothing that is made from an upload is shared
        return Race(scene)
    race = _shared.get(scene.identity) or Race(scene)
    with _sharing:
        return _shared.setdefault(scene.identity, race)
