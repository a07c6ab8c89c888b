"""Closing the sessions that nobody will come back to, and giving their memory back.

Each reload or opened link is a new session, and Streamlit keeps up to 128 old ones, with their runs
and uploads, in case their browsers return.
"""

import asyncio
import ctypes
import sys
import threading

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.capacity import capacity

ROUND = 5.0  # seconds

_sessions: dict[str, bool] = {}  # the least recently used first, and whether each holds uploads
_arrival = threading.Event()


def note_visit(holds_uploads: bool) -> None:
    if context := get_script_run_ctx():
        if _sessions.pop(context.session_id, None) is None:
            _arrival.set()
        _sessions[context.session_id] = holds_uploads


async def keep_house() -> None:
    """On the server's event loop, the only place where a session may be closed."""
    while True:
        await asyncio.sleep(ROUND)
        if _arrival.is_set():  # only to make room: a network failure alone closes nothing
            _arrival.clear()
            _close_abandoned(runtime.get_instance())
            await asyncio.to_thread(_trim_heap)


def _trim_heap() -> None:
    """Glibc keeps the holes that freed arrays leave, unless it is asked."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def _close_abandoned(server: runtime.Runtime) -> None:
    """Those without uploads go first, since their address holds all that they had."""
    sessions = _sessions.copy()
    gone = [session for session in sessions if not server.is_active_session(session)]
    excess = max(len(sessions) - capacity().sessions, 0)
    for session in sorted(gone, key=sessions.__getitem__)[:excess]:
        _sessions.pop(session, None)
        server.close_session(session)
