"""Recover a quantum state from the outcomes of a few measurements."""

import streamlit as st

from core.scenes.quantum import QuantumScene
from pages.shared.features.quantum import report
from pages.shared.ui.shortcuts import OwnFile
from pages.shared.ui.solver_page import SolverPage

page = SolverPage(QuantumScene, OwnFile("counts", "Upload counts", {"state": "upload"}))
with st.sidebar:
    page.controls.show("state")
    if page.scene.source == "upload":
        page.controls.upload("counts", "JSON, or a table of setting, outcome and count")
    page.controls.show("aim", "reverse_bits", "qubits", "layers", "depolarising", "shots", "share")
    page.controls.show("solver", "rivals")

page.play(
    "A quantum state is a matrix of low rank that shows itself only in random bits. Watch it "
    "appear, and see whose eigenvalues go below zero."
)
page.tabs({"Fidelity and purity": report})
