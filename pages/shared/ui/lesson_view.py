"""A lesson on a page: where the student is, the way on and back, and the step's card."""

import html
import re

import streamlit as st

from core.course.card import AS_IT_WAS, card
from core.course.lesson import Place, places
from core.course.reading import read_lessons
from core.scenes import Scene

from ..paths import PAGES
from ..state.settings import Settings
from ..state.views import Views
from .components import mount


def show_step(place: Place, settings: Settings, scene: Scene, views: Views) -> None:
    _bar(place)
    change = place.step.change_in(scene.form)
    shown = AS_IT_WAS if change is None else change

    def report(wanted: int) -> None:
        settings.try_change(wanted if wanted in range(len(place.step.changes)) else None)

    key = views.key("lesson", shown, report, place.link, part="change")
    data = {"html": card(place.step), "change": shown}
    mount("lesson", key, data, on_change_change=lambda: None)


def show_prose(key: str, safe_html: str) -> None:
    """Streamlit's own HTML element would strip the mathematics out."""
    mount("lesson", key, {"html": safe_html})


def link_to(place: Place, label: str) -> None:
    st.page_link(PAGES[place.step.page], label=label, query_params=place.link)


def list_lessons(key: str) -> None:
    with st.container(key=key, gap=None):
        for number, lesson in enumerate(read_lessons()[0].values(), start=1):
            if lesson.part:
                st.caption(_literal(lesson.part))
            link_to(Place(lesson), _literal(f"{number}. {lesson.title}"))


def _literal(text: str) -> str:
    """A label is read as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def _bar(place: Place) -> None:
    lessons, lesson = read_lessons()[0], place.lesson
    lessons[lesson.name] = lesson  # as it was opened, though its file may have changed since
    course = places(lessons)
    at, number = course.index(place), list(lessons).index(lesson.name) + 1
    steps = f"Step {place.index + 1} of {len(lesson.steps)}" if len(lesson.steps) > 1 else ""
    with st.container(key="lesson-bar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(f"<b>{number}. {html.escape(lesson.title)}</b> <span>{steps}</span>")
        if at > 0:
            link_to(course[at - 1], "Back")
        if at + 1 == len(course):
            st.page_link("app.py", label="Finish")
        else:
            link_to(course[at + 1], "Next" if course[at + 1].index else "Next lesson")
