"""Widgets as views of values that something else owns.

Streamlit keeps a widget's value in the browser and on the server. Setting it from Python races
with the user's hands, and a widget that was away comes back with its default. So a widget here is
never set. It is made with the owner's value, reports what the user does to it, and is replaced
by a new one when the owner's value changes for any other reason.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class _View:
    key: str
    shown: Any  # as far as the server knows
    shape: object
    report: Callable[[Any], object]
    part: str | None


class Views:
    def __init__(self) -> None:
        self._views: dict[str, _View] = {}

    def key(
        self,
        name: str,
        value: Any,
        report: Callable[[Any], object],
        shape: object = None,
        part: str | None = None,
    ) -> str:
        """The key for a widget that is about to be made with `value`.

        `report` is called with each new value that the user gives it. `shape` is whatever else
        would make it a different widget, such as its range. `part` names a component's state.
        """
        view = self._views.get(name)
        if view is None or view.shown != value or view.shape != shape:
            view = _View(f"{name} {secrets.token_hex(4)}", value, shape, report, part)
        view.report, self._views[name] = report, view
        return view.key

    def collect(self) -> None:
        """Report what the user has changed. Unlike a callback, this loses nothing when a rerun is
        cut short by the next one."""
        for name, view in list(self._views.items()):
            if view.key not in st.session_state:  # it has left the page
                del self._views[name]
                continue
            value = st.session_state[view.key]
            if view.part and (value := (value or {}).get(view.part)) is None:
                continue
            if value != view.shown:
                view.shown = value
                view.report(value)
