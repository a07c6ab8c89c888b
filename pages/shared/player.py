"""Putting the player on a page."""

import streamlit as st

from core.scenes import Scene

from .charts import charts_for, lanes_for
from .components import mount
from .gate import GATE
from .playback import Playback
from .routes import PLAYBACKS

WAITING = "Starting. The very first run also compiles the kernels, which takes a few seconds."


def playback_of(scene: Scene, page: str) -> Playback:
    """The session's playback of this scene: the one that is under way, if nothing has changed."""
    playbacks: dict[str, Playback] = st.session_state.setdefault("playbacks", {})
    if (playback := playbacks.pop(page, None)) and playback.scene.identity != scene.identity:
        playback.stop()
        playback = None
    while len(playbacks) >= scene.capacity.playbacks:  # a page's run can always be made again
        playbacks.pop(next(iter(playbacks))).stop()
    with GATE.ahead():
        playback = playbacks[page] = playback or Playback(scene)
    PLAYBACKS[playback.id] = playback
    return playback


def show_player(
    playback: Playback, *, veiled: bool = False, paused: bool = False, awaited: bool = False
) -> None:
    """If the result is `awaited`, the page reruns when the runs have ended."""
    show = {
        "id": playback.id,
        "lanes": lanes_for(playback.runs),
        "charts": charts_for(playback.scene, playback.stage),
        "stills": playback.stills,
        "veiled": veiled,
        "paused": paused,
        "awaited": awaited,
        "finished": playback.finished,
        "waiting": WAITING,
    }
    mount("player", "player", show, on_ended_change=lambda: None)
