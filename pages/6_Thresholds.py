"""How few samples are enough?"""

import streamlit as st

from core.experiments.sweeps.plan import Plan
from pages.shared.features.thresholds import show_sweep, sweeping_of
from pages.shared.ui.import_view import import_view
from pages.shared.ui.page import Page

page = Page(Plan)
controls, values = page.controls, page.scene.form.values
with st.sidebar:
    controls.show("subject", "against", "measure", "picture", "data", "state")
    if values.get("picture") == "upload":
        controls.upload("picture", "PNG, JPEG, WebP, TIFF or HEIC")
    elif values.get("state") == "upload":
        controls.upload("counts", "JSON, or a table of setting, outcome and count")
    elif (source := values.get("data")) in ("upload", "movielens"):
        controls.upload("ratings" if source == "upload" else "movielens", "A file of ratings")
    controls.show("solver", "rivals", "sampling", "measurements")
    controls.fold(
        "The grid",
        "*.from",
        "*.to",
        "rows",
        "spacing",
        "densities",
        "fewest",
        "most",
        "repeats",
        "success",
        "stop_early",
    )
import_view(page)
with st.sidebar:
    controls.fold("More settings", "*")

with page.preparing(
    "Recovery sets in suddenly. Watch how near to the counting limits each algorithm gets, and "
    "click a cell to see that very trial."
    if page.scene.planted
    else "These data have no sharp threshold: see where more samples stop helping. Click a point "
    "to watch it."
):
    sweeping = sweeping_of(page)
show_sweep(page, sweeping)
