"""Both papers' experiments, computed while you watch."""

import streamlit as st

from core.experiments.papers.choice import PaperChoice
from pages.shared.features.papers import show_paper_figure
from pages.shared.features.ratings_source import offer_movielens
from pages.shared.ui.page import Page

page = Page(PaperChoice)
figure = page.scene.figure
with st.sidebar:
    page.controls.show("*")
    with st.expander("MovieLens", expanded=figure.needs_movielens):
        offer_movielens(page)

page.introduce(f"**{figure.title}.** {figure.about}")
show_paper_figure(page)
