"""The Images page's download and tabs."""

from functools import partial

import numpy as np
import streamlit as st
from PIL import Image

from core.arrays import Floats
from core.display.charts import COLOURS
from core.display.panels import Look, data_uri
from core.display.traces import GREY, bars
from core.errors import InputError
from core.experiments.analyses.filters import centre, ordinary_filters
from core.experiments.analyses.patch_group import patch_group, strongest_edge
from core.linalg.maps import Dense
from core.linalg.svd import truncated_svd
from core.problems.picture import WHITE
from core.running.scoring import picture_scores
from core.scenes.pictures import PictureScene

from ..ui.downloads import download_shown
from ..ui.figures import show_figure
from ..ui.jobs import Job, follow
from ..ui.messages import complain
from ..ui.solver_page import SolverPage

MOST_RANK = 150


def _uri(values: Floats, zoom: int = 1) -> str:
    pixels = Look(0, WHITE).colours(values).repeat(zoom, axis=0).repeat(zoom, axis=1)
    return data_uri(Image.fromarray(pixels), exact=max(values.shape) <= 256)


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
    scene = page.scene
    original = centre(scene.original)

    def scored(name: str, picture: Floats) -> tuple[str, str]:
        return _uri(picture), f"**{name}**  \n{picture_scores(picture, original)}"

    ours = [
        scored(label, centre(run.estimate.to_array().reshape(scene.original.shape)))
        for label, run in page.playback.runs.items()
        if page.playback.finished
    ]
    job = page.playback.remember(
        "filters", lambda: Job(scored(*each) for each in ordinary_filters(scene))
    )

    def draw() -> None:
        with st.container(horizontal=True):
            for image, caption in [(_uri(original), "**Original**"), *ours, *job.items]:
                st.image(
                    image, caption, width=original.shape[1] if original.shape[1] > 150 else 150
                )

    st.caption(
        "The centre of the picture, at true pixels. scikit-image's filters each get the best of "
        "three strengths. Choose the patch algorithm to see low rank at its best on a photograph."
    )
    follow(job, draw)


def rank_slider(page: SolverPage[PictureScene]) -> None:
    scene = page.scene
    (m, n), values = scene.truth.shape, scene.judge.singular_values
    most = min(MOST_RANK, m, n)
    svd = page.playback.remember(
        "svd", lambda: truncated_svd(Dense(scene.truth), most, scene.random("svd"), tolerance=1e-6)
    )
    picture, facts = st.columns(2)
    with facts:
        rank = page.notes.slide(
            "Rank of the clean picture's truncated SVD",
            0,
            most,
            min(10, int(np.count_nonzero(values))),
        )
        approximation = svd.top(rank).matrix().to_array().reshape(scene.original.shape)
        st.markdown(
            f"{picture_scores(approximation, scene.original)}, from {rank * (m + n):,} numbers: "
            f"**{rank * (m + n) / (m * n):.1%}** of the {m * n:,} in the picture."
        )
        shown = values[:most][values[:most] > 0]
        places = np.arange(1, len(shown) + 1)
        traces = [
            bars("Kept", places[:rank], shown[:rank], COLOURS[0]),
            bars("Dropped", places[rank:], shown[rank:], GREY),
        ]
        y = {"title": "Singular value", "type": "log"}
        show_figure("spectrum", traces, "Index", y, barmode="overlay", bargap=0)
    picture.image(_uri(approximation))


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
    side = group.patches.shape[1]
    boxes = [
        {
            "type": "rect",
            "x0": left - 0.5,
            "y0": top - 0.5,
            "x1": left + side - 0.5,
            "y1": top + side - 0.5,
        }
        | {"line": {"color": "#00E0FF" if place else "#FF00C8", "width": 1 if place else 3}}
        for place, (top, left) in reversed(list(enumerate(group.positions)))
    ]
    picture, stack = st.columns(2)
    with picture:
        bare = {"title": "", "visible": False}
        trace = {"type": "image", "source": _uri(damaged), "hoverinfo": "none"}
        layout = {"shapes": boxes, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
        show_figure(
            "patch picture",
            [trace],
            bare,
            bare,
            height=480,
            on_click=partial(page.notes.set, spot),
            **layout,
        )
    with stack:
        st.markdown(
            f"Click a spot. Its {len(group.patches)} most similar patches, as a matrix's rows, "
            f"have **rank {group.rank}** above the noise, apart from their mean."
        )
        with st.container(horizontal=True):
            st.image(_uri(_mosaic(group.patches), 3), "The patches", width=220)
            st.image(_uri(_mosaic(group.shrunk_patches), 3), "After shrinking", width=220)
        places = range(1, len(group.singular_values) + 1)
        traces = [
            bars("Before", places, group.singular_values, GREY),
            bars("After", places, group.shrunk_values, COLOURS[0]),
        ]
        cut = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": group.cut, "y1": group.cut}
        cut |= {"line": {"color": COLOURS[1], "dash": "dash"}, "label": {"text": "noise edge"}}
        show_figure(
            "patch values",
            traces,
            "Index",
            "Singular value",
            height=230,
            barmode="overlay",
            shapes=[cut],
        )


def _mosaic(patches: Floats, across: int = 10) -> Floats:
    spare = [(0, -len(patches) % across), (0, 1), (0, 1)] + [(0, 0)] * (patches.ndim - 3)
    tiles = np.pad(patches, spare, constant_values=np.nan)
    return np.vstack([np.hstack(list(row)) for row in tiles.reshape(-1, across, *tiles.shape[1:])])
