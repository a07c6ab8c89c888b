"""Messages that show users' text as text."""

import html

import streamlit as st


def say(message: object, kind: str = "info") -> None:
    """Streamlit's own messages read Markdown, which would mangle a title like *M*A*S*H*."""
    role = "alert" if kind == "error" else "note"
    st.html(f'<div class="notice {kind}" role="{role}">{html.escape(str(message))}</div>')


def complain(message: object) -> None:
    say(message, "error")
