"""How nearly random measurements, and sampled entries, keep a low-rank matrix's length."""

from ...experiments.analyses.isometry import compare
from ...scenes.sensing import SensingScene
from ..charts import COLOURS
from ..traces import Chart
from .parts import BELOW, Part, chart, column, note, words

SAMPLES = 200


def isometry(scene: SensingScene) -> Part:
    ratios = compare(scene.operator, scene.rank, SAMPLES, scene.random("isometry"))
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
    x, layout = "Squared length kept: ‖A(X)‖² / ‖X‖²", {"barmode": "overlay", "legend": BELOW}
    return column(
        words(
            "Measurements can tell low-rank matrices apart if they nearly keep the length of each: "
            "that is **restricted isometry**. δ is the furthest that the ratio below gets from 1. "
            "A **spiky** matrix is packed into a few rows and columns; an **incoherent** one is "
            "spread evenly."
        ),
        chart(Chart(traces, x, "Matrices", 340, layout)),
        note(
            f"{SAMPLES} random matrices of rank {scene.rank} each. As many entries are sampled as "
            "there are measurements, and scaled up by the share that is sampled. Each δ is only a "
            "**lower bound**: the worst case over all matrices of that rank is far larger."
        ),
    )
