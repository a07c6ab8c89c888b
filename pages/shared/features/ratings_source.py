"""Getting ratings onto the Ratings page, and saying what was made of them."""

from contextlib import suppress
from typing import Any

import numpy as np
import streamlit as st

from core.data.movielens import TERMS, editions
from core.errors import InputError
from core.scenes.ratings import RatingsScene
from core.scenes.upload import read_file

from ..ui.messages import complain, say
from ..ui.page import Page
from ..ui.solver_page import SolverPage

PREVIEW = 8
REPORT = "The data"


def choose_source(page: SolverPage[RatingsScene]) -> None:
    controls = page.controls
    controls.show("data")
    if page.scene.source == "upload":
        controls.upload("ratings", "Text, a workbook, Parquet or a zip", tab="Recommendations")
        with st.expander("Test file and titles"):
            controls.upload("test", "Ratings to test on, instead of a split")
            controls.upload("titles", "Each item's id and title")
    elif page.scene.source == "movielens":
        offer_movielens(page)


def offer_movielens(page: Page[Any]) -> None:
    with st.container():  # always there, so that the uploader keeps its place
        if "movielens" not in page.settings.files:
            _offer_download(page)
    page.controls.upload("movielens", "A MovieLens zip")


def _offer_download(page: Page[Any]) -> None:
    edition = st.selectbox(
        "Edition", editions(page.scene.capacity), format_func=lambda each: each.label
    )
    st.caption(TERMS)
    if st.button("Use the cached copy" if edition.path.exists() else "Download it"):
        bar = st.progress(0.0)
        try:
            page.settings.put("movielens", read_file(edition.download(bar.progress)))
        except InputError as error:
            complain(error)
        else:
            st.rerun()
        bar.empty()


def warn_of_overlap(scene: RatingsScene) -> None:
    # Always there, so that the player keeps its place. The import view reports a bad file.
    with st.container(), suppress(InputError):
        if scene.has_test_file:
            for warning in scene.warnings:
                say(warning)


def show_report(page: SolverPage[RatingsScene]) -> None:
    import pandas as pd

    scene = page.scene
    ratings, test = scene.ratings, scene.parts[1]
    sentences = [
        ratings.summary(),
        f"The solver sees {len(scene.training.ratings):,}, and {len(test):,} are held out."
        if len(test)
        else "None is held out, so only the training error is shown.",
    ]
    if strangers := int(np.count_nonzero(np.minimum(*scene.training.codes_of(test)) < 0)):
        sentences.append(
            f"Of those, {strangers:,} have a user or item with no training rating. They are "
            "predicted from the mean and the known bias, and count in the error."
        )
    say(" ".join(sentences))
    first = ratings.subset(slice(PREVIEW))
    preview = pd.DataFrame({"user": first.users[first.rows], "item": first.items[first.cols]})
    if ratings.titles:
        preview["title"] = preview["item"].map(ratings.titles)
    st.dataframe(preview.assign(rating=first.values), hide_index=True)
