"""Alquier's four priors: their shapes, the pull that each exerts, and what it does."""

from functools import cache

import numpy as np

from ...experiments.analyses.priors import (
    COLUMNS,
    RANK,
    REAL_SIZE,
    SIDE,
    Trial,
    density,
    point_masses,
    try_each_prior,
)
from ..charts import COLOURS
from ..traces import GREY, Chart, line
from .parts import BELOW, Part, chart, choice, column, note, row, titled, words

GAMMAS = np.geomspace(1e-3, 10, 400)
HEIGHT = 270
WHY = {
    "fixed": "Every column has the same γ, so the pull is the same however small a column gets. "
    "Nothing singles a column out: the spare ones stay large, and fit noise.",
    "inverse-gamma": "Most of the chance is on a small γ, but a long tail allows a large one. A "
    "column that shrinks draws a smaller γ, which pulls harder, which shrinks it further. A real "
    "column sits far out in the tail, and is hardly pulled at all.",
    "gamma": "The chance is packed round one small γ, with a short tail. The pull still grows as "
    "a column shrinks, so spare columns collapse. But it fades only slowly as a column grows, so "
    "real columns are shrunk too.",
    "discrete": "γ is either tiny (the spike) or large (the slab), so the pull is a switch: hard "
    "below a certain size, and gentle above. A column seldom crosses over, which is why our "
    "sampler starts the spare ones in the spike.",
}


@cache
def priors() -> Part:
    trials = try_each_prior()
    colours = dict(zip(WHY, (COLOURS[place] for place in (0, 1, 4, 6)), strict=True))
    shapes = {name: chart(_shape(name, trials[name], colours[name])) for name in WHY}
    options = {"All four": row(*shapes.values())}
    for name, why in WHY.items():
        trial = trials[name]
        options[name.capitalize()] = column(
            row(
                shapes[name],
                chart(_pull(name, trials, colours[name])),
                chart(_columns(trial, colours[name])),
            ),
            words(
                f"{why} **{trial.active} of the {COLUMNS} columns stay on**, and the error is "
                f"{trial.error:.1%}."
            ),
        )
    return column(
        words(
            "The matrix is a product of two factors, with more columns than it needs. Each column "
            "has a variance **γ** (gamma), and is pulled towards zero with a strength of 1/γ. A "
            "**prior** says which values of γ are likely before any data are seen. Pick one to see "
            "whether it can switch a spare column off."
        ),
        choice("Prior", options),
        note(
            f"Computed on an example of its own: a noisy {SIDE} × {SIDE} matrix of rank {RANK}, "
            f"with the constants that the Gibbs sampler sets for it. A column's size is the mean "
            "square of its entries in both factors; the dotted line is that of a real column."
        ),
    )


def _logarithmic(title: str) -> dict[str, object]:
    return {"title": title, "type": "log", "range": np.log10(GAMMAS[[0, -1]]), "dtick": 1}


def _shape(name: str, trial: Trial, colour: str) -> Chart:
    if masses := point_masses(trial.prior):
        traces = [
            line("", [gamma, gamma], [0, chance], colour, marker={"size": [0, 10], "opacity": 1})
            for gamma, chance in masses.items()
        ]
        y: dict[str, object] = {"title": "Probability", "range": [0, 1.1]}
    else:
        heights = np.maximum(density(trial.prior, GAMMAS), 1e-9)
        traces = [line("", GAMMAS, heights, colour, mode="lines", fill="tozeroy")]
        y = {"title": "Density of log₁₀ γ", "type": "log", "range": [-8, 1.5], "dtick": 2}
    real = {"type": "line", "x0": REAL_SIZE, "x1": REAL_SIZE, "yref": "paper", "y0": 0, "y1": 1}
    real |= {"line": {"color": GREY, "dash": "dot", "width": 1}, "layer": "below"}
    layout = titled(f"The {name} prior", showlegend=False, shapes=[real])
    return Chart(traces, _logarithmic("Variance γ"), y, HEIGHT, layout)


def _pull(name: str, trials: dict[str, Trial], colour: str) -> Chart:
    sizes, traces = GAMMAS[::4], []
    for other in sorted(trials, key=name.__eq__):  # its own is drawn last
        prior, own = trials[other].prior, other == name
        pulls = prior.mean_precision(prior.size * sizes)
        trace = line(other, sizes, pulls, colour, mode="lines", showlegend=own)
        traces.append(trace if own else trace | {"line": {"color": GREY, "width": 0.7}})
    traces[0] |= {"showlegend": True, "name": "the others", "hoverinfo": "skip"}
    y = {"title": "Mean of 1/γ", "type": "log", "dtick": 1}
    layout = titled("Its pull on a column", legend=BELOW)
    return Chart(traces, _logarithmic("The column's size"), y, HEIGHT, layout)


def _columns(trial: Trial, colour: str) -> Chart:
    sweeps = range(1, len(trial.sizes) + 1)
    traces = [
        {"name": "", "x": sweeps, "y": sizes.round(4), "line": {"color": colour, "width": 1}}
        for sizes in trial.sizes.T
    ]
    layout = titled(f"What the {COLUMNS} columns do", showlegend=False)
    return Chart(traces, "Sweep of the sampler", _logarithmic("Size"), HEIGHT, layout)
