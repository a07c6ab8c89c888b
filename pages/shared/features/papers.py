"""One of the papers' figures, filling in as it is computed."""

from typing import Any

import streamlit as st

from core.data import movielens
from core.experiments.papers.choice import PaperChoice
from core.experiments.papers.figure import Figure, Point, Setup
from core.scenes import SCENES
from core.scenes.upload import read_file

from ..paths import PAGES
from ..player.charts import COLOURS, colour_of
from ..server.trial_queue import share_of_workers
from ..ui.downloads import download_table
from ..ui.figures import GREY, Trace, bars, escaped, line, show_figure
from ..ui.jobs import Job, follow
from ..ui.messages import say
from ..ui.page import Page


def show_paper_figure(page: Page[PaperChoice]) -> None:
    choice = page.scene
    figure, given = choice.figure, choice.files.get("movielens")
    cached = movielens.cached(page.scene.capacity)
    key = figure.name, choice.full, figure.needs_movielens and (given and given.digest, *cached)
    jobs: dict[object, Job[Point]] = page.desk.work(choice.page, None, dict)
    if key not in jobs:
        files = [*map(read_file, cached), *filter(None, [given])] if figure.needs_movielens else []
        setup = Setup(choice.full, {file.name: file for file in files}, share_of_workers())
        jobs[key] = Job(figure.compute(setup), computes=not figure.sweeps)
    job = jobs[key]
    for other in [each for each in jobs if each != key and not jobs[each].finished]:
        jobs.pop(other).stop()  # half-done work holds its matrices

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
            name, settings = figure.scene
            link = SCENES[name](settings, capacity=choice.capacity).form.as_link()
            st.page_link(PAGES[name], label="Watch one of these runs", query_params=link)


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


def _footnote(points: list[Point], finished: bool) -> str:
    sentences = []
    if points or not finished:
        sentences.append("Computed here, just now." if finished else "Computing.")
    if any(point.solver.startswith("svp") for point in points):
        sentences.append(
            "SVP takes the paper's fixed step; its safeguarded run is added where that differs."
        )
    if troubles := dict.fromkeys(f"{each.series}: {each.note}" for each in points if each.note):
        sentences.append(
            f"Crosses and gaps are runs that did not get there ({'; '.join(troubles)})."
        )
    return " ".join(sentences)


def _table(figure: Figure, points: list[Point]) -> Any:
    import pandas as pd

    rows = [(point.series, point.x, point.y, point.note) for point in points]
    return pd.DataFrame(rows, columns=["series", figure.x, figure.y, "note"])
