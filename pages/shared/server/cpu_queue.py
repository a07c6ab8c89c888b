"""One queue for the whole server, so that all users' runs take turns at the cores."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from core.linalg.threads import CORES


class Gate:
    """First come, first served, which Python's own semaphore does not promise."""

    def __init__(self, slots: int) -> None:
        self._free = slots
        self._lock = threading.Lock()
        self._waiting: deque[threading.Event] = deque()

    @contextmanager
    def turn(self) -> Iterator[int]:
        """Wait for a slot. It gives the number of threads that are free to be used."""
        called = threading.Event()
        self._waiting.append(called)
        self._give(0)
        called.wait()
        try:
            yield 1 + max(self._free, 0)
        finally:
            self._give(1)

    @contextmanager
    def ahead(self) -> Iterator[None]:
        """For work that a user is waiting on: it starts at once, and the queue has a slot less."""
        self._give(-1)
        try:
            yield
        finally:
            self._give(1)

    def _give(self, slots: int) -> None:
        with self._lock:
            self._free += slots
            while self._free > 0 and self._waiting:
                self._free -= 1
                self._waiting.popleft().set()


GATE = Gate(CORES)
