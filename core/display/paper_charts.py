"""The Papers page's figures."""

import math

from ..experiments.papers.figure import Figure, Point
from ..solvers import SOLVERS
from .charts import COLOURS, colour_of
from .traces import GREY, Chart, Trace, bars, escaped, line

MOST_TICKS = 8


def paper_chart(figure: Figure, points: list[Point]) -> Chart:
    named = any(isinstance(point.x, str) for point in points)
    x: Trace = {"title": figure.x, "type": "log" if figure.log_x else "linear"}
    y: Trace = {"title": figure.y, "type": "log" if figure.log_y else "linear"}
    if named:
        x["type"] = "category"
    elif len(places := {point.x for point in points}) <= MOST_TICKS:
        x |= {"tickvals": sorted(places), "tickformat": "~g"}
    heights = [point.y for point in points if 0 < point.y < math.inf]
    if figure.log_y and heights and max(heights) < 1000 * min(heights):
        y |= {"dtick": "D2", "tickformat": "~g"}  # 1, 2 and 5, written out
    return Chart(_traces(points, named), x, y, 480, {"showlegend": True})


def _traces(points: list[Point], as_bars: bool) -> list[Trace]:
    traces = []
    for place, name in enumerate(dict.fromkeys(point.series for point in points)):
        own = [point for point in points if point.series == name]
        x, y = [point.x for point in own], [point.y for point in own]
        reference = own[0].reference
        colour = (
            GREY
            if reference
            else colour_of(own[0].solver)
            if own[0].solver
            else COLOURS[place % len(COLOURS)]
        )
        dash = "dot" if reference else "dash" if "safeguarded" in name else "solid"
        marker = {
            "symbol": ["x" if point.note else "circle" for point in own],
            "size": 0 if reference else 9 if len(own) < 20 else 4,
        }
        hover = [point.note for point in own]
        traces.append(
            bars(name, escaped(x), y, colour)
            if as_bars
            else line(name, x, y, colour, dash, marker=marker, text=hover)
        )
    return traces


def footnote(points: list[Point]) -> str:
    sentences = []
    if any(point.solver.startswith("svp") for point in points):
        sentences.append(
            "SVP takes the paper's fixed step. Where that overshoots, a safeguarded run is added, "
            "which halves its step whenever the misfit rises."
        )
    if troubles := dict.fromkeys(f"{each.series}: {each.note}" for each in points if each.note):
        sentences.append(
            f"Crosses and gaps are runs that did not get there ({'; '.join(troubles)})."
        )
    return " ".join(sentences)


def methods(points: list[Point]) -> str:
    """What each one in the figure does, as a Markdown list."""
    names = {point.solver for point in points}
    kinds = (kind for kind in SOLVERS if kind.name in names)
    return "\n".join(f"- **{kind.label}.** {kind.summary()}" for kind in kinds)
