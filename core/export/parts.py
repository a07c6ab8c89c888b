"""What an exported page shows of a race, a sweep, a repair or a paper's figure."""

from collections.abc import Mapping
from dataclasses import replace
from html import escape

from ..data.picture_file import Picture
from ..display.comparison import differences
from ..display.frames import Ending
from ..display.paper_charts import footnote, paper_chart
from ..display.repairs import before_and_after
from ..display.sweep_charts import own_data_chart, phase_chart, summary_chart, tally
from ..display.traces import Chart
from ..experiments.papers.figure import Figure, Point
from ..experiments.sweeps.sweep import Sweep
from ..scenes import SolverScene
from .document import Part
from .link import Link
from .packs import Pack
from .recording import FILE_BYTES, record

REPAIR_PIXELS = 1_100_000
UNFINISHED = "Saved before it was finished."


def player(scene: SolverScene, endings: Mapping[str, Ending], most_bytes: int = FILE_BYTES) -> Part:
    pack = record(scene, endings, most_bytes)
    return Part("player", pack, {"id": pack.name})


def staged(link: Link, run: Part, pinned: Part | None) -> Part:
    """A player as the link shows it."""
    if pinned and link.pinned:
        changes = differences(link.pinned, link.scene)
        pinned = replace(pinned, options={**pinned.options, "changes": changes})
    return replace(run, options={**run.options, **link.player_options()}, pinned=pinned)


def words(text: str) -> Part:
    return Part("lesson", Pack.of({"html": f"<p>{escape(text)}</p>"}))


def heading(text: str) -> Part:
    return Part("lesson", Pack.of({"html": f"<h2>{escape(text)}</h2>"}))


def chart(figure: Chart, half: bool = False) -> Part:
    return Part("figure", Pack.of(figure.message()), half=half)


def sweep_parts(sweep: Sweep, finished: bool = True) -> list[Part]:
    plan, note = sweep.plan, words(tally(sweep) if finished else f"{UNFINISHED} {tally(sweep)}")
    if not plan.planted:
        return [chart(own_data_chart(sweep)), note]
    solvers = list(plan.scene.solvers)
    charts = [phase_chart(sweep, each).titled(f"Cells of {each}") for each in solvers]
    if plan.measure == "success":  # one summary has them all
        charts.append(summary_chart(sweep, solvers[0]))
    else:
        charts += [summary_chart(sweep, each).titled(each) for each in solvers]
    return [*(chart(each, half=True) for each in charts), note]


def repair_parts(before: Picture, after: Picture) -> list[Part]:
    span = before.visible_span
    shown = before.reduced(REPAIR_PIXELS), after.reduced(REPAIR_PIXELS)
    reduced = "Reduced from {} × {} to {} × {} pixels.".format(*before.size, *shown[0].size)
    note = [words(reduced)] if shown[0].size != before.size else []
    return [Part("compare", Pack.of(before_and_after(*shown, span))), *note]


def paper_parts(figure: Figure, points: list[Point], finished: bool = True) -> list[Part]:
    found = figure.conclusions(points) if finished else [UNFINISHED]
    return [
        words(figure.about),
        chart(paper_chart(figure, points)),
        *map(words, found),
        words(footnote(points)),
    ]
