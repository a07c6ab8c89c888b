"""Race algorithms on a planted matrix or your own table, or follow one SVP step by hand."""

from typing import Any

import streamlit as st

from core.scenes.matrices import MatrixScene
from pages.shared.features.matrices import COMPLETED, show_own_table, show_planted
from pages.shared.features.tiny import show_tiny
from pages.shared.ui.shortcuts import OwnFile
from pages.shared.ui.solver_page import SolverPage

page: SolverPage[Any] = SolverPage(
    MatrixScene, OwnFile("table", "Upload a table", {"data": "upload"}, COMPLETED)
)
with st.sidebar:
    page.controls.show("data")
if page.scene.source == "tiny":
    show_tiny(page)
elif page.scene.source == "upload":
    show_own_table(page)
else:
    show_planted(page)
