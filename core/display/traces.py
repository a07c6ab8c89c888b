"""Plotly figures, as plain data."""

import html
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

Trace = dict[str, Any]
GREY = "#8a8a8a"


@dataclass(frozen=True)
class Chart:
    """An axis is its title, or a dictionary for Plotly whose "title" is plain text."""

    traces: list[Trace]
    x: str | dict[str, Any]
    y: str | dict[str, Any]
    height: int = 320
    layout: dict[str, Any] = field(default_factory=dict)

    def titled(self, title: str) -> "Chart":
        above = {"text": escaped([title])[0], "x": 0, "y": 0.99, "font": {"size": 15}}
        margin = {"l": 55, "r": 10, "t": 80, "b": 45}  # with room for a legend
        return replace(self, layout=self.layout | {"title": above, "margin": margin})

    def message(self) -> dict[str, Any]:
        """As figure.js takes it."""
        x, y = ({"title": axis} if isinstance(axis, str) else axis for axis in (self.x, self.y))
        figure = {"data": self.traces, "layout": {"xaxis": x, "yaxis": y, **self.layout}}
        return {"figure": plain(figure), "height": self.height}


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


def plain(value: Any) -> Any:
    """What JSON can hold: lists for arrays, and null for NaN."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic) or hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
