"""Both papers' experiments, computed while you watch."""

import streamlit as st

from pages.shared.controls import Controls
from pages.shared.lab import introduce
from pages.shared.page import start_page
from pages.shared.paper_view import PaperChoice, show_paper_figure
from pages.shared.ratings_source import offer_movielens
from pages.shared.settings import settings_of

start_page("Papers")
settings = settings_of("papers")
choice = settings.read(PaperChoice)
controls = Controls(settings, choice.form)
with st.sidebar:
    controls.show("*")
    with st.expander("MovieLens", expanded=choice.figure.needs_movielens):
        offer_movielens(controls)

introduce(settings, f"**{choice.figure.title}.** The paper: {choice.figure.claim}")
show_paper_figure(choice)
