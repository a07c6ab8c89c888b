"""Putting the player on a page."""

from typing import Any

import streamlit as st

from core.scenes import Scene

from .assets import asset, module_component, player_addresses
from .charts import charts_for, lanes_for
from .gate import GATE
from .playback import Playback
from .stages import stage_for

WAITING = "Starting. The very first run also compiles the kernels, which takes a few seconds."


def playback_of(scene: Scene, slot: str) -> Playback:
    """The session's playback of this scene: the one that is under way, if nothing has changed."""
    key = f"playback of {slot}"
    playback: Playback | None = st.session_state.get(key)
    if playback is None or playback.scene.identity != scene.identity:
        if playback:
            playback.worker.stop()
            del st.session_state[key]
        playback = st.session_state[key] = Playback(scene, stage_for(scene))
    return playback


def show_player(playback: Playback, veiled: bool = False) -> None:
    display = module_component("display", asset("player/player.html"), asset("player/player.css"))
    show = {
        "id": playback.id,
        **player_addresses("player.js"),
        "lanes": lanes_for(playback.runs),
        "charts": charts_for(playback.scene, playback.stage),
        "stills": playback.stills,
        "veiled": veiled,
        "waiting": WAITING,
    }
    display(key="display", data=show)
    feeder = st.components.v2.component("feeder", js=asset("player/feeder.js"))
    with st.container(key="feeder"):
        st.session_state["drawn finished"] = playback.finished
        _feed(playback, feeder)


@st.fragment
def _feed(playback: Playback, feeder: Any) -> None:
    request, reply = st.session_state.get("line", {}).get("request"), None
    if playback.finished and not st.session_state["drawn finished"]:
        st.rerun()  # the rest of the page has been waiting for the result
    if request:
        reply = {"sequence": request["sequence"], "rest": GATE.rest(playback)}
        if request["show"] == playback.id:
            reply |= playback.answer(request)
            st.session_state["drawn finished"] &= playback.finished
    feeder(key="line", data=reply, on_request_change=lambda: None)
