"""Race algorithms on a planted matrix or your own table, or follow one SVP step by hand."""

import streamlit as st

from core.scenes import MatrixScene
from pages.shared.homework import homework
from pages.shared.lab import Lab
from pages.shared.matrix_tabs import completed_table, sampling_pattern
from pages.shared.tiny import show_tiny

COMPLETED = "The completed table"

lab = Lab(MatrixScene)
with st.sidebar:
    lab.controls.show("data")
if lab.scene.source == "tiny":
    show_tiny(lab)
    st.stop()

with st.sidebar:
    if not lab.scene.is_planted:
        lab.controls.upload("table", "A table of numbers, with blanks", lambda: lab.open(COMPLETED))
    lab.controls.show("solver", "rivals", "matrix.rank", "matrix.spikiness", "sampling.density")
    lab.controls.show("held_out")
    if not lab.scene.is_planted:
        lab.controls.show("find_rank", "rank")
    lab.controls.fold("Size, sampling and noise", "matrix.*", "sampling*", "noise*")
    lab.controls.fold("How the file is read", "file.*")

playback = lab.play(
    "Every algorithm gets the same samples. Compare by iteration, then by seconds: a costly step "
    "can still win."
    if lab.scene.is_planted
    else "The blanks are filled from a matrix of low rank. Hold some entries out to see how well."
)
scene = lab.scene
lab.details(
    playback,
    {
        COMPLETED: lambda: completed_table(scene, playback),
        "Samples and leverage": lambda: sampling_pattern(scene, playback),
    }
    | ({"Homework": lambda: homework(scene)} if scene.is_planted else {}),
)
