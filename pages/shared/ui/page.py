"""The course that every page takes: the menu, its scene, its controls and its notices."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Generic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.display.views import VIEWS
from core.errors import InputError

from ..paths import ASSETS, PAGES
from ..server.cpu_queue import GATE
from ..server.sessions import current_desk
from ..state.settings import AnyScene
from .components import mount
from .controls import Controls
from .lesson_view import list_lessons, show_step
from .messages import complain
from .notes import Notes
from .shortcuts import OwnFile, offer_upload, shortcuts
from .solver_file import follow_solver_file, read_solver_file

_HISTORY = f"<script>{(ASSETS / 'history.js').read_text('utf-8')}</script>"
_WITH_SETTINGS = '<label class="with-settings"><input type="checkbox">Settings</label>'


class Page(Generic[AnyScene]):
    def __init__(self, kind: type[AnyScene], own: OwnFile | None = None) -> None:
        self.desk, self._solvers_stamp = current_desk(), read_solver_file()
        self.settings, self.scene = self.desk.settings(kind), self.desk.read(kind)
        self.controls = Controls(self.desk.views, self.settings, self.scene)
        self.notes = Notes(self.desk.views, self.settings)
        self._said: set[str] = set()
        start_page(kind.page.title())
        if place := self.settings.place:
            show_step(place, self.settings, self.scene, self.desk.views)
        else:
            row = shortcuts()
            if own:
                offer_upload(row, own, self.controls)
        if self.lesson_view and not VIEWS[self.lesson_view].needs_runs:
            self._show_only_the_view()

    @property
    def lesson_view(self) -> str:
        """The explanatory view that a lesson asks for, while it suits the settings."""
        name = self.settings.place.step.view if self.settings.place else ""
        return name if name and VIEWS[name].suits(self.scene) else ""

    def _show_only_the_view(self) -> None:
        """It has controls of its own, so the page ends here."""
        name, scene = self.lesson_view, self.scene
        step = self.settings.place and self.settings.place.link  # each step's view starts afresh
        with self.preparing(""), st.spinner("Preparing the data"), GATE.ahead():
            shown = self.desk.work(
                "view", (name, scene.identity), lambda: VIEWS[name].show(scene, {})
            )
        mount("view", f"view {step}", shown)
        with st.sidebar:
            list_lessons("course")
        st.stop()

    def introduce(self, watch_for: str) -> DeltaGenerator:
        """The place for messages. It is always there, as a new element would rebuild the player."""
        settings, lesson = self.settings, self.settings.place
        if settings.came_from:
            page, words = settings.came_from
            st.sidebar.page_link(PAGES[page], label=words)
        if lesson or (settings.chosen and not settings.hidden):
            label = "Leave the lesson" if lesson else "Back to the defaults"
            st.sidebar.button(label, type="tertiary", on_click=settings.switch_to, args=({},))
        notices = st.container(gap="xsmall")
        with notices:
            follow_solver_file(self._solvers_stamp)
            if not lesson:
                st.markdown(watch_for)
            for complaint in settings.complaints:
                complain(complaint)
        return notices

    @contextmanager
    def preparing(self, watch_for: str) -> Iterator[None]:
        """Introduce the page while its data are made ready. On bad input the page ends here."""
        with self.introduce(watch_for):
            try:
                yield
            except InputError as error:
                self.complain_once(error)
                st.stop()

    def complain_once(self, error: InputError) -> None:
        """The import view shows a file's error, which the scene then meets again."""
        if str(error) not in self._said:
            self._said.add(str(error))
            complain(error)


def start_page(title: str) -> None:
    st.set_page_config(
        f"{title} · Low-Rank Lab",
        str(ASSETS / "icon.png"),
        layout="wide",
        initial_sidebar_state=290,
    )
    address = current_desk().address
    sheets = ["page.css", "presenting.css"] if address.presenting else ["page.css"]
    st.html(f"<style>{''.join((ASSETS / name).read_text('utf-8') for name in sheets)}</style>")
    with st.container(key="menu", horizontal=True, gap="xsmall"):
        st.page_link("app.py", label="**Low-Rank Lab**")
        for name, path in PAGES.items():
            st.page_link(path, label=name.title())
        st.html(_HISTORY, width="content", unsafe_allow_javascript=True)
        with st.container(
            key="present", horizontal=True, width="content", vertical_alignment="center"
        ):
            if address.presenting:
                st.html(_WITH_SETTINGS, width="content")
            label = "Stop presenting" if address.presenting else "Present"
            switch = partial(setattr, address, "presenting", not address.presenting)
            st.button(label, type="tertiary", on_click=switch)
