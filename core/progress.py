"""Progress bars: in a notebook's cell or on a terminal, and nothing in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from html import escape
from typing import Any

Report = Callable[[float | None], None]  # takes the share that is done, or None if that is unknown
PATIENCE = 1.0  # seconds before a notebook shows a bar
PAUSE = 0.2  # and between its updates

_is_showing = ContextVar("is_showing", default=False)


@contextmanager
def progress(title: str, *, on_terminal: bool = True) -> Iterator[Report]:
    """Work within other work has no bar of its own."""
    in_notebook = _in_notebook()
    if _is_showing.get() or not (in_notebook or (on_terminal and sys.stderr.isatty())):
        yield lambda share: None
        return
    token = _is_showing.set(True)
    try:
        with (_cell_bar if in_notebook else _terminal_bar)(title) as report:
            yield report
    finally:
        _is_showing.reset(token)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


@contextmanager
def _terminal_bar(title: str) -> Iterator[Report]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)


@contextmanager
def _cell_bar(title: str) -> Iterator[Report]:
    """Plain HTML, which needs no widget extension."""
    from IPython.display import DisplayHandle

    place: Any = None
    started = time.monotonic()
    due = started + PATIENCE

    def report(share: float | None) -> None:
        nonlocal place, due
        if (now := time.monotonic()) < due:
            return
        value = "" if share is None else f' value="{share:.3f}"'
        bar = {"text/html": f"<progress{value}></progress> {escape(title)}, {now - started:.0f} s"}
        if place is None:
            place = DisplayHandle()
            place.display(bar, raw=True)
        place.update(bar, raw=True)
        due = now + PAUSE

    try:
        yield report
    finally:
        if place is not None:
            place.update({"text/html": ""}, raw=True)
