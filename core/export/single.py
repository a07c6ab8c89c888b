"""A run or a result as one HTML file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from os import PathLike
from typing import Any

from ..api.result import Outcome
from ..catalogue.results import Results
from ..catalogue.running import load
from ..course.card import card
from ..course.lesson import Place
from ..errors import InputError
from ..experiments.papers.choice import PaperChoice
from ..experiments.papers.figure import Figure, Point
from ..running.run import Run
from ..scenes import Scene, SolverScene
from .document import Document, Part
from .footer import footer
from .link import Link
from .parts import heading, paper_parts
from .results import scene_of
from .studio import Studio, share_of_file

PAPERS = "The papers' figures"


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
        saved = load(source, settings or {}, files or {})
        return link_html(Link.read(saved.page, saved.settings, saved.files))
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
    scene = source.scene if isinstance(source, Results) else None
    return scene_html(scene or scene_of(next(iter(several.values())), runs), runs)


def scene_html(scene: Scene, runs: Mapping[str, Run] | None = None) -> str:
    """With `runs` of this scene as they stand, or else with new ones, to their ends."""
    return link_html(Link(scene), runs)


def link_html(link: Link, runs: Mapping[str, Run] | None = None) -> str:
    studio = Studio(share_of_file(link))
    if runs:
        studio.adopt(link.scene, runs)
    return one_file(link, studio.parts(link))


def one_file(link: Link, parts: Sequence[Part]) -> str:
    """Under the lesson's words, if the scene is one of its steps."""
    place = link.place
    title = place.lesson.title if place else _title(link.scene)
    words = _card(place, link.scene) if place else ""
    return Document(
        title, _header(title), words, parts, (), footer(link), link.withholds, link.presenting
    ).one_file()


def figures_html(figures: Sequence[tuple[Figure, list[Point]]]) -> str:
    parts = [part for each in figures for part in (heading(each[0].title), *paper_parts(*each))]
    return Document(PAPERS, _header(PAPERS), parts=parts).one_file()


def _header(title: str) -> str:
    return f"<h1>{escape(title)} <small>Low-Rank Lab</small></h1>"


def _title(scene: Scene) -> str:
    if isinstance(scene, SolverScene):
        return f"{scene.page.title()}: {', '.join(scene.solvers)}"
    return scene.figure.title if isinstance(scene, PaperChoice) else scene.page.title()


def _card(place: Place, scene: Scene) -> str:
    """The file has one scene, so it offers no changes. One that has been made is explained."""
    step, made = place.step, place.step.change_in(scene.form)
    said = [] if made is None else [f"**{step.changes[made].label}.** {step.changes[made].outcome}"]
    return card(replace(step, explanation="\n\n".join([step.explanation, *said]), changes=()))
