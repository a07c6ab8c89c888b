"""A run or a result as one HTML file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from os import PathLike
from typing import Any

from ..api.result import Outcome
from ..catalogue.running import load
from ..course.card import card
from ..course.lesson import Place
from ..errors import InputError
from ..running.run import Run
from ..scenes import Scene, SolverScene
from .document import Document, Part, folded
from .parts import player
from .recording import endings_of
from .results import scene_of
from .studio import Studio


def to_html(
    source: str | PathLike[str] | Outcome | Mapping[str, Outcome] | Run | Scene,
    settings: Mapping[str, Any] | None = None,
    files: Mapping[str, str | PathLike[str]] | None = None,
) -> str:
    """A web page with the app's player, which needs no server and no network.

    `source` is a page's name or a scene file, to run with `settings` and `files` as `run_scene`
    does. Or it is a result, or several of one problem by their labels. A result keeps only its
    last iterate, so the others are worked out again from its seed.
    """
    if isinstance(source, str | PathLike):
        return scene_html(load(source, settings or {}, files or {}).open())
    if settings or files:
        raise InputError("Settings and files go with a page's name or a scene file.")
    if isinstance(source, Scene):
        return scene_html(source)
    several = dict(source) if isinstance(source, Mapping) else {"": source}
    if not several or not all(isinstance(each, Outcome | Run) for each in several.values()):
        raise InputError("Give a page's name, a scene file, or what a fitting function returned.")
    runs = {
        str(label) or run.solver.label: run
        for label, each in several.items()
        for run in [each.run if isinstance(each, Outcome) else each]
    }
    return scene_html(scene_of(next(iter(several.values())), runs), runs)


def scene_html(scene: Scene, runs: Mapping[str, Run] | None = None) -> str:
    """With `runs` of this scene as they stand, or else with new ones, to their ends."""
    if runs is None:
        return one_file(scene, Studio().parts(scene))
    assert isinstance(scene, SolverScene)
    return one_file(scene, [player(scene, endings_of(scene, runs))])


def one_file(scene: Scene, parts: Sequence[Part], place: Place | None = None) -> str:
    """Under the lesson's words, if the scene is one of its steps."""
    title = place.lesson.title if place else _title(scene)
    header = f"<h1>{escape(title)} <small>Low-Rank Lab</small></h1>"
    words = _card(place, scene) if place else ""
    return Document(title, header, words, parts, footer=_settings(scene)).one_file()


def _title(scene: Scene) -> str:
    if isinstance(scene, SolverScene):
        return f"{scene.page.title()}: {', '.join(scene.solvers)}"
    figure = getattr(scene, "figure", None)
    return figure.title if figure else scene.page.title()


def _card(place: Place, scene: Scene) -> str:
    """The file has one scene, so it offers no changes. One that has been made is explained."""
    step, made = place.step, place.step.change_in(scene.form)
    said = [] if made is None else [f"**{step.changes[made].label}.** {step.changes[made].outcome}"]
    return card(replace(step, explanation="\n\n".join([step.explanation, *said]), changes=()))


def _settings(scene: Scene) -> str:
    """Those that could quote an uploaded file, such as its columns and sheets, are left out."""
    items = []
    for key, value in scene.form.values.items():
        field = scene.form.fields[key]
        if value in (None, []) or (scene.used and not isinstance(value, int | float)):
            continue
        owner = f"{key.rpartition('.')[0]}: " if "." in key else ""
        items.append(f"<li>{escape(f'{owner}{field.option.label}: {_said(value)}')}</li>")
    return folded("Settings", f'<ul class="settings">{"".join(items)}</ul>') if items else ""


def _said(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value)
