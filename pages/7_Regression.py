"""Predict many responses from many predictors through a few factors."""

import streamlit as st

from core.scenes import RegressionScene
from pages.shared.lab import Lab
from pages.shared.regression_tabs import coefficients, error_against_rank, loadings

lab = Lab(RegressionScene)
with st.sidebar:
    lab.controls.show("data")
    if lab.scene.source != "example":
        two = lab.scene.source == "tables"
        lab.controls.upload("table", "The predictors" if two else "A table with named columns")
        if two:
            lab.controls.upload("responses", "The responses, row for row")
    lab.controls.fold("Columns", "responses", "predictors", expanded=lab.scene.source == "table")
    lab.controls.show("solver", "rivals", "example.rows", "example.rank")
    lab.controls.show("example.noise", "find_rank", "rank")
    lab.controls.fold("How the file is read", "file.*")

playback = lab.play(
    "These data are generated. " * (lab.scene.source == "example")
    + "Y = XB + E. When responses share a few causes, a B of low rank can predict new rows better."
)
scene = lab.scene
lab.details(
    playback,
    {
        "Error against rank": lambda: error_against_rank(scene),
        "Coefficients": lambda: coefficients(scene, playback),
        "Loadings": lambda: loadings(scene, playback),
    },
)
