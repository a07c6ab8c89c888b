"""What the app adds to Streamlit's server: scripts, the player's own line, and downloads.

A Streamlit rerun costs the browser and the server tens of milliseconds, too much to spend on
every frame, so the player asks for frames over plain HTTP.
"""

import gzip
import hashlib
import json
import mimetypes
import secrets
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote
from weakref import WeakValueDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from core.paths import plotly_script

from ..paths import ASSETS

MOST_REQUEST_BYTES = 10_000
DOWNLOAD_SECONDS, RETRY_SECONDS = 300, 20  # for a browser to begin fetching one, and to ask again
# By an id that only their own session's page is told. A session that ends takes its own along.
PLAYBACKS: WeakValueDictionary[str, Any] = WeakValueDictionary()


@dataclass(eq=False)
class Download:
    """A file that can be fetched from `address` for as long as someone holds it."""

    name: str
    data: bytes
    id: str = field(default_factory=secrets.token_urlsafe)
    expires: float = field(default_factory=lambda: time.monotonic() + DOWNLOAD_SECONDS)

    def __post_init__(self) -> None:
        _DOWNLOADS[self.id] = self

    @property
    def address(self) -> str:
        return f"lab/download/{self.id}"


_DOWNLOADS: WeakValueDictionary[str, Download] = WeakValueDictionary()


@cache
def scripts() -> dict[str, Path]:
    ours = sorted((ASSETS / "player").glob("*.js"))
    return {path.name: path for path in (plotly_script(), *ours)}


@cache
def script_folder() -> str:
    """Browsers keep the scripts, so their address must change when they do."""
    stamps = [(name, path.stat().st_mtime) for name, path in scripts().items()]
    return f"lab/scripts/{hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]}"


@cache
def compressed(name: str) -> bytes:
    return gzip.compress(scripts()[name].read_bytes(), 5)


def _script(request: Request) -> Response:
    if (name := request.path_params["name"]) not in scripts():
        return Response(status_code=404)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
    return Response(compressed(name), headers=headers, media_type="text/javascript")


async def _play(request: Request) -> Response:
    if (playback := PLAYBACKS.get(request.path_params["id"])) is None:
        return Response(status_code=410)
    if int(request.headers.get("Content-Length", MOST_REQUEST_BYTES)) >= MOST_REQUEST_BYTES:
        return Response(status_code=413)
    reply = await run_in_threadpool(playback.answer, await request.json())
    reply["rest"] = _rest()
    # Naming an encoding stops the server from compressing JPEGs all over again.
    return Response(json.dumps(reply), 200, {"Content-Encoding": "identity"}, "application/json")


def _download(request: Request) -> Response:
    if (file := _DOWNLOADS.get(request.path_params["id"])) is None:
        return Response("This download has expired. Press its button again.", 410)
    file.expires = time.monotonic() + RETRY_SECONDS
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name)}",
        "Content-Encoding": "identity",
        "Cache-Control": "no-store",
    }
    kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    return Response(file.data, headers=headers, media_type=kind)


def _rest() -> int:
    """How many milliseconds a viewer should leave between requests: more, the more are watching."""
    playbacks, now = (reference() for reference in PLAYBACKS.valuerefs()), time.monotonic()
    return max(80, 20 * sum(bool(each and now - each.asked_at < 2) for each in playbacks))


def routes() -> list[Route]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [
        Route(f"{base}/lab/scripts/{{version}}/{{name}}", _script),
        Route(f"{base}/lab/play/{{id}}", _play, methods=["POST"]),
        Route(f"{base}/lab/download/{{id}}", _download),
    ]
