"""Predict held-out ratings, and recommend."""

import streamlit as st

from core.scenes.ratings import RatingsScene
from pages.shared.features.ratings import error_breakdown
from pages.shared.features.ratings_source import REPORT, choose_source, show_report, warn_of_overlap
from pages.shared.features.recommendations import (
    has_no_ratings,
    recommend_from_choices,
    recommendations,
)
from pages.shared.ui.import_view import import_view
from pages.shared.ui.shortcuts import OwnFile
from pages.shared.ui.solver_page import SolverPage

page = SolverPage(
    RatingsScene, OwnFile("ratings", "Upload ratings", {"data": "upload"}, "Recommendations")
)
only_choices = has_no_ratings(page.scene)
with st.sidebar:
    choose_source(page)
    page.controls.show("held_out")
    if not only_choices:
        page.controls.show("solver", "find_rank", "rank", "biases")
        page.controls.show("sampling", "sampling.*", "noise", "noise.*")
import_view(page)
warn_of_overlap(page.scene)
if only_choices:
    recommend_from_choices(page)
    st.stop()

example = "These ratings are generated. " if page.scene.source == "example" else ""
page.play(
    f"{example}Watch the held-out error drop below the biases' line: that is what knowing tastes "
    "adds."
)
page.tabs({
    REPORT: show_report,
    "Recommendations": recommendations,
    "Where it errs": error_breakdown,
})  # fmt: skip
