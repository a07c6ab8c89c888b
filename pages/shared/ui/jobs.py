"""Long work other than a run, done in the background while a part of the page follows it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Generic, TypeVar

import streamlit as st

from core.linalg.threads import CORES, solving

from ..server.cpu_queue import GATE, Gate
from ..server.mode import capacity
from ..server.sessions import current_desk
from ..server.worker import LEASE, Worker
from .messages import complain

Item = TypeVar("Item")
_SIDE_GATE = Gate(max(1, CORES - 1))  # a job's pieces can be long, so one core is left to the runs


class Job(Generic[Item]):
    def __init__(self, work: Iterator[Item | None], *, computes: bool = True) -> None:
        """`work` yields its results, and None between them wherever it may be interrupted.

        Unless it only waits on other processes, it takes turns at the cores with the runs.
        """
        self.items: list[Item] = []
        self.worker, self.stopped = Worker(self._advance), False
        self._work, self._computes, self._done = work, computes, False

    @property
    def finished(self) -> bool:
        return self._done or bool(self.worker.failure)

    @property
    def succeeded(self) -> bool:
        return self._done

    def toggle(self) -> None:
        self.stopped = not self.stopped

    def stop(self) -> None:
        self.stopped = True

    def _advance(self) -> bool:
        if self.stopped:
            return False
        with ExitStack() as stack:
            if self._computes:
                stack.enter_context(_SIDE_GATE.turn())
                stack.enter_context(solving(stack.enter_context(GATE.turn())))
            try:
                item = next(self._work)
            except StopIteration:
                self._done = True
                return False
        if item is not None:
            self.items.append(item)
        return True


def follow(job: Job[Item], draw: Callable[[], object], seconds: float = 0.7) -> None:
    """Keep the job going, and `draw` again and again until it ends."""
    live = not job.finished and not job.stopped
    if capacity().shared:  # a redraw is a rerun, which the others would wait for
        seconds = 0.8 * LEASE

    @st.fragment(run_every=seconds if live else None)
    def refresh() -> None:
        current_desk().views.collect()
        if live and job.finished:
            st.rerun()  # the only way to stop the timer
        if live:
            job.worker.renew()
        draw()
        if job.worker.failure:
            complain(job.worker.failure)

    refresh()
