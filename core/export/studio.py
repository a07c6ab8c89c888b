"""Working a scene out to its end, to show it. What several pages show is worked out once."""

from ..data import movielens
from ..errors import InputError
from ..experiments.papers.choice import PaperChoice
from ..experiments.papers.figure import Setup
from ..experiments.sweeps.plan import Plan
from ..experiments.sweeps.running import run_sweep
from ..experiments.sweeps.workers import hire
from ..linalg.threads import CORES
from ..scenes import Scene, SolverScene
from ..scenes.upload import read_file
from .document import Part
from .parts import paper_parts, player, sweep_parts
from .recording import FILE_BYTES, endings_of


class Studio:
    def __init__(self, run_bytes: int = FILE_BYTES, workers: int = CORES) -> None:
        self._run_bytes, self._workers = run_bytes, workers
        self._made: dict[str, list[Part]] = {}

    def parts(self, scene: Scene) -> list[Part]:
        if scene.identity not in self._made:
            self._made[scene.identity] = self._make(scene)
        return self._made[scene.identity]

    def _make(self, scene: Scene) -> list[Part]:
        match scene:
            case SolverScene():
                runs = {label: run.finish() for label, run in scene.runs(replay=True).items()}
                return [player(scene, endings_of(scene, runs), self._run_bytes)]
            case Plan():
                return sweep_parts(run_sweep(scene, self._workers, None, None))
            case PaperChoice():
                files = {path.name: read_file(path) for path in movielens.cached()}
                with hire(self._workers, None) as workers:
                    points = scene.figure.compute(Setup(scene.full, files, workers))
                    return paper_parts(scene.figure, [point for point in points if point])
        raise InputError(f"A {scene.page} scene cannot be exported.")
