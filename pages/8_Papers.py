"""Both papers' experiments, computed while you watch."""

import streamlit as st

from pages.shared.lab import introduce, open_page
from pages.shared.paper_view import PaperChoice, show_paper_figure
from pages.shared.ratings_source import offer_movielens

choice, controls = open_page("papers", PaperChoice)
settings = controls.settings
with st.sidebar:
    controls.show("*")
    with st.expander("MovieLens", expanded=choice.figure.needs_movielens):
        offer_movielens(controls)

introduce(settings, f"**{choice.figure.title}.** The paper: {choice.figure.claim}")
show_paper_figure(choice)
