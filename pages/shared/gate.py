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
        with self._lock:
            if self._free:
                self._free -= 1
                called.set()
            else:
                self._waiting.append(called)
        called.wait()
        try:
            yield 1 + self._free
        finally:
            with self._lock:
                if self._waiting:
                    self._waiting.popleft().set()
                else:
                    self._free += 1


GATE = Gate(CORES)
