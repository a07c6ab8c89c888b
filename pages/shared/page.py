"""Setting up a page: its title, style and menu; and messages that show users' text as text."""

import html
from pathlib import Path

import streamlit as st

from .housekeeping import note_visit

ROOT = Path(__file__).resolve().parents[2]
ASSETS = ROOT / "assets"
PAGES = {  # by the name that scenes and lessons use
    path.stem.partition("_")[2].lower(): f"pages/{path.name}"
    for path in sorted((ROOT / "pages").glob("*.py"))
}
_HISTORY = f"<script>{(ASSETS / 'history.js').read_text('utf-8')}</script>"


def start_page(title: str) -> None:
    note_visit(any(page.files for page in st.session_state.get("settings", {}).values()))
    st.set_page_config(
        f"{title} · Low-Rank Lab",
        str(ASSETS / "icon.png"),
        layout="wide",
        initial_sidebar_state=290,
    )
    st.html(ASSETS / "page.css")
    with st.container(key="menu", horizontal=True, gap="xsmall"):
        st.page_link("app.py", label="**Low-Rank Lab**")
        for name, path in PAGES.items():
            st.page_link(path, label=name.title())
        st.html(_HISTORY, width="content", unsafe_allow_javascript=True)


def say(message: object, kind: str = "info") -> None:
    """Streamlit's own messages read Markdown, which would mangle a title like *M*A*S*H*."""
    role = "alert" if kind == "error" else "note"
    st.html(f'<div class="notice {kind}" role="{role}">{html.escape(str(message))}</div>')


def complain(message: object) -> None:
    say(message, "error")
