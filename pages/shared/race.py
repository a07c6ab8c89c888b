"""A scene's runs, with what is shown of them. A class that follows one link shares one race."""

import threading
from typing import Any
from weakref import WeakValueDictionary

from core.capacity import CLASS
from core.running.run import Run
from core.scenes import Scene
from core.solvers.base import Step

from .gate import GATE
from .stages import stage_for

MOST_FRAMES = 40


class Race:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.stage, self.runs = scene, stage_for(scene), scene.runs(replay=True)
        self.stills = [panel.encode() | {"still": True} for panel in self.stage.stills]
        self._endings: dict[tuple[Run, int], str] = {}
        self._painters = {run: self.stage.painter() for run in self.runs.values()}
        self._painting = threading.Lock()  # a painter remembers the draws that it has seen
        self._frames: dict[tuple[Run, int, str], list[dict[str, Any]]] = {}

    def panels(self, run: Run, iteration: int, step: Step, main: str) -> list[dict[str, Any]]:
        """A step's pictures, encoded. All but the `main` one are thumbnails."""
        with self._painting:
            if (key := (run, iteration, main)) not in self._frames:
                with GATE.ahead():
                    panels = self._painters[run](step.estimate)
                    self._frames[key] = [panel.encode(small=panel.id != main) for panel in panels]
            if len(self._frames) > MOST_FRAMES:
                del self._frames[next(iter(self._frames))]
            return self._frames[key]

    def ending(self, run: Run) -> str:
        if (key := (run, run.iteration)) not in self._endings:
            self._endings[key] = self.scene.ending(run)
        return self._endings[key]


_shared: WeakValueDictionary[str, Race] = WeakValueDictionary()
_sharing = threading.Lock()


def race_of(scene: Scene) -> Race:
    if scene.capacity is not CLASS or scene.files:  # nothing that is made from an upload is shared
        return Race(scene)
    race = _shared.get(scene.identity) or Race(scene)
    with _sharing:
        return _shared.setdefault(scene.identity, race)
