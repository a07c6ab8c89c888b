"""Damage a picture, and watch it being recovered."""

import streamlit as st

from core.experiments.papers.alquier import MONDRIAN
from core.scenes import PictureScene
from pages.shared.lab import Lab
from pages.shared.picture_tabs import compare_filters, patch_group, rank_slider
from pages.shared.takeaway import download, pick_run

lab = Lab(PictureScene)
with st.sidebar:
    lab.controls.show("picture")
    if lab.scene.source == "upload":
        lab.controls.upload("picture", "PNG, JPEG, WebP, TIFF or HEIC")
    lab.controls.show("sampling", "sampling.*", "noise", "noise.*", "solver", "find_rank", "rank")
    downloading = st.container()

playback = lab.play(
    "Watch the error over all pixels near the best that its rank allows. If only the observed "
    "error falls, the fit is learning noise."
)
scene = lab.scene
with downloading:
    run = pick_run(playback, "The result of")
    download("Download the result", "result.png", lambda: scene.as_picture(run.estimate).encode())
if not (lab.settings.lesson or lab.settings.hidden):
    label = "Denoise with Gibbs, as Alquier does"
    st.sidebar.button(label, type="tertiary", on_click=lab.settings.open, args=(MONDRIAN,))
lab.details(
    playback,
    {"Similar patches": lambda: patch_group(scene)},
    revealing={
        "Against ordinary filters": lambda: compare_filters(scene, playback),
        "Rank slider": lambda: rank_slider(scene),
    },
)
