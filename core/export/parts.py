"""What an exported page shows of a race, a sweep or a paper's figure."""

from collections.abc import Mapping
from html import escape
from typing import Any

from ..display.frames import Ending
from ..display.paper_charts import footnote, paper_chart
from ..display.sweep_charts import own_data_chart, phase_chart, summary_chart, tally
from ..display.traces import Chart
from ..experiments.papers.figure import Figure, Point
from ..experiments.sweeps.sweep import Sweep
from ..scenes import SolverScene
from .document import Part
from .packs import Pack
from .recording import FILE_BYTES, record


def player(scene: SolverScene, endings: Mapping[str, Ending], most_bytes: int = FILE_BYTES) -> Part:
    pack = record(scene, endings, most_bytes)
    return Part("player", pack, {"id": pack.name})


def with_options(part: Part, **options: Any) -> Part:
    return Part(part.module, part.pack, {**part.options, **options}, part.pinned, part.half)


def words(text: str) -> Part:
    return Part("lesson", Pack.of({"html": f"<p>{escape(text)}</p>"}))


def chart(figure: Chart, half: bool = False) -> Part:
    return Part("figure", Pack.of(figure.message()), half=half)


def sweep_parts(sweep: Sweep) -> list[Part]:
    plan = sweep.plan
    if not plan.planted:
        return [chart(own_data_chart(sweep)), words(tally(sweep))]
    solvers = list(plan.scene.solvers)
    summarised = solvers[:1] if plan.measure == "success" else solvers  # that one has them all
    named = [(phase_chart(sweep, each), f"Cells of {each}") for each in solvers]
    named += [
        (
            summary_chart(sweep, each),
            " and ".join(solvers) if len(summarised) < len(solvers) else each,
        )
        for each in summarised
    ]
    return [*(chart(figure.titled(name), half=True) for figure, name in named), words(tally(sweep))]


def paper_parts(figure: Figure, points: list[Point], finished: bool = True) -> list[Part]:
    found = figure.conclusions(points) if finished else ["Saved before it was finished."]
    return [
        words(figure.about),
        chart(paper_chart(figure, points)),
        *map(words, found),
        words(footnote(points)),
    ]
