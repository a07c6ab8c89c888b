"""Predict many responses from many predictors through a few factors."""

import streamlit as st

from core.scenes.regression import RegressionScene
from pages.shared.features.regression import (
    coefficients,
    loadings,
    predictions,
    say_what_was_done,
)
from pages.shared.ui.import_view import import_view
from pages.shared.ui.shortcuts import OwnFile
from pages.shared.ui.solver_page import SolverPage

page = SolverPage(RegressionScene, OwnFile("table", "Upload a table", {"data": "table"}))
with st.sidebar:
    page.controls.show("data")
    if page.scene.source != "example":
        two = page.scene.source == "tables"
        page.controls.upload("table", "The predictors" if two else "A table with named columns")
        if two:
            page.controls.upload("responses", "The responses")
    page.controls.fold(
        "Columns", "responses", "predictors", "id", "gaps", expanded=page.scene.source == "table"
    )
    page.controls.show("solver", "rivals", "example.rows", "example.rank")
    page.controls.show("example.noise", "find_rank", "rank")
import_view(page)

example = "These data are generated. " if page.scene.source == "example" else ""
page.play(
    f"{example}Y = XB + E. When responses share a few causes, a B of low rank can predict new "
    "rows better."
)
say_what_was_done(page.scene)
page.tabs(
    {
        "Predictions": predictions,
        "Coefficients": coefficients,
        "Loadings": loadings,
    },
)
