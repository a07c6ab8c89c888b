"""Reading lessons from TOML files: the built-in ones, and a lecturer's."""

import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..catalogue import KINDS
from ..display.views import VIEWS
from ..errors import InputError
from ..experiments.papers.choice import PaperChoice
from ..paths import ASSETS
from ..scenes import Scene
from ..solvers import diagnostics
from .lesson import Change, Lesson, Place, Step

FOLDER_VARIABLE = "LOWRANK_LAB_LESSONS"
SCENES: dict[str, type[Scene]] = {**KINDS, PaperChoice.page: PaperChoice}
CHARTS = {
    "error": "RMSE",
    "spectrum": diagnostics.SPECTRUM.title,
    "rank": diagnostics.ITERATE_RANK.title,
    "incoherence": diagnostics.INCOHERENCE.title,
    "leverage": diagnostics.LEVERAGE.title,
    "coverage": diagnostics.COVERAGE.title,
    "variances": diagnostics.COLUMN_VARIANCES.title,
    "fidelity": diagnostics.FIDELITY.title,
    "eigenvalues": diagnostics.EIGENVALUES.title,
}
OF_LINKS = (
    "hide",
    "veil",
    "present",
    "chart",
    "pin.*",
)  # they may be copied from an address, and are no scene's settings

Table = dict[str, Any]
# The keys of each table, and their types. A step has the lesson's page and settings to start from.
_SHARED: dict[str, type] = {"page": str, "settings": dict}
_LESSON = _SHARED | {"title": str, "part": str, "steps": list}
_STEP = _SHARED | dict.fromkeys(["text", "question", "explanation", "view", "chart"], str)
_STEP |= {"choices": list, "answer": object, "changes": list}
_CHANGE = {"label": str, "outcome": str, "settings": dict}
_KIND_NAMES: dict[type, str] = {str: "text in quotes", dict: "a table", list: "a list"}


def read_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """The lessons by file name, in that order; and what is wrong with any of the files.

    A lesson with a faulty setting is kept, as a link with one still opens.
    """
    folders = [ASSETS / "lessons", *map(Path, filter(None, [os.environ.get(FOLDER_VARIABLE)]))]
    faults = [
        f"{FOLDER_VARIABLE} names {f}, which is no folder." for f in folders if not f.is_dir()
    ]
    found = {}
    for path in sorted((p for f in folders for p in f.glob("*.toml")), key=lambda path: path.stem):
        try:
            found[path.stem], doubts = _read(path.stem, path.read_text("utf-8-sig"))
            faults += [f"In the lesson {path.name}, {doubt}" for doubt in doubts]
        except UnicodeDecodeError:
            faults.append(f"The lesson {path.name} cannot be read: save it as UTF-8.")
        except (InputError, OSError) as error:
            faults.append(f"The lesson {path.name} cannot be read: {error}.")
    return found, faults


def find_place(name: object, step: object, page: str) -> Place:
    """Where a link to this page leads. Steps count from 1."""
    if not (lesson := read_lessons()[0].get(str(name))):
        raise InputError(f"There is no lesson called {str(name)[:40]} here.")
    numbers = [str(number) for number in range(1, len(lesson.steps) + 1)]
    if str(step) not in numbers:
        raise InputError(f"That lesson has no step {str(step)[:40]}: its last is {numbers[-1]}.")
    place = Place(lesson, numbers.index(str(step)))
    if place.step.page != page:
        raise InputError(f"That step of the lesson is on the {place.step.page.title()} page.")
    return place


@lru_cache(maxsize=500)  # the files are read on every rerun, so that an edit shows at once
def _read(name: str, text: str) -> tuple[Lesson, list[str]]:
    table = _parsed(text)
    if "steps" not in table:  # the short form: a lesson that is its own only step
        own = {key: table.pop(key) for key in list(table) if key in _STEP and key not in _SHARED}
        table["steps"] = [own]
    _check(table, _LESSON, required=["title"], hints=_STEP)
    if not table["steps"]:
        raise InputError("it has no steps")
    steps = []
    for number, each in enumerate(table["steps"], start=1):
        with _within(f"step {number}" if len(table["steps"]) > 1 else ""):
            steps.append(_step(each, table))
    lesson = Lesson(name, table["title"], tuple(steps), table.get("part", ""))
    return lesson, list(_doubts(lesson))


def _parsed(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = "; put text with LaTeX in single quotes" if "\\" in str(error) else ""
        raise InputError(f"{error}{advice}") from error


def _step(table: Table, lesson: Table) -> Step:
    _check(table, _STEP, required=["question", "explanation"])
    page = str(table.get("page", lesson.get("page")))
    _one_of("page", page, SCENES)
    shared = lesson.get("settings", {}) if page == lesson.get("page", page) else {}
    choices = tuple(map(str, table.get("choices", ())))  # they may be numbers
    for key, allowed in {"answer": choices, "view": VIEWS, "chart": CHARTS}.items():
        if key in table:
            _one_of(key, str(table[key]), allowed)
    return Step(
        page=page,
        settings=_flattened(shared) | _flattened(table.get("settings", {})),
        text=table.get("text", ""),
        question=table["question"],
        choices=choices,
        answer=choices.index(str(table["answer"])) if "answer" in table else None,
        explanation=table["explanation"],
        view=table.get("view", ""),
        chart=CHARTS.get(table.get("chart", ""), ""),
        changes=tuple(_change(each, n) for n, each in enumerate(table.get("changes", ()), start=1)),
    )


def _change(table: Table, number: int) -> Change:
    with _within(f"change {number}"):
        _check(table, _CHANGE, required=["label", "settings"])
    return Change(table["label"], _flattened(table["settings"]), table.get("outcome", ""))


def _check(
    table: object, kinds: Mapping[str, type], required: list[str], hints: Collection[str] = ()
) -> None:
    if not isinstance(table, dict):
        raise InputError(f"it must be a table with {' and '.join(required)}")
    for key, value in table.items():
        if key in hints and key not in kinds:
            raise InputError(f"{key} belongs under one of the [[steps]]")
        if key not in kinds:
            near = get_close_matches(key, [*kinds, *hints], n=1)
            advice = f"perhaps {near[0]} was meant" if near else f"the keys are {', '.join(kinds)}"
            raise InputError(f"there is no key called {key}; {advice}")
        if not isinstance(value, kinds[key]):
            raise InputError(f"{key} must be {_KIND_NAMES[kinds[key]]}")
    for key in required:
        if key not in table:
            raise InputError(f"{key} is missing (it must come before any [settings] line)")


def _one_of(key: str, value: object, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise InputError(f"{key} must be one of {', '.join(allowed) or 'the choices'}")


@contextmanager
def _within(where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in {where}, {error}" if where else str(error)) from error


def _doubts(lesson: Lesson) -> Iterator[str]:
    """About settings that the page would refuse or pass over."""
    for number, step in enumerate(lesson.steps, start=1):
        kind = SCENES[step.page]
        excused = [*OF_LINKS, *(each for slot in kind.uploads.values() for each in slot.settings)]
        for place, change in [(None, None), *enumerate(step.changes)]:
            # A change may leave some of the step's settings with nothing to do.
            own = change.settings if change else step.settings
            settings = step.settings_with(place)
            idle = [k for k in settings if k not in own or any(fnmatch(k, e) for e in excused)]
            where = f"step {number}" + (f", {change.label}" if change else "")
            scene = kind(settings)
            yield from (f"{where}: {each}" for each in scene.form.complaints(idle))
            if step.view and not VIEWS[step.view].suits(scene):
                yield f"{where}: The view {step.view} does not suit this page or these settings."


def _flattened(table: Table, prefix: str = "") -> Table:
    """TOML reads an unquoted matrix.rank as a table within a table."""
    flat: Table = {}
    for key, value in table.items():
        inner = isinstance(value, dict)
        flat |= _flattened(value, f"{prefix}{key}.") if inner else {prefix + key: value}
    return flat


def largest_chart(named: str, place: Place | None) -> str:
    """How its title starts. A link names it so, or by a lesson's word; or else the step does."""
    return CHARTS.get(named, named) or (place.step.chart if place else "")
