"""Recover a matrix from random linear measurements."""

import streamlit as st

from core.experiments.isometry import compare
from core.scenes import SensingScene
from pages.shared.charts import COLOURS
from pages.shared.figures import show_figure
from pages.shared.lab import Lab

SAMPLES = 200

lab = Lab(SensingScene)
with st.sidebar:
    lab.controls.show("target")
    if lab.scene.target == "upload":
        lab.controls.upload("picture", "A picture; it is made grey, and reduced")
    lab.controls.show("measurements", "ratio", "solver", "rivals", "matrix.rank", "rank")

playback = lab.play(
    "Each measurement mixes every entry. A few for each degree of freedom are enough, however "
    "many entries there are."
)


def restricted_isometry() -> None:
    scene = lab.scene
    ratios = scene.remember(
        "isometry", lambda: compare(scene.operator, scene.rank, SAMPLES, scene.random("isometry"))
    )
    traces = [
        {
            "type": "histogram",
            "x": values,
            "name": f"{name}: δ ≥ {abs(values - 1).max():.2f}",
            "xbins": {"start": 0, "size": 0.04},
            "marker": {"color": colour},
            "opacity": 0.65,
        }
        for (name, values), colour in zip(ratios.items(), COLOURS, strict=False)
    ]
    show_figure("isometry", traces, "‖A(X)‖² / ‖X‖²", "Matrices", barmode="overlay")
    st.caption(
        f"{SAMPLES} random matrices of rank {scene.rank} each; entries are sampled as often as "
        "there are measurements, and scaled by 1/p. Each δ is only a **lower bound** on the "
        "isometry constant, which is the worst case over all matrices of that rank and is far "
        "larger. Random measurements treat spiky matrices like any other; sampled entries do not."
    )


lab.details(playback, {"Restricted isometry": restricted_isometry})
