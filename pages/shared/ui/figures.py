"""Plotly figures outside the player. They may be redrawn as they fill in, and keep their zoom."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.display.traces import Chart, Trace

from .components import mount

Click = Callable[[list[Any]], object]


def show_figure(
    key: str,
    traces: list[Trace],
    x: str | dict[str, Any],
    y: str | dict[str, Any],
    *,
    height: int = 320,
    on_click: Click = lambda point: None,
    **layout: Any,
) -> None:
    show_chart(key, Chart(traces, x, y, height, layout), on_click)


def show_chart(key: str, chart: Chart, on_click: Click = lambda point: None) -> None:
    """`on_click` gets a point's "customdata", or else its x and y."""

    def clicked() -> None:
        if point := st.session_state[key].get("click"):
            on_click(point)

    mount("figure", key, chart.message(), height=chart.height, on_click_change=clicked)
