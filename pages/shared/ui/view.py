"""Putting a named view on a page."""

import streamlit as st

from core.display.traces import plain
from core.display.views import VIEWS
from core.display.views.parts import Part
from core.scenes.base import Scene

from ..player.playback import Playback
from .components import mount


def show_view(name: str, scene: Scene, playback: Playback | None = None) -> None:
    """With a playback it is worked out once. One that needs the runs waits for them to end."""
    view = VIEWS[name]
    if view.needs_runs and not (playback and playback.finished):
        st.caption("This appears when the run has ended.")
    elif playback:
        key = "view", name, view.needs_runs and playback.milestones
        data = playback.remember(key, lambda: view.show(playback.scene, playback.runs))
        mount("view", f"view {name}", data)
    else:
        mount("view", f"view {name}", view.show(scene, {}))


def show_part(key: str, part: Part) -> None:
    """A piece of a view, for a tab that adds something of its own."""
    mount("view", key, {"view": plain(part)})
