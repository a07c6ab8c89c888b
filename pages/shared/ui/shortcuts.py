"""On a phone the sidebar is shut, so its lessons and its uploader are offered on the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.scenes.upload import Upload

from ..state.settings import Settings
from .controls import Controls
from .lesson_view import list_lessons


@dataclass(frozen=True)
class OwnFile:
    """The file that people bring to a page."""

    role: str
    label: str
    settings: Mapping[str, str] = field(default_factory=dict)  # that make the scene use it
    tab: str | None = None  # to open


def shortcuts() -> DeltaGenerator:
    """A row that starts with the lessons. What its buttons hold is made only when they are open."""
    row = st.container(key="shortcuts", horizontal=True, gap="xsmall", vertical_alignment="center")
    lessons = row.popover("Lessons", key="lessons shortcut", on_change="rerun")
    if lessons.open:
        with lessons:
            list_lessons("course-shortcut")
    return row


def offer_upload(row: DeltaGenerator, own: OwnFile, controls: Controls) -> None:
    settings = controls.settings
    if not all(map(settings.shows, own.settings)):
        return
    # A new file or setting gives it a new key, which closes it.
    key = f"upload shortcut {settings.files_stamp} {[settings.chosen.get(k) for k in own.settings]}"
    opener = row.popover(own.label, key=key, on_change="rerun")
    if opener.open:
        with opener:
            controls.inbox("shortcut", own.label, partial(_take, settings, own))


def _take(settings: Settings, own: OwnFile, file: Upload) -> None:
    for key, value in own.settings.items():
        settings.choose(key, value)
    settings.put(own.role, file)
    settings.tab = own.tab or settings.tab
