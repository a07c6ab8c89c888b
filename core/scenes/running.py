"""Running a scene without a page."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ..api.result import Outcome
from ..errors import InputError
from ..solvers.base import Solver
from . import SCENES
from .scene_file import UPLOADS, SavedScene, decode
from .upload import read_file


def run_scene(
    scene: str | PathLike[str],
    settings: Mapping[str, Any] | None = None,
    files: Mapping[str, str | PathLike[str]] | None = None,
    *,
    extra: Iterable[Solver] = (),
) -> dict[str, Outcome]:
    """Run what a page would, and give each solver's outcome by its label.

    `scene` is a page's name or a scene file's path; `settings` and `files` override its own.
    The `extra` solvers join the race.
    """
    return race(load(scene, settings or {}, files or {}), extra)


def load(
    scene: str | PathLike[str],
    settings: Mapping[str, Any],
    files: Mapping[str, str | PathLike[str]],
) -> SavedScene:
    named = SavedScene(str(scene), {}, {}) if scene in UPLOADS else None
    saved = named or decode(read_file(Path(scene)).data)
    uploads = {role: read_file(Path(path)) for role, path in files.items()}
    return SavedScene(saved.page, {**saved.settings, **settings}, {**saved.files, **uploads})


def race(saved: SavedScene, extra: Iterable[Solver] = ()) -> dict[str, Outcome]:
    if saved.page not in SCENES:
        raise InputError(f"A {saved.page} scene has no race: use lowrank-lab run, or the app.")
    scene = SCENES[saved.page](saved.settings, saved.files)
    scene.form.check()
    scene.solvers |= {solver.label: solver for solver in extra}
    return {label: Outcome(run.finish()) for label, run in scene.runs().items()}
