"""One of the papers' figures, filling in as it is computed."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from core.capacity import ALONE, capacity
from core.data import movielens
from core.experiments.papers import ALQUIER, FIGURES, SVP_PAPER
from core.experiments.papers.figure import Figure, Point, Setup
from core.options import Option
from core.scenes.form import Form
from core.scenes.upload import Upload, read_file

from .charts import COLOURS, colour_of
from .crew import crew
from .figures import GREY, Trace, as_text, bars, line, show_figure
from .jobs import Job, follow
from .page import PAGES, say
from .takeaway import download_table

PAPERS = {"svp": "Jain, Meka & Dhillon (2010)", "alquier": "Alquier (2014)"}
SIZES = {"quick": "Quick: seconds", "paper": "The paper's: up to an hour"}


class PaperChoice:
    def __init__(self, settings: Mapping[str, Any], files: Mapping[str, Upload]) -> None:
        self.form, self.files = Form(settings), files
        svp = self.form.word("paper", "svp", PAPERS, Option("Paper", "")) == "svp"
        titles = {
            each.name: f"{each.name.replace('-', ' ').capitalize()}: {each.title}"
            if svp
            else each.title
            for each in (SVP_PAPER if svp else ALQUIER)
        }
        usual = "1a" if svp else "priors-by-k"
        self.figure = FIGURES[self.form.word("figure", usual, titles, Option("Figure", ""))]
        sizes = SIZES if capacity() is ALONE else {"quick": SIZES["quick"]}
        self.full = self.form.word("size", "quick", sizes, Option("Size", "")) == "paper"


def show_paper_figure(choice: PaperChoice) -> None:
    figure, given = choice.figure, choice.files.get("movielens")
    cached = movielens.cached()
    key = figure.name, choice.full, figure.needs_movielens and (given and given.digest, *cached)
    jobs: dict[object, Job[Point]] = st.session_state.setdefault("figures", {})
    if key not in jobs:
        files = [*map(read_file, cached), *filter(None, [given])] if figure.needs_movielens else []
        setup = Setup(choice.full, {file.name: file for file in files}, crew())
        jobs[key] = Job(figure.compute(setup), computes=not figure.sweeps)
    job = jobs[key]
    for other in [each for each in jobs if each != key and not jobs[each].finished]:
        jobs.pop(other).stopped = True  # half-done work holds its matrices

    def draw() -> None:
        finished, points = job.finished, list(job.items)  # in this order, or some might be missing
        if points or not finished:
            named = any(isinstance(point.x, str) for point in points)
            x = {
                "title": figure.x,
                "type": "category" if named else "log" if figure.log_x else "linear",
            }
            y = {"title": figure.y, "type": "log" if figure.log_y else "linear"}
            y["minorloglabels"] = "complete"
            show_figure("paper", _traces(points, named), x, y, height=480, showlegend=True)
        if finished and not job.worker.failure:
            say(f"Found here. {figure.finding(points)}")
        st.caption(_footnote(points, finished))

    follow(job, draw)
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.worker.failure and not figure.needs_movielens:
            st.button("Try again", on_click=jobs.clear)
        download_table("Export CSV", f"{figure.name}.csv", lambda: _table(figure, job.items))
        if figure.scene:
            page, settings = figure.scene
            link = {name: str(value) for name, value in settings.items()}
            st.page_link(PAGES[page], label="Watch one of these runs", query_params=link)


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
            bars(name, as_text(x), y, colour)
            if as_bars
            else line(name, x, y, colour, dash, marker=marker, text=hover)
        )
    return traces


def _footnote(points: list[Point], finished: bool) -> str:
    troubles = dict.fromkeys(f"{point.series}: {point.note}" for point in points if point.note)
    crosses = f" Crosses and gaps are runs that did not get there ({'; '.join(troubles)})." * bool(
        troubles
    )
    steps = " SVP takes the paper's fixed step; its safeguarded run is added where that differs."
    has_svp = any(point.solver.startswith("svp") for point in points)
    return (
        ("Computed here, just now." if finished else "Computing.") * bool(points or not finished)
        + steps * has_svp
        + crosses
    )


def _table(figure: Figure, points: list[Point]) -> Any:
    import pandas as pd

    rows = [(point.series, point.x, point.y, point.note) for point in points]
    return pd.DataFrame(rows, columns=["series", figure.x, figure.y, "note"])
