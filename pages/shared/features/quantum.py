"""The Quantum page's report."""

import streamlit as st

from core.api.tomography import RESAMPLES, Tomography
from core.quantum.pauli import Complexes
from core.scenes.quantum import QuantumScene

from ..ui.jobs import Job, follow
from ..ui.solver_page import SolverPage


def report(page: SolverPage[QuantumScene]) -> None:
    if not (run := page.finished_run()):
        return
    remember = page.playback.remember
    result = remember(("tomography", run), lambda: Tomography(run, page.scene.seed))
    job = remember(("bootstrap", run), lambda: Job(result.resampling()))

    def draw() -> None:
        if job.succeeded:
            _show_figures(result, page.scene.target.density)
        elif not job.finished:
            st.progress(job.items[-1] if job.items else 0.0, "Resampling the counts")

    follow(job, draw)


def _show_figures(result: Tomography, target: Complexes) -> None:
    figures = {
        "Fidelity with the target": (result.fidelity(target), result.fidelity_interval(target)),
        "Purity": (result.purity, result.purity_interval()),
    }
    for name, (value, (low, high)) in figures.items():
        st.markdown(f"{name}: **{value:.4f}**, with a 95% interval from {low:.4f} to {high:.4f}.")
    st.caption(
        f"From {RESAMPLES} fits to shots drawn again from these counts. That covers the shots' "
        "randomness, but not faulty detectors or what missing settings leave open."
    )
