"""The Images page's download and tabs."""

from functools import partial

import streamlit as st

from core.display.views.pictures import (
    beside_original,
    filtered,
    results,
    what_patches_share,
    where_patches_are,
)
from core.errors import InputError
from core.experiments.analyses.patch_group import patch_group, strongest_edge
from core.scenes.pictures import PictureScene

from ..ui.downloads import download_shown
from ..ui.figures import show_chart
from ..ui.jobs import Job, follow
from ..ui.messages import complain
from ..ui.solver_page import SolverPage
from ..ui.view import show_part


def offer_result(page: SolverPage[PictureScene]) -> None:
    scene = page.scene
    download_shown(
        "Download the result",
        "result.png",
        page.playback,
        lambda shown: scene.as_picture(shown.estimate).encode(),
    )
    if scene.reduction:
        st.caption("The Repair page works at full size.")


def compare_filters(page: SolverPage[PictureScene]) -> None:
    scene, playback = page.scene, page.playback
    ours = list(results(scene, playback.runs)) if playback.finished else []
    job = playback.remember("filters", lambda: Job(filtered(scene)))
    follow(job, lambda: show_part("filters", beside_original(scene, [*ours, *job.items])))


def similar_patches(page: SolverPage[PictureScene]) -> None:
    scene = page.scene
    damaged = scene.damaged()
    height, width = damaged.shape[:2]

    spot = f"spot in {scene.source}"
    x, y = page.notes.get(spot) or strongest_edge(scene.original)
    try:
        group = patch_group(damaged, min(round(y), height - 1), min(round(x), width - 1))
    except InputError as error:
        complain(error)
        return
    picture, stack = st.columns(2)
    with picture:
        clicked = partial(page.notes.set, spot)
        show_chart("patch picture", where_patches_are(damaged, group), clicked)
    with stack:
        st.caption("Click the picture to mark another spot.")
        show_part("patches", what_patches_share(group))
