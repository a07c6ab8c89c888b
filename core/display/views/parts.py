"""What a view is made of, as view.js takes it."""

from collections.abc import Callable, Mapping
from typing import Any

from ...running.run import Run
from ..traces import Chart

Part = dict[str, Any]
Runs = Mapping[str, Run]  # by label
BELOW = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}  # for a legend


def words(text: str) -> Part:
    """A paragraph of plain text, but for **bold**."""
    return {"kind": "words", "text": text}


def note(text: str) -> Part:
    """The same, in smaller type."""
    return {"kind": "note", "text": text}


def chart(figure: Chart) -> Part:
    return {"kind": "chart", **figure.message()}


def titled(text: str, **layout: Any) -> dict[str, Any]:
    """A chart's layout."""
    return {"title": {"text": text, "font": {"size": 15}}, **layout}


def picture(address: str, caption: str, width: int) -> Part:
    return {"kind": "picture", "address": address, "caption": caption, "width": width}


def row(*parts: Part) -> Part:
    """Side by side, for as long as there is room."""
    return {"kind": "row", "parts": parts}


def column(*parts: Part) -> Part:
    return {"kind": "column", "parts": parts}


def choice(label: str, options: Mapping[str, Part]) -> Part:
    """One of several parts, picked by a row of buttons."""
    names, parts = list(options), list(options.values())
    return {"kind": "buttons", "label": label, "names": names, "parts": parts, "start": 0}


def slider(label: str, options: Mapping[str, Part], start: int = 0) -> Part:
    return choice(label, options) | {"kind": "slider", "start": start}


def for_each_run(runs: Runs, make: Callable[[Run], Part]) -> Part:
    parts = {label: make(run) for label, run in runs.items()}
    return choice("From the run of", parts) if len(parts) > 1 else column(*parts.values())
