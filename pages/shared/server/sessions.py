"""Giving each tab its desk, and taking memory back from tabs that have gone.

Each reload or opened link is a new session, and Streamlit keeps up to 128 old ones, with their runs
and uploads, in case their browsers return.
"""

import asyncio
import ctypes
import sys
import threading
import time
from weakref import WeakKeyDictionary, WeakValueDictionary

import streamlit as st

from ..state.address import MINE, split_mine
from ..state.desk import Desk
from . import streamlit_internals as internals
from .guard import COOKIE
from .mode import capacity
from .weight import weight

ROUND = 1.0  # seconds

_desks: WeakValueDictionary[str, Desk] = WeakValueDictionary()  # by id, the oldest first
_weights: WeakKeyDictionary[Desk, int] = WeakKeyDictionary()  # of those whose tabs have gone
_replaced: list[Desk] = []  # by a reload
_arrival = threading.Event()


def current_desk() -> Desk:
    if "desk" not in st.session_state:
        st.session_state["desk"] = _new_desk()
    desk: Desk = st.session_state["desk"]
    _weights.pop(desk, None)
    return desk


def _new_desk() -> Desk:
    """After a reload, the address names the desk to take the uploads from."""
    desk = Desk(internals.session_id(), str(st.context.cookies.get(COOKIE, "")), capacity())
    before = _desks.get(split_mine(st.query_params.get(MINE))[0])
    if before and desk.browser and before.browser == desk.browser:
        desk.take_over(before)
        _replaced.append(before)
    _desks[desk.id] = desk
    _arrival.set()
    return desk


async def keep_house() -> None:
    """On the server's event loop, the only place where a session may be closed."""
    while True:
        await asyncio.sleep(ROUND)
        _expire_downloads()
        if _arrival.is_set():  # only to make room: a network failure alone takes nothing away
            _arrival.clear()
            for session in await asyncio.to_thread(_make_room):
                if not internals.is_connected(session):
                    internals.close_session(session)
            await asyncio.to_thread(_trim_heap)


def _all_desks() -> list[Desk]:
    return [desk for reference in _desks.valuerefs() if (desk := reference())]


def _expire_downloads() -> None:
    for desk in _all_desks():
        if desk.downloads and time.monotonic() > desk.downloads[0].expires:
            desk.downloads.popleft()


def _make_room() -> list[str]:
    """Bring the abandoned desks within their bytes, and give the sessions to close."""
    replaced = [_replaced.pop() for _ in range(len(_replaced))]
    gone = [desk for desk in _all_desks() if not internals.is_connected(desk.session)]
    closing = [desk for desk in gone if desk in replaced]
    closing += shed([desk for desk in gone if desk not in closing], capacity().abandoned_megabytes)
    for desk in closing:
        _desks.pop(desk.id, None)
        _drop_work(desk)
    return [desk.session for desk in closing]


def shed(desks: list[Desk], megabytes: int) -> list[Desk]:
    """Runs go first, the oldest first, as they can be made again. Gives the desks that must go."""
    weights = {desk: _weights.get(desk) or weight(desk) for desk in desks}
    for desk in desks:
        if sum(weights.values()) > megabytes * 10**6 and desk.works:
            _drop_work(desk)
            weights[desk] = weight(desk)
    for desk in sorted(desks, key=lambda desk: not desk.mark()):
        if sum(weights.values()) > megabytes * 10**6:
            del weights[desk]
    _weights.update(weights)
    return [desk for desk in desks if desk not in weights]


def _drop_work(desk: Desk) -> None:
    for name in list(desk.works):
        desk.drop(name)


def _trim_heap() -> None:
    """Glibc keeps the holes that freed arrays leave, unless it is asked."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
