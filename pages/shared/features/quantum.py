"""The Quantum page's report."""

import streamlit as st

from core.api.tomography import RESAMPLES, Tomography
from core.scenes.quantum import QuantumScene

from ..server.cpu_queue import GATE
from ..ui.solver_page import SolverPage


def report(page: SolverPage[QuantumScene]) -> None:
    if not (run := page.finished_run()):
        return
    result, target = Tomography(run, page.scene.seed), page.scene.target.density
    with st.spinner("Resampling the counts"), GATE.turn():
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
