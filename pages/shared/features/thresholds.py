"""A sweep on the Thresholds page: its controls, and what a click on it opens."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import streamlit as st

from core.experiments.sweeps.plan import Cell, Plan
from core.experiments.sweeps.sweep import Sweep

from ..paths import PAGES
from ..server.trial_queue import share_of_workers
from ..ui.downloads import download_scene, download_table
from ..ui.figures import show_figure
from ..ui.jobs import Job, follow
from ..ui.messages import say
from ..ui.page import Page
from .sweep_charts import (
    boundaries,
    error_curves,
    incoherence_curves,
    phase_diagram,
    x_axis,
    y_axis,
)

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
        verdicts = Counter(sweep.verdict(finding) for finding in sweep.findings.copy().values())
        counts = "".join(f", {count:,} {verdict}" for verdict, count in verdicts.items() if verdict)
        st.caption(f"{state}: {verdicts.total():,} trials{counts}. {_rule(plan)}")
        if refusal := max((each.refusal for each in sweep.findings.copy().values()), default=""):
            say(f"Some trials were refused: {refusal}")

    follow(job, draw, seconds=0.5)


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


def _rule(plan: Plan) -> str:
    if plan.measure != "success":
        return ""
    noise = "" if plan.scene.form.values["noise"] == "none" else " plus the noise level"
    return (
        f"Success is a relative error below {plan.success:g}{noise}, within "
        f"{plan.scene.limits.max_iter or 'the usual'} iterations. A dot marks a cell that was "
        "tried, and a ring one where most trials ran out of iterations. The other cells are "
        "inferred, and bands are 90% intervals for the 50% boundary."
    )


def _planted(sweep: Sweep, solver: str, on_click: Click) -> None:
    plan, legend = sweep.plan, {"orientation": "h", "y": 1, "yanchor": "bottom"}
    diagram, summary = st.columns([3, 2])
    with diagram:
        traces = phase_diagram(sweep, solver)
        show_figure(
            traces=traces,
            x=x_axis(plan),
            y=y_axis(plan),
            height=540,
            legend=legend,
            key="phases",
            on_click=on_click,
        )
    with summary:
        if plan.measure == "success":
            y = {"title": f"Threshold: {x_axis(plan)['title'].lower()}", "rangemode": "tozero"}
            traces = boundaries(sweep)
        elif plan.measure == "incoherence":
            traces, y = (
                incoherence_curves(sweep, solver),
                {"title": "Largest √n max|U|", "rangemode": "tozero"},
            )
        else:
            traces, y = error_curves(sweep, [solver]), {"title": "Relative error", "type": "log"}
        x = x_axis(plan) if plan.measure == "error" else y_axis(plan)["title"]
        show_figure("summary", traces, x, y, height=540, legend=legend)


def _own_data(sweep: Sweep, solver: str, on_click: Click) -> None:
    plan = sweep.plan
    traces = error_curves(sweep, list(plan.scene.solvers))
    show_figure(
        "errors", traces, x_axis(plan), plan.axis.score_title, height=400, on_click=on_click
    )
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
