"""The file of `--solvers` on a page: a change to it starts the page's runs again."""

import streamlit as st

from core.solvers.own_file import watched

from ..server.sessions import current_desk
from .messages import complain

PAUSE = 1.0  # seconds between looks at the file


def read_solver_file() -> str:
    """Before the scene is read. It gives the stamp of what the page is then made from."""
    if not (file := watched()):
        return ""
    file.refresh()
    return file.stamp


def follow_solver_file(stamp: str) -> None:
    if not (file := watched()):
        return

    @st.fragment(run_every=PAUSE)
    def follow() -> None:
        current_desk().views.collect()
        if read_solver_file() != stamp:
            st.rerun()
        if file.fault:
            kept = " Its last working version is in use." if file.solvers else ""
            complain(file.fault + kept)

    follow()
