"""Damage a picture, and watch it being recovered."""

import streamlit as st

from core.experiments.papers.alquier import MONDRIAN
from core.scenes.pictures import PictureScene
from pages.shared.features.images import compare_filters, offer_result, similar_patches
from pages.shared.ui.shortcuts import OwnFile
from pages.shared.ui.solver_page import SolverPage

page = SolverPage(PictureScene, OwnFile("picture", "Upload a picture", {"picture": "upload"}))
with st.sidebar:
    page.controls.show("picture")
    if page.scene.source == "upload":
        page.controls.upload("picture", "PNG, JPEG, WebP, TIFF or HEIC")
    page.controls.show("sampling", "sampling.*", "noise", "noise.*", "solver", "find_rank", "rank")
    downloading = st.container()

page.play(
    "Watch the error over all pixels near the best that its rank allows. If only the observed "
    "error falls, the fit is learning noise."
)
with downloading:
    offer_result(page)
if not (page.settings.place or page.settings.hidden):
    label = "Denoise with Gibbs, as Alquier does"
    st.sidebar.button(label, type="tertiary", on_click=page.settings.switch_to, args=(MONDRIAN,))
page.tabs(
    {"Similar patches": similar_patches},
    revealing={"Against ordinary filters": compare_filters},
)
