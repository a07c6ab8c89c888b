"""A lesson is a few steps. Each shows something, asks for a prediction, and then explains."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..scenes.form import Form

LESSON, STEP = "lesson", "step"  # in an address; steps count from 1 there


@dataclass(frozen=True)
class Change:
    """Something to try once a step has been explained."""

    label: str  # on its button
    settings: Mapping[str, Any]  # only those that differ from the step's
    outcome: str = ""  # what it shows


@dataclass(frozen=True)
class Step:
    """Its words are Markdown, with LaTeX between dollar signs."""

    page: str
    question: str
    explanation: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # with the lesson's own
    text: str = ""  # what to know before the question
    choices: tuple[str, ...] = ()  # predictions to pick from
    answer: int | None = None  # the right one's place, from 0
    view: str = ""  # an explanatory view, in place of the page's own
    chart: str = ""  # how the title of the player's most telling chart begins
    changes: tuple[Change, ...] = ()

    def settings_with(self, change: int | None) -> dict[str, Any]:
        return {**self.settings, **({} if change is None else self.changes[change].settings)}

    def change_in(self, form: Form) -> int | None:
        """The suggested change that a scene has made, if any; the fullest of several."""
        made = [place for place, each in enumerate(self.changes) if form.has(each.settings)]
        return max(made, key=lambda place: len(self.changes[place].settings), default=None)


@dataclass(frozen=True)
class Lesson:
    name: str  # of its file, and in links
    title: str
    steps: tuple[Step, ...]
    part: str = ""  # a heading in the list of lessons, where a new part of the course begins


@dataclass(frozen=True)
class Place:
    """Where a student is."""

    lesson: Lesson
    index: int = 0

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def link(self) -> dict[str, str]:
        return {LESSON: self.lesson.name} | ({STEP: str(self.index + 1)} if self.index else {})


def places(lessons: Mapping[str, Lesson]) -> list[Place]:
    """Every step of the course, in order."""
    return [Place(each, index) for each in lessons.values() for index in range(len(each.steps))]
