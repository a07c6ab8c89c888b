"""What the server does as it starts and stops."""

import asyncio
import atexit
import gc
import logging
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import streamlit as st

from core.api.warm_up import rehearse
from core.capacity import SOLVERS_VARIABLE
from core.experiments.sweeps.workers import dismiss_local_workers
from core.linalg.threads import solving
from core.solvers import SOLVERS
from core.solvers.own_file import watch

from .guard import for_others
from .mode import capacity
from .routes import compressed
from .sessions import keep_house
from .trial_queue import share_of_workers


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    sys.setswitchinterval(0.001)  # a request should not wait 5 ms each time a solver has the GIL
    signal.signal(signal.SIGINT, lambda *_: _leave())
    # For the server's whole life, rather than set and unset by every run. It comes before any
    # thread starts, as looking for BLAS while another thread loads a library can deadlock.
    with solving():
        if path := os.environ.get(SOLVERS_VARIABLE):
            watch(Path(path))
        if capacity().shared:  # a class can wait a few seconds for a server that is wholly ready
            await asyncio.to_thread(_get_ready)
        else:
            _in_background(_get_ready)
        housekeeper = asyncio.create_task(keep_house())
        if not st.get_option("server.headless"):
            port, base = (st.get_option(f"server.{name}") for name in ("port", "baseUrlPath"))
            home = for_others(f"http://127.0.0.1:{port}/{base.strip('/')}")
            _in_background(lambda: webbrowser.open(home))
        yield
    housekeeper.cancel()
    _leave()


def _leave() -> NoReturn:
    """End the process at once, as it has nothing to save.

    Threads may be seconds from the end of a step or a compilation, and Python's own way out would
    take the interpreter apart beneath them.
    """
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C waits for nothing
    logging.disable()  # a sweep is about to lose its workers, and that is no fault
    dismiss_local_workers()
    atexit._run_exitfuncs()  # gives back the workers' semaphores
    os._exit(0)


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _get_ready() -> None:
    """Import and compile while the first visitor's browser is still loading."""
    for module in "skimage.metrics", "pages.shared.features.home", "pages.shared.features.homework":
        import_module(module)

    compressed("plotly.min.js")
    for kind in SOLVERS:
        rehearse(kind)
    share_of_workers()  # so that the first sweep need not wait for its workers to start
    gc.freeze()  # or every collection would go through all the libraries' objects, for 0.1 s
