"""Watch a clip's background and what moves in it come apart."""

import streamlit as st

from core.data.clips.movie import GET_PYAV, has_pyav
from core.scenes.video import VideoScene
from pages.shared.features.video import offer_files
from pages.shared.ui.shortcuts import OwnFile
from pages.shared.ui.solver_page import SolverPage

page = SolverPage(VideoScene, OwnFile("clip", "Upload a clip", {"clip": "upload"}))
with st.sidebar:
    page.controls.show("clip", "troubles")
    if page.scene.source == "upload":
        page.controls.upload("clip", "MP4, MOV, WebM, GIF, a TIFF stack or a zip of frames")
        if not has_pyav():
            st.caption(GET_PYAV)
    page.controls.show("sampling", "sampling.*", "noise", "noise.*", "solver", "rivals")
    downloading = st.container()

page.play(
    "Each frame is a column of one matrix. The background repeats, so it has low rank; what moves "
    "is left over."
)
with downloading:
    offer_files(page)
page.tabs({})
