"""Fill the blanks in a real table, and see how far each fill can be trusted."""

import streamlit as st

from core.scenes.table_filling import TableScene
from pages.shared.features.tables import FILLED, column_errors, filled_table, outliers, the_models
from pages.shared.ui.import_view import import_view
from pages.shared.ui.shortcuts import OwnFile
from pages.shared.ui.solver_page import MATHEMATICS, SolverPage

page = SolverPage(TableScene, OwnFile("table", "Upload a table", {"data": "upload"}, FILLED))
page.settings.tab = page.settings.tab or FILLED
with st.sidebar:
    page.controls.show("data")
    if page.scene.source == "upload":
        page.controls.upload("table", "A table with blanks", tab=FILLED)
    page.controls.show("example.*")
import_view(page)

example = "These homes are generated. " if page.scene.source == "example" else ""
page.prepare(
    f"{example}Each blank is guessed from the rest of its row, by the model that best guessed "
    "known cells when they were hidden."
)
with st.container():  # always there, as a new element would rebuild the player
    page.tabs(
        {
            FILLED: filled_table,
            "Each column's error": column_errors,
            "Suspected outliers": outliers,
            MATHEMATICS: the_models,
        }
    )
st.markdown("**How the fit went**")
page.show_player()
