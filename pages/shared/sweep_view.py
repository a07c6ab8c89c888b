"""A sweep on the Thresholds page: its controls, and what a click on it opens."""

import json
from collections import Counter
from typing import Any

import streamlit as st

from core.experiments.sweeps.plan import Cell, Plan
from core.experiments.sweeps.sweep import Sweep

from .crew import crew
from .figures import show_figure
from .jobs import Job, follow
from .page import PAGES, say
from .settings import settings_of
from .sweep_charts import (
    boundaries,
    error_curves,
    incoherence_curves,
    phase_diagram,
    x_axis,
    y_axis,
)
from .takeaway import download_scene, download_table

PATIENCE = 60  # seconds; a sweep that is likely to take longer waits for Start


class Sweeping:
    def __init__(self, plan: Plan, identity: str, waiting: bool) -> None:
        self.identity, self.sweep, workers = identity, Sweep(plan), crew()
        seconds, self.cost = self.sweep.forecast(workers.count)
        self.job = Job(self.sweep.run(workers), computes=False)
        self.job.stopped = waiting or seconds > PATIENCE
        self.job.worker.renew()  # while the page is still being drawn


def sweeping_of(plan: Plan, waiting: bool) -> Sweeping:
    identity = json.dumps([plan.form.values, plan.scene.identity], sort_keys=True)
    sweeping: Sweeping | None = st.session_state.get("sweeping")
    if sweeping is None or sweeping.identity != identity:
        if sweeping:
            sweeping.job.stopped = True
            del st.session_state["sweeping"]
        sweeping = st.session_state["sweeping"] = Sweeping(plan, identity, waiting)
    return sweeping


def show_sweep(sweeping: Sweeping) -> None:
    sweep, job, plan = sweeping.sweep, sweeping.job, sweeping.sweep.plan
    with st.container(horizontal=True, vertical_alignment="center"):
        label = ("Resume" if job.items else "Start") if job.stopped else "Stop"
        st.button(label, type="primary", disabled=job.finished, on_click=job.toggle)
        if job.worker.failure:
            st.button("Try again", on_click=st.session_state.__delitem__, args=("sweeping",))
        _picker(plan)
        download_table("Export CSV", "threshold.csv", sweep.table)
        download_scene("thresholds", plan.form, lambda: plan.used)
        solver = next(iter(plan.scene.solvers))
        if plan.planted and len(plan.scene.solvers) > 1:
            solver = st.selectbox(
                "Cells of", plan.scene.solvers, label_visibility="collapsed", width=220
            )
        st.caption(sweeping.cost, width="content")

    def draw() -> None:
        if clicked := st.session_state.pop("clicked trial", None):
            _open(plan, Cell(*clicked))
        # Before the charts, so that it never says Finished beneath those of a moment before.
        state = "Finished" if job.finished else "Stopped" if job.stopped else "Running"
        (_planted if plan.planted else _own_data)(sweep, solver)
        verdicts = Counter(sweep.verdict(finding) for finding in sweep.findings.copy().values())
        counts = "".join(f", {count:,} {verdict}" for verdict, count in verdicts.items() if verdict)
        st.caption(f"{state}: {verdicts.total():,} trials{counts}. {_rule(plan)}")
        if refusal := max((each.refusal for each in sweep.findings.copy().values()), default=""):
            say(f"Some trials were refused: {refusal}")

    follow(job, draw, seconds=0.5)


def _picker(plan: Plan) -> None:
    """What a click on a cell does, for the keyboard."""
    with st.popover("Watch a trial"):
        solver = st.selectbox("Of", plan.scene.solvers)
        row = plan.ys.index(st.selectbox(y_axis(plan)["title"], plan.ys)) if plan.planted else 0
        column = plan.xs.index(st.selectbox(x_axis(plan)["title"], plan.xs))
        if st.button("Watch it"):
            _open(plan, Cell(solver, row, column, 0))


def _rule(plan: Plan) -> str:
    if plan.measure != "success":
        return ""
    noise = " plus the noise level" * (plan.scene.form.values["noise"] != "none")
    return (
        f"Success is a relative error below {plan.success:g}{noise}, within "
        f"{plan.scene.limits.max_iter or 'the usual'} iterations. A dot marks a cell that was "
        "tried, and a ring one where most trials ran out of iterations. The other cells are "
        "inferred, and bands are 90% intervals for the 50% boundary."
    )


def _clickable(key: str) -> dict[str, Any]:
    def note() -> None:
        clicked = st.session_state[key]["click"]
        st.session_state["clicked trial"] = clicked if clicked and len(clicked) == 4 else None

    return {"key": key, "on_click": note}


def _planted(sweep: Sweep, solver: str) -> None:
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
            **_clickable("phases"),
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


def _own_data(sweep: Sweep, solver: str) -> None:
    plan = sweep.plan
    y = "RMSE, grey levels" if plan.page == "images" else "Held-out RMSE"
    traces = error_curves(sweep, list(plan.scene.solvers))
    show_figure(traces=traces, x=x_axis(plan), y=y, height=400, **_clickable("errors"))
    with st.container(horizontal=True, gap="xsmall"):
        for column, findings in sweep.line(solver, 0).items():
            if thumbnail := next(iter(findings.values())).thumbnail:
                st.image(f"data:image/jpeg;base64,{thumbnail}", f"{plan.xs[column]:.0%}", width=106)


def _open(plan: Plan, cell: Cell) -> None:
    """Go to the page that plays this trial, with its solver first."""
    names = [solver.name for solver in plan.scene.solvers.values()]
    first = plan.scene.solvers[cell.solver].name
    rivals = [name for name in dict.fromkeys(names) if name != first]
    settings = settings_of(plan.page)
    chosen = plan.settings(cell) | {"solver": first, "rivals": rivals}
    settings.open(chosen, settings.files | ({} if plan.planted else plan.files))
    settings.from_sweep = True
    st.switch_page(PAGES[plan.page])
