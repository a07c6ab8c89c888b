"""Download buttons.

A press travels to the server behind every change that came before it, the text of a box that was
just left included. The file is made in that rerun, from what the page then shows, and is served by
a route of our own.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import streamlit as st

from core.catalogue.scene_file import SUFFIX, SavedScene
from core.scenes import Scene
from core.scenes.upload import Upload

from ..player.playback import Playback, Shown
from ..server.routes import Download
from ..server.sessions import current_desk
from ..server.worker import explain
from .components import mount

if TYPE_CHECKING:
    import pandas as pd

Ask = Mapping[str, Any]
_PREFIX = "download "  # of a button's key


def download(label: str, name: str, make: Callable[[], bytes]) -> None:
    _button(label, name, lambda _: make(), None)


def download_shown(
    label: str, name: str, playback: Playback, make: Callable[[Shown], bytes]
) -> None:
    """A file made from what the player shows when the button is pressed."""
    _button(label, name, lambda ask: make(playback.shown(ask["shown"])), playback.id)


def download_table(
    label: str, name: str, make: Callable[[], "pd.DataFrame"], index: bool = False
) -> None:
    download(label, name, lambda: as_csv(make(), index))


def download_scene(scene: Scene, files: Callable[[], Mapping[str, Upload]]) -> None:
    download(
        "Scene file",
        scene.page + SUFFIX,
        lambda: SavedScene(scene.page, scene.form.values, files()).encode(),
    )


def as_csv(table: "pd.DataFrame", index: bool = False) -> bytes:
    from core.data.export import csv_bytes

    return csv_bytes(table, index)


def download_later(label: str) -> None:
    """Stands in for a button whose file is not ready. That button will answer a press."""
    _show(label, None, ready=False)


def keep_presses() -> None:
    """For where the buttons are away until a run ends: a press may have come with the change that
    began it, and would be lost with its button."""
    for key in map(str, list(st.session_state)):
        if key.startswith(_PREFIX) and _unanswered(label := key.removeprefix(_PREFIX)):
            download_later(label)


def _button(label: str, name: str, make: Callable[[Ask], bytes], player: str | None) -> None:
    if ask := _unanswered(label):
        current_desk().answers[label] = {"to": ask["id"]} | _answer(name, make, ask, player)
    _show(label, player)


def _unanswered(label: str) -> Ask | None:
    ask: Ask | None = (st.session_state.get(_PREFIX + label) or {}).get("ask")
    return ask if ask and current_desk().answers.get(label, {}).get("to") != ask["id"] else None


def _show(label: str, player: str | None, ready: bool = True) -> None:
    answer = current_desk().answers.get(label)
    data = {"label": label, "player": player, "ready": ready, "answer": answer}
    mount("download", _PREFIX + label, data, width="content", on_ask_change=lambda: None)


def _answer(
    name: str, make: Callable[[Ask], bytes], ask: Ask, player: str | None
) -> dict[str, Any]:
    if player and ask["shown"]["id"] != player:
        return {"again": True}  # a change that came with the press has begun another run
    try:
        file = Download(name, make(ask))
    except Exception as error:  # the page goes on, and the button says what went wrong
        return {"fault": explain(error)}
    current_desk().downloads.append(file)
    return {"address": file.address, "name": name}
