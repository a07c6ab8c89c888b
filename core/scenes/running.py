"""Running a scene without a page."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ..api.result import Outcome
from ..errors import InputError
from ..solvers.base import Solver
from . import SCENES
from .scene_file import decode
from .upload import Upload, read_file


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
    given: dict[str, Any] = {}
    uploads: dict[str, Upload] = {}
    if scene not in SCENES:
        saved = decode(read_file(Path(scene)).data)
        scene, given, uploads = saved.page, dict(saved.settings), dict(saved.files)
    uploads |= {role: read_file(Path(path)) for role, path in (files or {}).items()}
    ready = SCENES[str(scene)](given | dict(settings or {}), uploads)
    for complaint in ready.form.complaints():
        raise InputError(complaint)
    ready.solvers |= {solver.label: solver for solver in extra}
    return {label: Outcome(run.finish()) for label, run in ready.runs().items()}
