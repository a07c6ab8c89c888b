"""The tab with everything that can be taken away from a run."""

import mimetypes
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import streamlit as st
from streamlit import runtime

from core.api.result import curves
from core.running.run import Run
from core.scenes import Scene
from core.scenes.form import Form
from core.scenes.scene_file import SUFFIX, SavedScene
from core.scenes.upload import Upload

from .animation import animate
from .page import ROOT
from .playback import Playback
from .settings import Settings

if TYPE_CHECKING:
    import pandas as pd

_PLACES = cycle(range(4))  # the server holds its latest few downloads


def download(label: str, name: str, make: Callable[[], bytes]) -> None:
    """The file is made when the button is pressed, and the page does not rerun."""
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"

    def make_and_hold() -> bytes:
        # Streamlit would drop it after two reruns by anyone, even before the browser has come.
        data, files = make(), runtime.get_instance().media_file_mgr
        files.add(data, kind, f"download {next(_PLACES)}", name, is_for_static_download=True)
        return data

    st.download_button(label, make_and_hold, name, kind, on_click="ignore")


def download_table(
    label: str, name: str, make: Callable[[], "pd.DataFrame"], index: bool = False
) -> None:
    def as_csv() -> bytes:
        from core.data.export import csv_bytes

        return csv_bytes(make(), index)

    download(label, name, as_csv)


def download_scene(page: str, form: Form, files: Callable[[], Mapping[str, Upload]]) -> None:
    download("Scene file", page + SUFFIX, lambda: SavedScene(page, form.values, files()).encode())


def pick_run(playback: Playback, label: str = "From the run of") -> Run:
    if len(playback.runs) == 1:
        return playback.lanes[0]
    return playback.runs[st.selectbox(label, list(playback.runs), width=320)]


def show_takeaway(playback: Playback, settings: Settings) -> None:
    scene, animated = playback.scene, pick_run(playback, "Animate the run of")
    with st.container(horizontal=True):
        download_scene(scene.page, scene.form, lambda: scene.used)
        download("Animation, GIF", "run.gif", lambda: animate(animated, playback.stage))
        download_table("Curves, CSV", "curves.csv", lambda: curves(playback.runs))
        download("Python for this run", "run.py", lambda: script(scene).encode())
    st.caption("A scene file holds the uploads too. Point at a chart to save it as PNG or SVG.")
    _link(scene, settings)
    st.code(script(scene), "python")


def _link(scene: Scene, settings: Settings) -> None:
    fields = scene.form.fields
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hidden = st.multiselect(
            "Controls that the link hides",
            ["all", *(key for key in fields if "." not in key)],
            format_func=lambda key: fields[key].option.label if key in fields else "All of them",
        )
        veiled = st.toggle("Hide the original until Reveal")
    link = replace(settings, hidden=hidden, veiled=veiled).link(scene.form)
    st.code(f"{st.context.url}?{urlencode(link, doseq=True)}", language=None, wrap_lines=True)
    if scene.used:
        st.caption("A link cannot carry your uploads; a scene file does.")


def script(scene: Scene) -> str:
    package = "lowrank_lab.core" if ROOT.name == "lowrank_lab" else "core"
    values = scene.form.values.items()
    settings = "".join(f"    {key!r}: {value!r},\n" for key, value in values)
    files = {role: file.name for role, file in scene.used.items()}
    return (
        f"from {package} import run_scene\n\n"
        f"settings = {{\n{settings}}}\n"
        + "# The files must lie beside this script, under these names.\n"
        * bool(files)
        + f"results = run_scene({scene.page!r}, settings{f', {files!r}' if files else ''})\n"
        "for name, result in results.items():\n"
        "    print(name, result.message)\n"
        '    print(result.history.filter(regex="iteration|rmse").tail(1).to_csv(index=False))\n'
    )
