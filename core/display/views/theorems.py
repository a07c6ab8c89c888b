"""Theorems 1.1 and 1.2 of Jain, Meka & Dhillon: their hypotheses, and their bounds over a run."""

from functools import cache

import numpy as np

from ...errors import InputError
from ...experiments.analyses.guarantees import (
    LIMIT,
    RANK,
    SIDE,
    Curves,
    contraction,
    exact_example,
    noise_factor,
    promised,
)
from ...experiments.analyses.isometry import length_ratios, worst_found
from ...problems.entries import Entries
from ...scenes.known import KnownTruth
from ...seeds import stream
from ...solvers.svp import SVP
from ..charts import COLOURS
from ..traces import GREY, Chart, line
from .parts import BELOW, Part, Runs, chart, choice, column, note, row, slider, titled, words

COUNTS = 100, 400, 800, 1600, 3200, 6400, 12800
NOISE = 0.01
HYPOTHESES = (
    "**Suppose** three things. The hidden matrix X* has rank at most k. For every matrix X of rank "
    "up to 2k, the measurements A(X) keep its sum of squares ‖X‖² to within a share **δ < 1/3**. "
    "And SVP takes the step 1/(1 + δ)."
)
WITHOUT_NOISE = (
    "**Theorem 1.1.** If the data are b = A(X*), each step multiplies the squared residual "
    "‖A(X) − b‖² by at most 2δ/(1 − δ), which is less than 1. So X tends to X*."
)
WITH_NOISE = (
    "**Theorem 1.2.** If b = A(X*) + e, with noise e, the squared residual falls geometrically "
    "until it is within a constant C times ‖e‖². So X ends about as near X* as the noise allows."
)
SOURCE = (
    "From Jain, Meka and Dhillon (2010). δ is the restricted isometry constant. The bounds "
    "repeat the paper's one-step inequality, which gives C = (1 + δ)²/(1 − 3δ)²."
)
Bounds = dict[str, tuple[Curves, str, str]]  # by name, with a colour and a dash


def theorems(scene: KnownTruth, runs: Runs) -> Part:
    options = {"This run": _this_run(scene, runs), "A case where they hold": _examples()}
    return column(words(HYPOTHESES), choice("Show", options), note(SOURCE))


def theorem_example() -> Part:
    return column(words(HYPOTHESES), _examples(), note(SOURCE))


def _this_run(scene: KnownTruth, runs: Runs) -> Part:
    if not (run := runs.get(SVP.label)):
        raise InputError(scene.declined[SVP.label])
    operator, rng, rank = scene.problem.operator, scene.random("isometry"), run.solver.rank or 1
    typical = float(np.abs(length_ratios(operator, 2 * rank, 0, 20, rng) - 1).max())
    found = max(typical, worst_found(operator, 2 * rank, rng))
    values, (clean, noisy) = scene.judge.singular_values, scene.values
    sizes = float(np.linalg.norm(values)), float(np.linalg.norm(noisy - clean))
    bounds = {
        f"Bound if δ were {delta:.2f}, {source}": (
            promised(delta, scene.problem, *sizes, run.iteration),
            colour,
            "dot",
        )
        for delta, source, colour in (
            (typical, "as random matrices suggest", COLOURS[0]),
            (found, "the worst found", GREY),
        )
        if delta < 1
    }
    true_rank = np.count_nonzero(values)
    step = float(np.asarray(run.step.details.get("step", 0.0))) * operator.gain
    sampled = isinstance(operator, Entries)
    checks = [
        f"**Rank: {'holds' if true_rank <= rank else 'fails'}.** X* has rank {true_rank}, and k "
        f"is {rank}.",
        _isometry_check(found, min(2 * rank, *operator.shape), sampled),
        f"**Step: cannot be checked** without knowing δ. The run's last was {step:.3g}"
        f"{'/p, with p the share sampled' if sampled else ''}.",
    ]
    return column(
        words(WITH_NOISE if sizes[1] > 1e-12 * sizes[0] else WITHOUT_NOISE),
        _charts(Curves.of(run), bounds),
        row(*map(words, checks)),
        words(
            "**So nothing is guaranteed here**, and the run may cross a dotted line. That does not "
            "mean that it must fail: SVP usually works far beyond what is proved."
        ),
    )


def _isometry_check(found: float, rank: int, sampled: bool) -> str:
    if found < LIMIT:
        return (
            f"**δ < 1/3: not known.** A search found no matrix of rank {rank} that is changed by "
            f"more than {found:.2f}. That is only an estimate from below."
        )
    why = " The paper itself says that sampled entries do not meet it." if sampled else ""
    return (
        f"**δ < 1/3: fails.** A search found a matrix of rank {rank} that shows δ ≥ "
        f"{np.floor(100 * found) / 100:.2f}.{why}"
    )


@cache
def _examples() -> Part:
    cases = {"Without noise": (WITHOUT_NOISE, 0.0), f"With {NOISE:.0%} noise": (WITH_NOISE, NOISE)}
    options = {
        name: column(
            words(statement),
            slider("Measurements", {f"{d:,}": _example(d, noise) for d in COUNTS}, start=4),
        )
        for name, (statement, noise) in cases.items()
    }
    return column(
        choice("Noise", options),
        note(
            f"A {SIDE} × {SIDE} matrix of rank {RANK}: so small that δ can be computed exactly. It "
            f"has only {SIDE**2} entries, so see how many random measurements the hypothesis needs."
        ),
    )


def _example(count: int, noise: float) -> Part:
    example = exact_example(count, noise, stream(count, "theorems"))
    delta = example.delta
    if delta < LIMIT:
        settles = f", until it nears C = {noise_factor(delta):.3g} times ‖e‖²" if noise else ""
        verdict = (
            "the hypotheses hold**, so the run must stay under the bound. That falls by a factor "
            f"of {'about ' if noise else ''}{contraction(delta):.2f} a step{settles}."
        )
    else:
        bound = "no longer falls" if example.bound else "does not even exist"
        verdict = f"the hypothesis fails.** The bound {bound}, and nothing is promised."
    bounds = {"The bound": (example.bound, COLOURS[0], "dash")} if example.bound else {}
    charts = _charts(example.run, bounds, lowest=-7 if noise else -14)
    return column(words(f"**δ = {delta:.3f}: {verdict}"), charts)


def _charts(run: Curves, bounds: Bounds, lowest: float | None = None) -> Part:
    """`lowest` is the power of ten at the foot of the charts."""
    charts = []
    for field, title, axis in (
        ("residuals", "Residual: the misfit to the measurements", "‖A(X) − b‖² / ‖b‖²"),
        ("errors", "Error: the distance from the truth", "‖X − X*‖² / ‖X*‖²"),
    ):
        traces = [
            line(name, curves.iterations, getattr(curves, field), colour, dash, mode="lines")
            for name, (curves, colour, dash) in {
                "SVP": (run, SVP.colour, "solid"),
                **bounds,
            }.items()
        ]
        powers = np.log10(np.maximum(getattr(run, field), 1e-30))
        span = [lowest or powers.min() - 2, powers.max() + 2]
        y = {"title": axis, "type": "log", "range": span}
        charts.append(
            chart(Chart(traces, "Iteration", y, 300, titled(title, legend=BELOW, showlegend=True)))
        )
    return row(*charts)
