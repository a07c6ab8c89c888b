"""Widgets for a scene's settings and files, each made from its declaration."""

import math
from collections.abc import Callable, Iterable
from fnmatch import fnmatch
from functools import partial
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from core.errors import InputError
from core.options import Declared
from core.scenes import Scene
from core.scenes.upload import Upload
from core.solvers.own_file import offered

from ..server.streamlit_internals import release_uploads
from ..state.settings import Settings
from ..state.views import Views

NUMBER = "a number"
MAYBE = {"auto": "Tell from the data", "true": "Yes", "false": "No"}


class Controls:
    """Draws each of a scene's settings once, wherever the page first asks for it."""

    def __init__(self, views: Views, settings: Settings, scene: Scene) -> None:
        self.settings, self.form, self._views = settings, scene.form, views
        self._megabytes = scene.capacity.upload_megabytes
        self._left = [key for key in self.form.fields if settings.shows(key)]
        self._clears: dict[str, list[str]] = {}

    def matching(self, patterns: Iterable[str]) -> list[str]:
        keys = [key for pattern in patterns for key in self._left if fnmatch(key, pattern)]
        return list(dict.fromkeys(keys))

    def skip(self, *patterns: str) -> None:
        """These get no widget of their own."""
        skipped = self.matching(patterns)
        self._left = [key for key in self._left if key not in skipped]

    def show(self, *patterns: str, clears: Iterable[str] = ()) -> None:
        """A change to one of these puts the settings in `clears` back to their defaults."""
        owner, labels = None, {kind.name: kind.label for kind in offered()}
        for key in self.matching(patterns):
            self._left.remove(key)
            self._clears[key] = list(clears)
            if (prefix := key.partition(".")[0]) in labels and prefix != owner:
                st.markdown(f"**{labels[owner := prefix]}**")
            self._widget(self.form.fields[key], self.form.values[key])

    def fold(self, label: str, *patterns: str, expanded: bool = False) -> None:
        if self.matching(patterns):
            with st.expander(label, expanded):
                self.show(*patterns)

    def upload(self, role: str, label: str, tab: str | None = None) -> None:
        """A place for one of the scene's files. A new one opens the `tab`."""
        self.inbox(role, label, partial(_take, self.settings, role, tab))
        self.held(role)

    def held(self, role: str) -> None:
        """The name of the file that is there, with a button to remove it."""
        settings = self.settings
        with st.container(horizontal=True, vertical_alignment="center"):
            if file := settings.files.get(role):
                st.text(file.name, width="stretch")
                key = f"{settings.kind.page} remove {role}"
                st.button("Remove", key=key, on_click=settings.put, args=(role, None))

    def inbox(
        self, name: str, label: str, take: Callable[[Upload], object], *, many: bool = False
    ) -> None:
        unique = f"{self.settings.kind.page} upload {name}"
        inbox(self._views, unique, label, take, self._megabytes, many=many)

    def _widget(self, field: Declared, value: Any) -> None:
        labels, meanings = field.labels or {}, field.meanings or {}
        guide = "\n\n".join(f"**{labels[word]}.** {text}" for word, text in meanings.items())
        common: dict[str, Any] = {
            "label": field.option.label,
            "help": field.option.help or guide or None,
        }

        def label_of(word: str) -> str:
            return labels.get(word, word)

        if field.many:
            key = self._key(field, value)
            st.multiselect(
                options=field.words, default=value, format_func=label_of, key=key, **common
            )
        elif field.words and field.number:
            word, words = value if isinstance(value, str) else NUMBER, [*field.words, NUMBER]
            key = self._key(field, word, "word", lambda word: 1.0 if word == NUMBER else word)
            st.selectbox(options=words, index=words.index(word), key=key, **common)
            if word == NUMBER:
                self._number(field, value, {"label": f"{field.option.label}, as a number"})
        elif field.words:
            common |= {"index": field.words.index(value), "key": self._key(field, value)}
            st.selectbox(options=field.words, format_func=label_of, **common)
        elif field.number is bool and field.optional:
            word = "auto" if value is None else str(value).lower()
            common |= {"index": [*MAYBE].index(word), "key": self._key(field, word)}
            st.selectbox(options=[*MAYBE], format_func=MAYBE.__getitem__, **common)
        elif field.number is bool:
            st.toggle(value=value, key=self._key(field, value), **common)
        elif field.number is str or field.optional:  # a number box with a value cannot be emptied
            text = "" if value is None else value if isinstance(value, str) else f"{value:.15g}"
            key = self._key(field, text, meaning=lambda text: text.strip() or None)
            st.text_input(value=text, placeholder="automatic", key=key, **common)
        else:
            self._number(field, value, common)

    def _number(self, field: Declared, value: Any, common: dict[str, Any]) -> None:
        kind, option = field.number or float, field.option
        ends = 1e-12 if option.positive else option.low, option.high
        low, high = (kind(end) if math.isfinite(end) else None for end in ends)
        low = low if low is None else min(low, kind(value))
        common |= {"min_value": low, "max_value": high, "value": kind(value)}
        # A slider would show a value between its steps as the nearest step.
        if (step := _slider_step(field)) and _is_multiple(value, step):
            st.slider(step=step, format="%g", key=self._key(field, value, "slider"), **common)
        else:
            digits = "%.15g" if kind is float else None
            st.number_input(format=digits, key=self._key(field, value), **common)

    def _key(
        self,
        field: Declared,
        value: Any,
        part: str = "",
        meaning: Callable[[Any], Any] | None = None,
    ) -> str:
        settings, name, clears = self.settings, field.name, self._clears[field.name]

        def report(new: Any) -> None:
            try:
                settings.choose(name, field.check(meaning(new) if meaning else new))
                settings.forget(clears)
            except InputError:
                settings.complaints = [f"{field.option.label} must be {field.allowed}."]

        shape = field.option, field.words, field.labels
        return self._views.key(f"{settings.kind.page} {name} {part}".strip(), value, report, shape)


def inbox(
    views: Views,
    name: str,
    label: str,
    take: Callable[[Upload], object],
    megabytes: int,
    *,
    many: bool = False,
) -> None:
    """An uploader that hands each file over and is then empty again, so it owns none."""
    key = views.key(name, list[object]() if many else None, partial(_hand_over, take))
    st.file_uploader(label, key=key, accept_multiple_files=many, max_upload_size=megabytes)


def _slider_step(field: Declared) -> float | None:
    """A power of ten that gives at least twenty steps, if the range suits a slider."""
    option = field.option
    if option.positive or not option.high - option.low <= 200:
        return None
    if field.number is int:
        return 1
    power = math.floor(math.log10((option.high - option.low) / 20))
    steps = (10.0**finer for finer in range(power, power - 3, -1))
    return next((step for step in steps if _is_multiple(option.low, step)), None)


def _is_multiple(value: float, step: float) -> bool:
    return abs(value / step - round(value / step)) < 1e-9


def _take(settings: Settings, role: str, tab: str | None, file: Upload) -> None:
    settings.put(role, file)
    settings.tab = tab or settings.tab


def _hand_over(take: Callable[[Upload], object], received: Any) -> None:
    offered = received if isinstance(received, list) else [received]
    files = [file for file in offered if isinstance(file, UploadedFile)]
    for file in files:
        take(Upload(file.name, file.getvalue()))
    release_uploads(files)
