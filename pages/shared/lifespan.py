"""What the server does as it starts and stops."""

import asyncio
import gc
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from types import FrameType

import streamlit as st

from core.capacity import CLASS, capacity
from core.experiments.workers import dismiss_local_workers
from core.linalg.threads import solving
from core.rehearsal import rehearse
from core.solvers import SOLVERS

from .crew import crew
from .housekeeping import keep_house
from .routes import compressed


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    sys.setswitchinterval(0.001)  # a request should not wait 5 ms each time a solver has the GIL
    _stop_quietly_on_interrupt()
    if capacity() is CLASS:  # a class can wait a few seconds for a server that is wholly ready
        _get_ready()
    gc.freeze()  # or every collection would go through all the libraries' objects, for 0.1 s
    _in_background(_get_ready)
    housekeeper = asyncio.create_task(keep_house())
    if not st.get_option("server.headless"):
        port, base = (st.get_option(f"server.{name}") for name in ("port", "baseUrlPath"))
        _in_background(lambda: webbrowser.open(f"http://127.0.0.1:{port}/{base.strip('/')}"))
    with solving():  # for the server's whole life, rather than set and unset by every run
        yield
    housekeeper.cancel()
    dismiss_local_workers()


def _stop_quietly_on_interrupt() -> None:
    """Uvicorn shuts down on Ctrl-C and then repeats the signal, which would end in "Aborted!".

    So the first Ctrl-C is passed on as the null signal. A second still forces the exit.
    """
    shut_down = signal.getsignal(signal.SIGINT)

    def interrupted(number: int, frame: FrameType | None) -> None:
        signal.signal(signal.SIGINT, shut_down)
        shut_down(0, frame)  # type: ignore[operator, misc]

    if (
        os.name == "posix"
        and callable(shut_down)
        and threading.current_thread() is threading.main_thread()
    ):
        signal.signal(signal.SIGINT, interrupted)


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _get_ready() -> None:
    """Import and compile while the first visitor's browser is still loading."""
    from skimage.metrics import structural_similarity  # noqa: F401

    from . import home, homework, lab  # noqa: F401

    compressed("plotly.min.js")
    for kind in SOLVERS:
        rehearse(kind)
    crew()  # so that the first sweep need not wait for its workers to start
