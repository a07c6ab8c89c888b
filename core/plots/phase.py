"""A sweep as a figure for a paper, drawn from its table of trials alone."""

import math
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ..arrays import Floats
from ..display.looks import RunLook, looks_of
from ..experiments.sweeps.plan import MEASURES
from ..experiments.sweeps.recorded import Recorded
from ..experiments.sweeps.rows import edges
from ..experiments.sweeps.sweep import RECOVERED, UNFINISHED
from ..solvers import SOLVERS
from ..solvers.base import Solver
from .canvas import DASHES, SMALL, WIDTH, Canvas, literal, name_axes

if TYPE_CHECKING:
    from matplotlib.artist import Artist

MARKERS = "osD^vP"
GREYS = LinearSegmentedColormap.from_list("success", ["0.62", "1"])  # lines show on all of it
PLAIN = FuncFormatter(lambda value, _: f"{value:g}")


def phase_diagram(trials: pd.DataFrame, caption: bool = True) -> Canvas:
    """The figure of a sweep's trials, as a Matplotlib figure: `savefig` writes SVG, PDF or PNG.

    Without `caption`, the settings are not printed beneath it.
    """
    sweep = Recorded(trials)
    compares = sweep.measure == "success" and len(sweep.solvers) > 1
    count = len(sweep.solvers) + compares if sweep.against else 1
    across = 2 if count == 4 else min(count, 3)
    down, width = math.ceil(count / across), WIDTH if count > 1 else 4.8
    words = textwrap.fill(sweep.caption, int(18.5 * width), break_on_hyphens=False)
    below = 0.115 * len(words.splitlines()) + 0.1 if caption else 0
    height = (3.0 if count == 1 else 2.4) * down + 0.8 + below
    canvas = Canvas(width, height)
    panels = canvas.panels(down, across, sharex=True, sharey=True)
    for unused in panels[count:]:
        unused.remove()
    panels = panels[:count]

    key = _diagrams(canvas, panels, sweep) if sweep.against else _curves(panels[0], sweep)
    for place, axes in enumerate(panels):
        is_lowest = place + across >= count
        y_title = sweep.y_title if place % across == 0 else ""
        name_axes(axes, x=sweep.axis.title if is_lowest else "", y=y_title)
        axes.tick_params(labelbottom=is_lowest)
        _logarithmic(axes, "x")
        if sweep.against:
            axes.set_title(literal([*sweep.solvers, "Together"][place]), fontsize=SMALL + 1)

    # The key and the caption are stacked at the foot, and the panels keep clear of them.
    columns = 2
    key_height = 0.165 * math.ceil(len(key) / columns) + 0.1
    canvas.set_figheight(height := height - 0.5 + key_height)
    canvas.legend(
        key.values(),
        map(literal, key),
        loc="lower center",
        bbox_to_anchor=(0.5, below / height),
        ncols=columns,
        fontsize=SMALL,
        frameon=False,
        borderaxespad=0,
        handlelength=2.6,
    )
    if caption:
        canvas.text(0.01, 0.04 / height, literal(words), fontsize=6.5, color="0.25", va="bottom")
    foot = (below + key_height) / height
    canvas.set_layout_engine("constrained", rect=(0, foot, 1, 1 - foot))
    return canvas


def _diagrams(canvas: Canvas, panels: list[Axes], sweep: Recorded) -> dict[str, "Artist"]:
    """Draws each solver's panel, then the one that compares them; gives the key."""
    key: dict[str, Artist] = {}
    for place, (solver, (colour, dash)) in enumerate(_looks(sweep).items()):
        cells = _cells(panels[place], sweep, solver)
        if sweep.measure == "success":
            style = {"color": colour, "ls": DASHES[dash], "marker": MARKERS[place % len(MARKERS)]}
            for axes in dict.fromkeys([panels[place], panels[-1]]):
                key |= _boundary(axes, sweep, solver, style)
    if sweep.measure == "success":
        key["90% band of the 50% boundary"] = Patch(color="0.4", alpha=0.3, lw=0)
    for (name, limit), dash in zip(sweep.limits.items(), ("--", ":"), strict=False):
        for axes in panels:
            (key[name],) = axes.plot(limit, sweep.ys, dash, color="black", lw=1, marker="")
    key["Tried; other cells are inferred"] = Line2D([], [], color="0.3", ls="", marker=".", ms=3)
    if (sweep.share_of(UNFINISHED) > 0.5).any():
        key["Most trials out of iterations"] = Line2D([], [], **_RING)

    title = "log₁₀ error" if sweep.measure == "error" else MEASURES[sweep.measure]
    bar = canvas.colorbar(cells, ax=panels, aspect=35, shrink=0.8, pad=0.02)
    bar.set_label(title, fontsize=SMALL + 1)
    bar.ax.tick_params(labelsize=SMALL)
    first = panels[0]
    if sweep.is_logarithmic:
        _logarithmic(first, "y")
    elif len(sweep.ys) <= 12:
        first.set_yticks(sweep.ys, [f"{y:g}" for y in sweep.ys])
    first.set_xlim(*edges(sweep.xs, True)[[0, -1]])
    first.set_ylim(*edges(sweep.ys, sweep.is_logarithmic)[[0, -1]])
    return key


_RING: dict[str, Any] = {
    "color": "0.2",
    "ls": "",
    "marker": "o",
    "ms": 4,
    "mfc": "none",
    "mew": 0.6,
}


def _cells(axes: Axes, sweep: Recorded, solver: str) -> QuadMesh:
    found: Any
    colours: Any
    if sweep.measure == "success":
        found, colours, scale = sweep.share_of(RECOVERED), GREYS, Normalize(0, 1)
    elif sweep.measure == "error":
        found = sweep.cells["error"].median().clip(1e-6, 1).map(np.log10)
        colours, scale = "YlGnBu", Normalize(-6, 0)
    else:
        found = sweep.cells["incoherence"].max()
        colours, scale = "YlGnBu", Normalize(1, max(2, found.max()))
    grid: Floats = np.full((len(sweep.ys), len(sweep.xs)), np.nan)
    for y, row in found[solver].groupby(level=0):
        tried = np.log(row.index.get_level_values(1))
        grid[sweep.ys.index(y)] = np.interp(np.log(sweep.xs), tried, row)
    unfinished = sweep.share_of(UNFINISHED)[solver] > 0.5
    ys, xs = np.transpose(unfinished.index.to_list())
    axes.plot(xs, ys, ".", color="0.3", ms=1.5)
    axes.plot(xs[unfinished], ys[unfinished], **_RING)
    sides = edges(sweep.xs, True), edges(sweep.ys, sweep.is_logarithmic)
    # Edges in the cells' own colours, or viewers of PDF show hairlines between them.
    return axes.pcolormesh(*sides, grid, cmap=colours, norm=scale, edgecolors="face", lw=0.2)


def _boundary(axes: Axes, sweep: Recorded, solver: str, style: Any) -> dict[str, "Artist"]:
    found = sweep.boundary[sweep.boundary["solver"] == solver]
    ys, constant = found[sweep.against], found["C"].iloc[0]
    axes.fill_betweenx(ys, found["low"], found["high"], color=style["color"], alpha=0.3, lw=0)
    (line,) = axes.plot(found["middle"], ys, lw=1.4, ms=3, **style)
    if found["middle"].isna().all():
        return {f"{solver}: no boundary in this range": line}
    law = f": p ≈ {constant:.2f} k log(n) / n" if np.isfinite(constant) else ""
    return {solver + law: line}


def _curves(axes: Axes, sweep: Recorded) -> dict[str, "Artist"]:
    """For a picture or ratings, which have no rows."""
    errors, key = sweep.cells["error"].median(), {}
    for solver, (colour, dash) in _looks(sweep).items():
        curve = errors[solver]
        (key[solver],) = axes.plot(curve.index, curve, color=colour, ls=DASHES[dash], marker="o")
    return dict(key)


def _looks(sweep: Recorded) -> dict[str, RunLook]:
    known = {kind.label: kind for kind in SOLVERS}
    kinds = [known.get(label.partition(", ")[0], Solver) for label in sweep.solvers]
    return dict(zip(sweep.solvers, looks_of(kinds), strict=True))


def _logarithmic(axes: Axes, which: str) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_data_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter(PLAIN)
    axis.set_minor_formatter(NullFormatter())
