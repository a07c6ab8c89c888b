"""Predict held-out ratings, and recommend."""

import streamlit as st

from core.scenes import RatingsScene
from pages.shared.lab import Lab
from pages.shared.ratings_source import REPORT, choose_source, show_report
from pages.shared.ratings_tabs import error_breakdown, item_map, recommendations

lab = Lab(RatingsScene)
with st.sidebar:
    choose_source(lab)
    lab.controls.show("held_out", "solver", "find_rank", "rank", "biases", "sampling", "sampling.*")
    lab.controls.show("noise", "noise.*")

playback = lab.play(
    "These ratings are generated. " * (lab.scene.source == "example")
    + "Watch the held-out error drop below the biases' line: that is what knowing tastes adds."
)
scene = lab.scene
lab.details(
    playback,
    {
        REPORT: lambda: show_report(scene),
        "Recommendations": lambda: recommendations(scene, playback),
        "Where it errs": lambda: error_breakdown(scene, playback),
        "Map of the items": lambda: item_map(scene, playback),
    },
)
