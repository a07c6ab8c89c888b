"""Widgets, each made from the declaration of its option."""

import math
from collections.abc import Callable, Iterable
from fnmatch import fnmatch
from typing import Any

import streamlit as st

from core.capacity import capacity
from core.options import Declared
from core.scenes.form import Form
from core.scenes.upload import Upload
from core.solvers import LABELS

from .settings import Settings

NUMBER = "a number"
MAYBE = {"auto": "Tell from the data", "true": "Yes", "false": "No"}


class Controls:
    """Draws each of a form's settings once, wherever the page first asks for it."""

    def __init__(self, settings: Settings, form: Form) -> None:
        self.settings, self.form = settings, form
        self._left = [key for key in form.fields if settings.shows(key)]

    def matching(self, patterns: Iterable[str]) -> list[str]:
        keys = [key for pattern in patterns for key in self._left if fnmatch(key, pattern)]
        return list(dict.fromkeys(keys))

    def show(self, *patterns: str) -> None:
        owner = None
        for key in self.matching(patterns):
            self._left.remove(key)
            if (prefix := key.partition(".")[0]) in LABELS and prefix != owner:
                st.markdown(f"**{LABELS[owner := prefix]}**")
            self._widget(self.form.fields[key], self.form.values[key])

    def fold(self, label: str, *patterns: str, expanded: bool = False) -> None:
        if self.matching(patterns):
            with st.expander(label, expanded):
                self.show(*patterns)

    def upload(
        self, name: str, label: str, then: Callable[[], object] = lambda: None, of: object = None
    ) -> None:
        """The file is kept with the settings, as the widget forgets it on a page switch.

        `then` follows a new file, and the widget is emptied whenever `of` changes.
        """
        files, key = self.settings.files, f"{self.settings.page} upload {name} {of}"

        def keep() -> None:
            files.pop(name, None)
            if file := st.session_state[key]:
                files[name] = Upload(file.name, file.getvalue())
                then()

        limit = capacity().upload_megabytes
        held = st.file_uploader(label, key=key, on_change=keep, max_upload_size=limit)
        if name in files and not held:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(files[name].name, width="stretch")
                st.button("Remove", key=f"{key} remove", on_click=files.__delitem__, args=(name,))

    def _widget(self, field: Declared, value: Any) -> None:
        option, labels = field.option, field.labels or {}
        common: dict[str, Any] = {"label": option.label, "help": option.help or None}

        def label_of(word: str) -> str:
            return labels.get(word, word)

        if field.many:
            st.multiselect(
                options=field.words, format_func=label_of, **common, **self._bind(field, value)
            )
        elif field.words and field.number:
            word = value if isinstance(value, str) else NUMBER
            st.selectbox(
                options=[*field.words, NUMBER], **common, **self._bind(field, word, "word")
            )
            if word == NUMBER:
                self._number(field, value, {"label": f"{option.label}, as a number"})
        elif field.words:
            st.selectbox(
                options=field.words, format_func=label_of, **common, **self._bind(field, value)
            )
        elif field.number is bool and field.optional:
            word = "auto" if value is None else str(value).lower()
            st.selectbox(
                options=[*MAYBE], format_func=MAYBE.__getitem__, **common, **self._bind(field, word)
            )
        elif field.number is bool:
            st.toggle(**common, **self._bind(field, value))
        elif field.number is str:
            st.text_input(placeholder="automatic", **common, **self._bind(field, value or ""))
        else:
            self._number(field, value, common)

    def _number(self, field: Declared, value: Any, common: dict[str, Any]) -> None:
        kind, option = field.number or float, field.option
        ends = 1e-12 if option.positive else option.low, option.high
        low, high = (kind(end) if math.isfinite(end) else None for end in ends)
        common |= {"min_value": low, "max_value": high, **self._bind(field, value)}
        if (
            low is not None
            and high is not None
            and high - low <= 200
            and not (field.optional or option.positive)
        ):
            step = 1 if kind is int else 10.0 ** math.floor(math.log10((high - low) / 20))
            st.slider(step=step, format="%g", **common)
        else:
            common |= {"value": None, "placeholder": "automatic"} if field.optional else {}
            st.number_input(format="%g" if kind is float else None, **common)

    def _bind(self, field: Declared, value: Any, part: str = "") -> dict[str, Any]:
        """The settings own the value; the widget shows it and reports changes."""
        key = f"{self.settings.page} {field.name} {part}".strip()

        def keep() -> None:
            new, self.settings.waiting = st.session_state[key], False
            self.settings.chosen[field.name] = 1.0 if part and new == NUMBER else new

        if st.session_state.get(key, ...) != value:
            st.session_state[key] = value
        return {"key": key, "on_change": keep}
