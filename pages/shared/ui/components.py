"""Mounting the browser's own parts of a page."""

from functools import cache
from typing import Any

import streamlit as st

from ..paths import ASSETS
from ..server.routes import script_folder


@cache
def _asset(name: str) -> str | None:
    path = ASSETS / "player" / name
    return path.read_text("utf-8") if path.exists() else None


def mount(name: str, key: str, data: dict[str, Any], **more: Any) -> None:
    """Show name.html, styled by name.css, and hand `data` to the module name.js."""
    component = st.components.v2.component(
        name,
        html=_asset(f"{name}.html"),
        css=_asset(f"{name}.css"),
        js=_asset("loader.js"),
        isolate_styles=False,  # or Plotly's hover labels do not show
    )
    component(key=key, data=data | {"script": f"{script_folder()}/{name}.js"}, **more)
