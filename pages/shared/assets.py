"""The browser's scripts. Streamlit serves them all, so nothing comes from the network."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from .page import ASSETS


@cache
def asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def module_component(name: str, html: str | None = None, css: str | None = None) -> Any:
    """A component whose code is the module that its data name; see `player_addresses`."""
    script = asset("player/display.js")
    # With isolated styles, Plotly's hover labels do not show.
    return st.components.v2.component(name, html=html, css=css, js=script, isolate_styles=False)


def player_addresses(module: str) -> dict[str, str]:
    """Where the browser finds one of the player's modules, and the installed Plotly's script."""
    plotly = find_spec("plotly")
    assert plotly and plotly.origin
    return {
        "script": f"{_serve(ASSETS / 'player')}/{module}",
        "plotly": f"{_serve(Path(plotly.origin).parent / 'package_data')}/plotly.min.js",
    }


def _serve(folder: Path) -> str:
    return f"component/{declare_component(_fingerprint(folder), path=folder).name}"


@cache
def _fingerprint(folder: Path) -> str:
    """Browsers keep these files, so the address must change when they do."""
    stamps = [(path.name, path.stat().st_mtime) for path in sorted(folder.glob("*.js"))]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]
