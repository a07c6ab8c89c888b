"""A sweep on the Thresholds page: its controls, and what a click on it opens."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.display.sweep_charts import own_data_chart, phase_chart, summary_chart, tally, y_axis
from core.experiments.sweeps.plan import Cell, Plan
from core.experiments.sweeps.sweep import Sweep
from core.export.parts import sweep_parts

from ..paths import PAGES
from ..server.trial_queue import share_of_workers
from ..ui.downloads import download, download_scene, download_table
from ..ui.figures import show_chart
from ..ui.jobs import Job, follow
from ..ui.messages import say
from ..ui.page import Page
from ..ui.takeaway import download_html

PATIENCE = 60  # seconds; a sweep that is likely to take longer waits for Start
Click = Callable[[list[Any]], None]


class Sweeping:
    def __init__(self, plan: Plan, waiting: bool) -> None:
        self.sweep, workers = Sweep(plan), share_of_workers()
        seconds, self.cost = self.sweep.forecast(workers.count)
        self.clicked: Cell | None = None  # a trial to go and watch
        self.job = Job(self.sweep.run(workers), computes=False)
        self.job.stopped = waiting or seconds > PATIENCE
        self.job.worker.renew()  # while the page is still being drawn

    def click(self, point: list[Any]) -> None:
        self.clicked = Cell(*point) if len(point) == len(Cell._fields) else None

    def stop(self) -> None:
        self.job.stop()


def sweeping_of(page: Page[Plan]) -> Sweeping:
    plan = page.scene
    return page.desk.work(plan.page, plan.identity, lambda: Sweeping(plan, page.settings.waiting))


def show_sweep(page: Page[Plan], sweeping: Sweeping) -> None:
    sweep, job, plan = sweeping.sweep, sweeping.job, sweeping.sweep.plan
    solvers = list(plan.scene.solvers)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = ("Resume" if job.items else "Start") if job.stopped else "Stop"
        st.button(label, type="primary", disabled=job.finished, on_click=job.toggle)
        if job.worker.failure:
            st.button("Try again", on_click=page.desk.drop, args=(plan.page,))
        _picker(page)
        download_table("Export CSV", "threshold.csv", sweep.table)
        with st.popover("Save the figure"):
            for kind in "PDF", "SVG", "PNG":
                download(kind, f"threshold.{kind.lower()}", partial(_figure, sweep, kind.lower()))
        download_html("threshold", page, lambda: sweep_parts(sweep, job.succeeded))
        download_scene(plan, lambda: plan.trial_files)
        solver = solvers[0]
        if plan.planted and len(solvers) > 1:
            solver = page.notes.one_of("Cells of", solvers, label_visibility="collapsed", width=220)
        st.caption(sweeping.cost, width="content")

    def draw() -> None:
        if cell := sweeping.clicked:
            sweeping.clicked = None
            _open(page, cell)
        # Before the charts, so that it never says Finished beneath those of a moment before.
        state = "Finished" if job.finished else "Stopped" if job.stopped else "Running"
        (_planted if plan.planted else _own_data)(sweep, solver, sweeping.click)
        st.caption(f"{state}: {tally(sweep)}")
        if refusal := max((each.refusal for each in sweep.findings.copy().values()), default=""):
            say(f"Some trials were refused: {refusal}")

    follow(job, draw, seconds=0.5)


def _figure(sweep: Sweep, kind: str) -> bytes:
    from core.plots.phase import phase_diagram

    return phase_diagram(sweep.table()).to_bytes(kind)


def _picker(page: Page[Plan]) -> None:
    """What a click on a cell does, for the keyboard."""
    plan, notes, row = page.scene, page.notes, 0
    with st.popover("Watch a trial"):
        solver = notes.one_of("Of", list(plan.scene.solvers))
        if plan.planted:
            y = notes.one_of(
                y_axis(plan)["title"], plan.ys, format_func=f"{plan.against} {{}}".format
            )
            row = plan.ys.index(y)
        column = plan.xs.index(notes.one_of(plan.axis.title, plan.xs))
        if st.button("Watch it"):
            _open(page, Cell(solver, row, column, 0))


def _planted(sweep: Sweep, solver: str, on_click: Click) -> None:
    diagram, summary = st.columns([3, 2])
    with diagram:
        show_chart("phases", phase_chart(sweep, solver), on_click)
    with summary:
        show_chart("summary", summary_chart(sweep, solver))


def _own_data(sweep: Sweep, solver: str, on_click: Click) -> None:
    plan = sweep.plan
    show_chart("errors", own_data_chart(sweep), on_click)
    with st.container(horizontal=True, gap="xsmall"):
        for column, findings in sweep.line(solver, 0).items():
            if thumbnail := next(iter(findings.values())).thumbnail:
                st.image(f"data:image/jpeg;base64,{thumbnail}", f"{plan.xs[column]:.0%}", width=106)


def _open(page: Page[Plan], cell: Cell) -> None:
    """Go to the page that plays this trial, with its solver first."""
    plan = page.scene
    names = [solver.name for solver in plan.scene.solvers.values()]
    first = plan.scene.solvers[cell.solver].name
    rivals = [name for name in dict.fromkeys(names) if name != first]
    settings = page.desk.settings(plan.subject)
    chosen = plan.settings(cell) | {"solver": first, "rivals": rivals}
    settings.open(chosen, plan.trial_files or None)
    settings.came_from = plan.page, "Back to the sweep"
    st.switch_page(PAGES[plan.subject.page])
