"""One SVP step on a grid of numbers: the gradient step and the projection, apart."""

import numpy as np

from ...arrays import Floats
from ...scenes.matrices.tiny import HalfSteps, TinyScene, numerical_rank
from ..traces import Chart, Trace
from .parts import Part, chart, column, note, row, slider, titled

ITERATIONS = *range(1, 11), 15, 20, 30, 60


def svp_step(scene: TinyScene) -> Part:
    options = {}
    for iteration in ITERATIONS:
        step = scene.half_steps(iteration)
        options[str(iteration)] = column(halves(scene, step), note(describe(step)))
    return slider("Iteration", options)


def describe(step: HalfSteps) -> str:
    return f"The step η is {step.eta:.3g}. {step.ending}"


def halves(scene: TinyScene, step: HalfSteps) -> Part:
    stages = {
        "1. The iterate X": step.before,
        "2. Gradient step: only known cells move": step.moved,
        f"3. Projection to rank {scene.rank}: all cells move": step.projected,
    }
    return row(*(chart(_cells(title, values, scene.grid)) for title, values in stages.items()))


def _cells(title: str, values: Floats, known: Floats) -> Chart:
    cells: Trace = {
        "type": "heatmap",
        "z": values,
        "texttemplate": "%{z:.3~g}",
        "textfont": {"size": 17},
        "zmin": min(0, np.nanmin(known)),
        "zmax": 1.5 * np.nanmax(np.abs(known)),
        "colorscale": [[0, "#f7fbff"], [1, "#4292c6"]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    outline = {"type": "rect", "line": {"color": "#D55E00", "width": 3}}
    blanks = [
        outline | {"x0": j - 0.5, "x1": j + 0.5, "y0": i - 0.5, "y1": i + 0.5}
        for i, j in np.argwhere(np.isnan(known))
    ]
    bare = {"showticklabels": False, "showgrid": False, "ticks": ""}
    return Chart(
        [cells],
        bare | {"title": f"Rank {numerical_rank(values)}. The blanks are outlined."},
        bare | {"title": "", "autorange": "reversed"},
        330,
        titled(title, shapes=blanks, margin={"l": 4, "r": 4, "t": 34, "b": 30}),
    )
