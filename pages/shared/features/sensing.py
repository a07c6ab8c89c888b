"""The Sensing page's tab."""

import streamlit as st

from core.display.charts import COLOURS
from core.experiments.analyses.isometry import compare
from core.scenes.sensing import SensingScene

from ..ui.figures import show_figure
from ..ui.solver_page import SolverPage

SAMPLES = 200


def restricted_isometry(page: SolverPage[SensingScene]) -> None:
    scene = page.scene
    ratios = page.playback.remember(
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
