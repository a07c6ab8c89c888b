"""What the app adds to Streamlit's server: the browser's scripts, and the player's own line.

A Streamlit rerun costs the browser and the server tens of milliseconds, too much to spend on
every frame, so the player asks for frames over plain HTTP.
"""

import gzip
import hashlib
import json
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import FrameType
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from core.capacity import capacity
from core.experiments.workers import local_workers
from core.linalg.threads import solving
from core.rehearsal import rehearse
from core.solvers import SOLVERS

from .page import ASSETS

MOST_REQUEST_BYTES = 10_000
# By an id that only their own session's page is told. A session that ends takes its own along.
PLAYBACKS: WeakValueDictionary[str, Any] = WeakValueDictionary()


@cache
def scripts() -> dict[str, Path]:
    """Ours, and the installed Plotly's, so that nothing comes from the network."""
    plotly = find_spec("plotly")
    assert plotly and plotly.origin
    bundled = Path(plotly.origin).parent / "package_data" / "plotly.min.js"
    return {path.name: path for path in (bundled, *sorted((ASSETS / "player").glob("*.js")))}


@cache
def script_folder() -> str:
    """Browsers keep the scripts, so their address must change when they do."""
    stamps = [(name, path.stat().st_mtime) for name, path in scripts().items()]
    return f"lab/scripts/{hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]}"


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(scripts()[name].read_bytes(), 5)


def _script(request: Request) -> Response:
    if (name := request.path_params["name"]) not in scripts():
        return Response(status_code=404)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
    return Response(_compressed(name), headers=headers, media_type="text/javascript")


async def _play(request: Request) -> Response:
    if (playback := PLAYBACKS.get(request.path_params["id"])) is None:
        return Response(status_code=410)
    if int(request.headers.get("Content-Length", MOST_REQUEST_BYTES)) >= MOST_REQUEST_BYTES:
        return Response(status_code=413)
    reply = await run_in_threadpool(playback.answer, await request.json())
    # Naming an encoding stops the server from compressing JPEGs all over again.
    return Response(json.dumps(reply), 200, {"Content-Encoding": "identity"}, "application/json")


def routes() -> list[Route]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [
        Route(f"{base}/lab/scripts/{{version}}/{{name}}", _script),
        Route(f"{base}/lab/play/{{id}}", _play, methods=["POST"]),
    ]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    sys.setswitchinterval(0.001)  # a request should not wait 5 ms each time a solver has the GIL
    _stop_quietly_on_interrupt()
    _in_background(_get_ready)
    if not st.get_option("server.headless"):
        port, base = (st.get_option(f"server.{name}") for name in ("port", "baseUrlPath"))
        _in_background(lambda: webbrowser.open(f"http://127.0.0.1:{port}/{base.strip('/')}"))
    with solving():  # for the server's whole life, rather than set and unset by every run
        yield
    local_workers(capacity().workers).dismiss()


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
    from . import home, lab  # noqa: F401

    _compressed("plotly.min.js")
    for kind in SOLVERS:
        rehearse(kind)
    workers = local_workers(capacity().workers)
    assert workers.executor
    workers.executor.submit(bool)  # so that the first sweep need not wait for them to start
