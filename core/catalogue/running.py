"""Running a scene without a page."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ..api.result import Outcome
from ..api.warm_up import rehearse
from ..errors import InputError
from ..scenes import SolverScene
from ..scenes.solving import Extra
from ..scenes.upload import read_file, read_files
from . import KINDS
from .results import Results
from .scene_file import SavedScene, decode


def run_scene(
    scene: str | PathLike[str],
    settings: Mapping[str, Any] | None = None,
    files: Mapping[str, str | PathLike[str]] | None = None,
    *,
    extra: Extra = (),
) -> Results:
    """Run what a page would, and give each solver's outcome by its label.

    `scene` is a page's name or a scene file's path; `settings` and `files` override its own.
    The `extra` solvers join the race.
    """
    opened = load(scene, settings or {}, files or {}).open()
    if not isinstance(opened, SolverScene):
        raise InputError(f"A {opened.page} scene has no race: use lowrank-lab run, or the app.")
    opened.join(extra)
    if len(opened.solvers) > 1:  # their times will be compared
        for solver in opened.solvers.values():
            rehearse(type(solver))
    return Results({label: Outcome(run.finish()) for label, run in opened.runs().items()}, opened)


def load(
    scene: str | PathLike[str],
    settings: Mapping[str, Any],
    files: Mapping[str, str | PathLike[str]],
) -> SavedScene:
    named = SavedScene(str(scene), {}, {}) if scene in KINDS else None
    saved = named or decode(read_file(Path(scene)).data)
    uploads = read_files(files)
    return SavedScene(saved.page, {**saved.settings, **settings}, {**saved.files, **uploads})
