"""A page's settings and uploads. They outlive a page switch, and the address mirrors them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import streamlit as st

from core.scenes.form import Form
from core.scenes.upload import Upload

from .lessons import LESSON, Lesson, read_lessons
from .page import PAGES, complain

HIDE, VEIL = "hide", "veil"  # they change what is shown, not what is run


class HasForm(Protocol):
    @property
    def form(self) -> Form: ...


Reading = TypeVar("Reading", bound=HasForm)


@dataclass
class Settings:
    page: str
    chosen: dict[str, Any] = field(default_factory=dict)  # the rest follow their defaults
    files: dict[str, Upload] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)  # controls, or "all"
    veiled: bool = False  # the original waits for Reveal
    lesson: Lesson | None = None
    waiting: bool = False  # a lesson does not start until the class has made its prediction
    from_sweep: bool = False
    complaints: list[str] = field(default_factory=list)  # about the link or file just opened
    fresh: bool = False  # just opened, so not yet checked

    def open(self, given: Mapping[str, Any], files: Mapping[str, Upload] | None = None) -> None:
        """Start again from a link's, a lesson's or a scene file's settings."""
        self.chosen, self.fresh = dict(given), True
        self.lesson = read_lessons()[0].get(str(self.chosen.get(LESSON)))
        self.waiting, self.from_sweep = bool(self.lesson), False
        if self.lesson:
            del self.chosen[LESSON]
            self.chosen = self.lesson.settings | self.chosen
        hidden = self.chosen.pop(HIDE, [])
        self.hidden = hidden.split(",") if isinstance(hidden, str) else list(hidden)
        self.veiled = str(self.chosen.pop(VEIL, "")).lower() in ("true", "1")
        self.files = self.files if files is None else dict(files)

    def read(self, reader: Callable[[dict[str, Any], dict[str, Upload]], Reading]) -> Reading:
        """Take in a new address, read the settings, and write them all back to the address."""
        address = {key: st.query_params.get_all(key) for key in st.query_params}
        if address and address != st.session_state.get("address"):
            self.open({key: text[0] if len(text) == 1 else text for key, text in address.items()})
        reading = reader(self.chosen, self.files)
        form, self.complaints = reading.form, []
        if self.fresh:
            self.fresh, self.complaints = False, form.complaints(self._of_lesson)
            # A setting that the link merely repeats should go on following the others.
            changed = [k for k in form.fields if form.values[k] != form.fields[k].default]
            self.chosen = {key: form.values[key] for key in changed}
        link = self.link(form)
        if link != address:
            st.query_params.from_dict(link)
        st.session_state["address"] = link
        return reading

    def link(self, form: Form) -> dict[str, list[str]]:
        lesson = self.lesson.name if self.lesson else ""
        shown = {VEIL: "true" * self.veiled, HIDE: ",".join(self.hidden), LESSON: lesson}
        cleared = {key: ["auto"] for key in self._of_lesson if key in form.values}
        return cleared | form.as_text() | {key: [text] for key, text in shown.items() if text}

    @property
    def _of_lesson(self) -> Mapping[str, Any]:
        return self.lesson.settings if self.lesson else {}

    def offer_reset(self) -> None:
        """Uploads are kept."""
        if self.from_sweep:
            st.sidebar.page_link(PAGES["thresholds"], label="Back to the sweep")
        if self.lesson or (self.chosen and not self.hidden):
            label = "Leave the lesson" if self.lesson else "Back to the defaults"
            st.sidebar.button(label, type="tertiary", on_click=self.open, args=({},))

    def show_complaints(self) -> None:
        if self.complaints:
            complain(" ".join([*self.complaints, "Defaults are used instead."]))

    def shows(self, key: str) -> bool:
        return not {"all", key, key.partition(".")[0]} & set(self.hidden)


def settings_of(page: str) -> Settings:
    every: dict[str, Settings] = st.session_state.setdefault("settings", {})
    return every.setdefault(page, Settings(page))
