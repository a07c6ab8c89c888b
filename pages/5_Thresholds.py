"""How few samples are enough?"""

import streamlit as st

from core.errors import InputError
from core.experiments.sweeps.plan import Plan
from pages.shared.lab import introduce, open_page
from pages.shared.page import complain
from pages.shared.sweep_view import show_sweep, sweeping_of

plan, controls = open_page("thresholds", Plan)
settings = controls.settings
with st.sidebar:
    controls.show("subject", "against", "measure", "picture", "data")
    if plan.form.values.get("picture") == "upload":
        controls.upload("picture", "PNG, JPEG, WebP, TIFF or HEIC")
    elif (source := plan.form.values.get("data")) in ("upload", "movielens"):
        controls.upload("ratings" if source == "upload" else "movielens", "A file of ratings")
    controls.show("solver", "rivals", "sampling", "measurements")
    controls.fold(
        "The grid", "*.from", "*.to", "rows", "densities", "fewest", "most", "repeats", "success"
    )
    controls.fold("More settings", "*")

notices = introduce(
    settings,
    "Recovery sets in suddenly. Watch how near to the counting limits each algorithm gets, and "
    "click a cell to see that very trial."
    if plan.planted
    else "Real data have no sharp threshold: see where more samples stop helping. Click a point "
    "to watch it.",
)
try:
    sweeping = sweeping_of(plan, settings.waiting)
except InputError as error:
    with notices:
        complain(error)
    st.stop()
show_sweep(sweeping)
