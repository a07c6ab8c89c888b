"""Widgets for what the user makes beside the settings, such as a newcomer's picks.

Their values live in `Settings.notes`, so they outlast a change of tab or page, and a reload.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar, cast

import streamlit as st

from ..state.settings import Settings
from ..state.views import Views

Choice = TypeVar("Choice")


class Notes:
    def __init__(self, views: Views, settings: Settings) -> None:
        self._views, self._settings = views, settings

    def get(self, name: str, default: Any = None) -> Any:
        return self._settings.notes.get(name, default)

    def set(self, name: str, value: Any) -> None:
        self._settings.notes[name] = value

    def key(self, name: str, value: Any, shape: object = None, part: str | None = None) -> str:
        """For any other widget, which is to be made with `value`."""
        unique = f"{self._settings.kind.page} note {name}"
        return self._views.key(unique, value, partial(self.set, name), shape, part)

    def value(self, widget: Callable[..., Any], label: str, default: Choice, **more: Any) -> Choice:
        """A text box or a toggle."""
        value: Choice = self.get(label, default)
        widget(label, value=value, key=self.key(label, value, more), **more)
        return value

    def slide(self, label: str, low: int, high: int, default: int) -> int:
        value: int = min(max(self.get(label, default), low), high)
        st.slider(label, low, high, value, key=self.key(label, value, (low, high)))
        return value

    def one_of(
        self,
        label: str,
        options: Sequence[Choice],
        widget: Callable[..., Any] = st.selectbox,
        name: str = "",
        **more: Any,
    ) -> Choice:
        """The first option, until the user picks another or while theirs is not on offer."""
        value = self.get(name or label)
        index = options.index(value) if value in options else 0
        key = self.key(name or label, options[index], list(options))
        widget(label, options, index=index, key=key, **more)
        return options[index]

    def some_of(
        self, label: str, options: Sequence[Choice], name: str = "", **more: Any
    ) -> list[Choice]:
        picked = [each for each in self.get(name or label, []) if each in options]
        key = self.key(name or label, picked, list(options))
        st.multiselect(label, options, default=picked, key=key, **more)
        return cast(list[Choice], picked)
