"""One of the papers' figures, filling in as it is computed."""

from typing import Any

import streamlit as st

from core.course.prose import to_html
from core.data import movielens
from core.display.paper_charts import footnote, methods, paper_chart
from core.display.views import VIEWS
from core.experiments.papers.choice import PaperChoice
from core.experiments.papers.figure import Figure, Point, Setup
from core.export.parts import paper_parts
from core.scenes import SCENES
from core.scenes.upload import read_file

from ..paths import PAGES
from ..server.trial_queue import share_of_workers
from ..ui.downloads import download_table
from ..ui.figures import show_chart
from ..ui.jobs import Job, follow
from ..ui.lesson_view import show_prose
from ..ui.messages import say
from ..ui.page import Page
from ..ui.takeaway import download_html
from ..ui.view import show_view

EXPLAINED_BY = {"theorem": "theorem-example", "priors": "priors"}  # by a figure's first word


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
            show_chart("paper", paper_chart(figure, points))
        if finished and not job.worker.failure:
            for sentence in figure.conclusions(points):
                say(sentence)
        state = "Computing." if not finished else "Computed here, just now." if points else ""
        st.caption(f"{state} {footnote(points)}")

    follow(job, draw)
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.worker.failure and not figure.needs_movielens:
            st.button("Try again", on_click=jobs.clear)
        download_table("Export CSV", f"{figure.name}.csv", lambda: _table(figure, job.items))
        download_html(
            figure.name, page, lambda: paper_parts(figure, list(job.items), job.succeeded)
        )
        if figure.scene:
            name, settings = figure.scene
            link = SCENES[name](settings, capacity=choice.capacity).form.as_link()
            st.page_link(PAGES[name], label="Watch one of these runs", query_params=link)
    if job.finished and (listed := methods(job.items)):
        show_prose("methods", to_html(listed))
    if name := EXPLAINED_BY.get(figure.name.partition("-")[0], ""):
        st.markdown(f"##### {VIEWS[name].title}")
        show_view(name, choice)


def _table(figure: Figure, points: list[Point]) -> Any:
    import pandas as pd

    rows = [(point.series, point.x, point.y, point.note) for point in points]
    return pd.DataFrame(rows, columns=["series", figure.x, figure.y, "note"])
