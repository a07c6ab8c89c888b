"""The tab with everything that can be taken away from a run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from core.api.result import curves
from core.export.document import Part
from core.export.link import Link
from core.export.parts import player, staged
from core.export.single import one_file
from core.export.studio import share_of_file

from ..player.animation import animate
from ..player.playback import Playback, Shown
from ..server.cpu_queue import GATE, Gate
from ..server.guard import for_others
from ..server.worker import behind_requests
from ..state.address import PRESENT
from .downloads import as_csv, download, download_scene, download_shown
from .page import Page
from .script import NAME, script, script_with_files

WEB_PAGE = "Web page, HTML"
PATIENCE = 20  # seconds that a web page waits for its runs to end
_DRAWING = Gate(1)  # a file's frames take much memory, and hold Python's lock


def show_takeaway(page: Page[Any], playback: Playback) -> None:
    scene, python = playback.scene, "Python for this run"
    with st.container(horizontal=True):
        download_html(scene.page, page, lambda: [_player(page, playback)])
        download_scene(scene, lambda: scene.used)
        download_shown("Animation, GIF", "run.gif", playback, partial(_gif, page, playback))
        download_shown("Curves, CSV", "curves.csv", playback, lambda at: _curves(playback, at))
        if scene.used:
            download(python, "run.zip", lambda: script_with_files(playback))
        else:
            download(python, NAME, lambda: script(playback).encode())
    st.caption(
        "The web page is this player in one file, which needs no server. "
        "The animation and the curves go as far as the player has. A scene file holds the uploads "
        "too. Point at a chart to save it as PNG or SVG."
    )
    _link(page)
    st.code(script(playback), "python")


def download_html(name: str, page: Page[Any], parts: Callable[[], Sequence[Part]]) -> None:
    def make() -> bytes:
        return one_file(_link_of(page), parts()).encode()

    download(WEB_PAGE, f"{name}.html", lambda: behind_requests(make))


def _gif(page: Page[Any], playback: Playback, shown: Shown) -> bytes:
    with _DRAWING.turn(), GATE.turn():
        return behind_requests(lambda: animate(shown, playback, page.settings.veiled))


def _link_of(page: Page[Any]) -> Link:
    settings, pinned = page.settings, getattr(page, "pinned", None)
    return Link(
        page.scene,
        pinned.scene if pinned else None,
        settings.place,
        settings.veiled,
        page.desk.address.presenting,
        settings.chart,
        waiting=bool(settings.place),
    )


def _player(page: Page[Any], playback: Playback) -> Part:
    link, pinned = _link_of(page), getattr(page, "pinned", None)

    def recorded(race: Playback) -> Part:
        endings = race.solve(PATIENCE)
        with _DRAWING.turn(), GATE.turn():
            return player(race.scene, endings, share_of_file(link))

    return staged(link, recorded(playback), pinned and recorded(pinned))


def _curves(playback: Playback, shown: Shown) -> bytes:
    table = curves(playback.runs)
    return as_csv(table[table["iteration"] <= table["algorithm"].map(shown.reached)])


def _link(page: Page[Any]) -> None:
    fields = page.scene.form.fields
    labels = {"all": "All of them"} | {k: fields[k].option.label for k in fields if "." not in k}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hidden = page.notes.some_of(
            "Controls that the link hides", list(labels), format_func=labels.__getitem__
        )
        veiled = page.notes.value(st.toggle, "Hide the original until Reveal", False)
        presenting = page.notes.value(st.toggle, "Open it presenting", False)
    link = replace(page.settings, hidden=hidden, veiled=veiled).link(page.scene.form)
    if presenting:
        link[PRESENT] = ["true"]
    address = f"{for_others(st.context.url or '')}?{urlencode(link, doseq=True)}"
    st.code(address, language=None, wrap_lines=True)
    if page.scene.used:
        st.caption("A link cannot carry your uploads; a scene file does.")
