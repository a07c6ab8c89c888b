"""Who may talk to the server.

Any web page can point a name of its own at 127.0.0.1 and then read what is served there as its
own ("DNS rebinding"). The request then carries that name, so names that we do not know are refused.
"""

import secrets
import socket
from fnmatch import fnmatch
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

COOKIE = "lowrank-lab"  # tells one browser from another, so that a shared address shares no upload
LOOPBACK = "localhost", "127.0.0.1"
REFUSAL = (
    "Low-Rank Lab does not know the name in this request. If it is the name of your own server "
    "or proxy, start the app with --browser.serverAddress=NAME."
)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        if not is_welcome(request.headers.get("host", ""), request.headers.get("origin")):
            is_http = scope["type"] == "http"
            refusal = PlainTextResponse(REFUSAL, 403) if is_http else WebSocketClose(1008)
            return await refusal(scope, receive, send)
        is_new = COOKIE not in request.cookies and "text/html" in request.headers.get("accept", "")

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        return await self._app(scope, receive, send_with_cookie if is_new else send)


def is_welcome(host: str, origin: str | None) -> bool:
    name = _name(f"//{host}")
    if not _is_number(name) and not any(fnmatch(name, known) for known in _own_names()):
        return False
    if origin is None or origin.partition("://")[2] == host:
        return True
    # Streamlit would refuse the others too, but only after asking the internet for our address.
    allowed = [_name(each) or each for each in st.get_option("server.corsAllowedOrigins")]
    named = _name(origin) in (*LOOPBACK, public_name(), *allowed)
    return named or not st.get_option("server.enableCORS")


def public_name() -> str | None:
    """The name or number by which other machines reach this server, if it has been given one."""
    name = str(st.get_option("browser.serverAddress")).lower()
    return None if name in LOOPBACK else name


def for_others(url: str) -> str:
    """One of this server's addresses, as it must be written for another machine."""
    parts, name = urlsplit(url), public_name()
    if not name or parts.hostname not in LOOPBACK:
        return url
    return parts._replace(netloc=parts.netloc.replace(parts.hostname, name)).geturl()


def _own_names() -> list[str]:
    machine = socket.gethostname().lower()
    given = [public_name(), st.get_option("server.address"), *st.get_option("server.allowedHosts")]
    return [
        "localhost",
        "*.localhost",
        machine,
        f"{machine}.local",
        *(n.lower() for n in given if n),
    ]


def _name(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def _is_number(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
