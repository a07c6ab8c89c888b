"""Recover a matrix from random linear measurements."""

import streamlit as st

from core.scenes import SensingScene
from pages.shared.lab import Lab
from pages.shared.sensing_tabs import restricted_isometry

lab = Lab(SensingScene)
with st.sidebar:
    lab.controls.show("target")
    if lab.scene.target == "upload":
        lab.controls.upload("picture", "A picture; it is made grey, and reduced")
    lab.controls.show("measurements", "ratio", "solver", "rivals", "matrix.rank", "rank")

playback = lab.play(
    "Each measurement mixes every entry. A few for each degree of freedom are enough, however "
    "many entries there are."
)
lab.details(playback, {"Restricted isometry": lambda: restricted_isometry(lab.scene)})
