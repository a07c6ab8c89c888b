"""Plotly figures outside the player. They may be redrawn as they fill in, and keep their zoom."""

import html
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import streamlit as st

from .components import mount

Trace = dict[str, Any]
GREY = "#8a8a8a"


def escaped(labels: Iterable[object]) -> list[str]:
    """Plotly reads tags in a label, so a user's must be escaped."""
    return [html.escape(str(label), quote=False) for label in labels]


def line(name: str, x: Any, y: Any, colour: str, dash: str = "solid", **more: Any) -> Trace:
    style = {"color": colour, "dash": dash}
    return {"name": name, "x": x, "y": y, "mode": "lines+markers", "line": style, **more}


def bars(name: str, x: Any, y: Any, colour: str, **more: Any) -> Trace:
    return {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": colour}, **more}


def signed_map(values: Any, x: Any, y: Any, **more: Any) -> Trace:
    """A heat map in which zero is white."""
    scale = [[0, "#2166ac"], [0.5, "#f7f7f7"], [1, "#b2182b"]]
    return {"type": "heatmap", "z": values, "x": x, "y": y, "colorscale": scale, "zmid": 0, **more}


def show_figure(
    key: str,
    traces: list[Trace],
    x: str | dict[str, Any],
    y: str | dict[str, Any],
    *,
    height: int = 320,
    on_click: Callable[[list[Any]], object] = lambda point: None,
    **layout: Any,
) -> None:
    """An axis is its title, or a dictionary for Plotly whose "title" is plain text.

    `on_click` gets a point's "customdata", or else its x and y.
    """
    axes = [{"title": axis} if isinstance(axis, str) else axis for axis in (x, y)]
    figure = {"data": traces, "layout": {"xaxis": axes[0], "yaxis": axes[1], **layout}}
    data = {"figure": _plain(figure), "height": height}

    def clicked() -> None:
        if point := st.session_state[key].get("click"):
            on_click(point)

    mount("figure", key, data, height=height, on_click_change=clicked)


def _plain(value: Any) -> Any:
    """What JSON can hold: lists for arrays, and null for NaN."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic) or hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
