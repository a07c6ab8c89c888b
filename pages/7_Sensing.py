"""Recover a matrix from random linear measurements."""

import streamlit as st

from core.scenes.sensing import SensingScene
from pages.shared.ui.shortcuts import OwnFile
from pages.shared.ui.solver_page import SolverPage

page = SolverPage(SensingScene, OwnFile("picture", "Upload a picture", {"target": "upload"}))
with st.sidebar:
    page.controls.show("target")
    if page.scene.target == "upload":
        page.controls.upload("picture", "A picture; it is made grey, and reduced")
    page.controls.show("measurements", "ratio", "solver", "rivals", "matrix.rank", "rank")

page.play(
    "Each measurement mixes every entry. A few for each degree of freedom are enough, however "
    "many entries there are."
)
page.tabs({})
