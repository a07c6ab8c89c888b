"""A thread that works only while a browser keeps asking about it."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakMethod

from core.errors import InputError
from core.linalg.threads import limit_blas

from .mode import capacity

Made = TypeVar("Made")
LEASE = 2.5  # seconds. A closed tab, a hidden one or a lost connection just lets it lapse.


class Worker:
    def __init__(self, work: Callable[[], bool]) -> None:
        """The method `work` does one short piece, and says whether there may be more."""
        self._work = WeakMethod(work)  # an owner that is dropped is freed at once, and work ends
        self._lock = threading.Lock()
        self._expires = 0.0
        self._renewed = self.busy = False
        self.failure = ""

    def renew(self) -> None:
        with self._lock:
            self._expires, self._renewed = time.monotonic() + LEASE, True
            if not self.busy and not self.failure:
                self.busy = True
                threading.Thread(target=self._loop, name="solver", daemon=True).start()

    def stop(self) -> None:
        self._expires = 0.0

    def _loop(self) -> None:
        _give_way()
        while True:
            self._renewed = False
            more = self._try()
            with self._lock:
                wanted = (more or self._renewed) and time.monotonic() < self._expires
                if self.failure or not wanted:
                    self.busy = False
                    return

    def _try(self) -> bool:
        try:
            work = self._work()
            return work is not None and work()
        except Exception as error:  # the page must not wait for ever on a thread that has died
            self.failure = explain(error)
        return False


def explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The server ran out of memory. Try a smaller problem."
    logging.getLogger(__name__).error("Some work failed", exc_info=error)
    return f"It failed: {error}"


def behind_requests(work: Callable[[], Made]) -> Made:
    """Do long work that a rerun waits for, with no more right to the cores than a run has."""
    with ThreadPoolExecutor(1, initializer=_give_way) as thread:
        return thread.submit(work).result()


def _give_way() -> None:
    # In a class, requests go first. Only on Linux has a thread a priority of its own.
    if capacity().shared and sys.platform == "linux":
        os.nice(5)
    limit_blas()
