"""Working scenes out to their ends, to show them. What several pages show is worked out once."""

from collections.abc import Callable, Mapping

from ..data import movielens
from ..display.views import VIEWS
from ..experiments.papers.choice import PaperChoice
from ..experiments.papers.figure import Setup
from ..experiments.sweeps.plan import Plan
from ..experiments.sweeps.running import run_sweep
from ..experiments.sweeps.workers import hire
from ..linalg.threads import CORES, solving
from ..running.run import Run
from ..scenes import Scene, SolverScene
from ..scenes.repair import Repair
from ..scenes.upload import read_file
from .document import Part
from .link import Link
from .packs import Pack
from .parts import paper_parts, player, repair_parts, staged, sweep_parts
from .recording import FILE_BYTES, SERVED_BYTES, endings_of


class Studio:
    def __init__(self, run_bytes: int = FILE_BYTES, workers: int = CORES) -> None:
        self._run_bytes, self._workers = run_bytes, workers
        self._made: dict[tuple[str, str], list[Part]] = {}
        self._latest: tuple[str, Mapping[str, Run]] = "", {}  # runs are too large to keep all

    def adopt(self, scene: Scene, runs: Mapping[str, Run]) -> None:
        """Show these runs of the scene as they stand, and not new ones."""
        self._latest = scene.identity, runs

    def parts(self, link: Link) -> list[Part]:
        scene, pinned = link.scene, link.pinned
        if link.view:
            return self._once(scene, link.view, lambda: [self._view(link.view, scene)])
        parts = self._own(scene)
        if not link.has_player:
            return parts
        compared = self._own(pinned)[0] if pinned and Link(pinned).has_player else None
        return [staged(link, parts[0], compared)]

    def _once(self, scene: Scene, view: str, make: Callable[[], list[Part]]) -> list[Part]:
        if (key := (scene.identity, view)) not in self._made:
            self._made[key] = make()
        return self._made[key]

    def _runs(self, scene: SolverScene) -> Mapping[str, Run]:
        if self._latest[0] != scene.identity:
            self.adopt(scene, scene.runs(replay=True))
            for run in self._latest[1].values():
                run.finish()
        return self._latest[1]

    def _view(self, name: str, scene: Scene) -> Part:
        view = VIEWS[name]
        runs = self._runs(scene) if view.needs_runs and isinstance(scene, SolverScene) else {}
        with solving():
            return Part("view", Pack.of(view.show(scene, runs)))

    def _own(self, scene: Scene) -> list[Part]:
        """What the scene's own page shows."""
        return self._once(scene, "", lambda: self._work_out(scene))

    def _work_out(self, scene: Scene) -> list[Part]:
        match scene:
            case SolverScene():
                return [player(scene, endings_of(scene, self._runs(scene)), self._run_bytes)]
            case Plan():
                return sweep_parts(run_sweep(scene, self._workers, None, None))
            case Repair():
                *_, last = scene.passes()
                assert last.picture
                return repair_parts(scene.given, last.picture)
        assert isinstance(scene, PaperChoice)
        files = {path.name: read_file(path) for path in movielens.cached()}
        with hire(self._workers, None) as workers:
            points = scene.figure.compute(Setup(scene.full, files, workers))
            return paper_parts(scene.figure, [point for point in points if point])


def share_of_file(link: Link) -> int:
    """The bytes that each of its races may take."""
    whole = SERVED_BYTES if link.scene.capacity.shared else FILE_BYTES
    return whole // 2 if link.pinned else whole
