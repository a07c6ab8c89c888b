"""Where a sweep's trials run: here, on this machine's cores, or on a Dask cluster."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

from ...api.warm_up import rehearse
from ...errors import InputError
from ...solvers.svp import SVP
from .trial import Finding, Trial

_pools: dict[int, Any] = {}  # by size. Loky's own reusable executor is one for each thread
_hiring = threading.Lock()


class Workers:
    def __init__(self, count: int = 1, executor: Executor | None = None) -> None:
        """With no executor, a trial runs as it is submitted."""
        self.count, self.executor = count, executor

    @property
    def backlog(self) -> int:
        """How many trials to have out at once, so that no worker waits for its next."""
        return 2 * self.count if self.executor else 1

    def submit(self, trial: Trial) -> Future[Finding]:
        if self.executor:
            return self.executor.submit(Trial.run, trial)
        future = Future[Finding]()
        future.set_result(trial.run())
        return future


def local_workers(count: int, give_way: bool = False) -> Workers:
    """Processes that every sweep in this program shares, and that end when long idle.

    If they `give_way`, they have only the time that other people's runs leave.
    """
    # Ctrl-C interrupts only the main thread, and a worker that is half started dies noisily.
    with ThreadPoolExecutor(1) as starter:
        return starter.submit(_local_workers, count, give_way).result()


def _local_workers(count: int, give_way: bool) -> Workers:
    import loky

    with _hiring:
        try:
            _start(_pools[count])
        except (KeyError, BrokenExecutor):
            _pools[count] = loky.ProcessPoolExecutor(
                count, timeout=1800, initializer=_settle_in, initargs=(os.getpid(), give_way)
            )
            _start(_pools[count])
        return Workers(count, _pools[count])


def _start(pool: Executor) -> None:
    """Start any workers that it lacks, deaf from birth to the terminal's Ctrl-C."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # now, as starting it would undo the next line
        signal.pthread_sigmask(
            signal.SIG_BLOCK, [signal.SIGINT]
        )  # in this thread, and its children
    pool.submit(bool)


def dismiss_local_workers() -> None:
    """End them at once, rather than wait for the trials that they have begun."""
    with _hiring:
        while _pools:
            _pools.popitem()[1].shutdown(kill_workers=True)
            # Loky does not wait for the thread that gives its last semaphores back.
            for thread in threading.enumerate():
                if thread.name == "QueueFeederThread":
                    thread.join(1)


def _settle_in(parent: int, give_way: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to deal with
    if give_way and hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    rehearse(SVP)  # load the kernels now, while there is nothing else to do


def _end_with(parent: int) -> None:
    """Loky's workers would outlive a parent that is killed."""
    if os.getppid() == parent:  # in a Windows environment, a launcher comes between the two
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)


@contextmanager
def hire(count: int, scheduler: str | None) -> Iterator[Workers]:
    if scheduler is None:
        if count < 1:
            raise InputError(f"There must be at least 1 worker, not {count}.")
        try:
            yield local_workers(count) if count > 1 else Workers()
        except BaseException:
            dismiss_local_workers()
            raise
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError:
        raise InputError(
            'A scheduler needs Dask: pip install ".[cluster]" in the project.'
        ) from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from error
    with client:
        yield Workers(max(1, sum(client.nthreads().values())), client.get_executor(pure=False))
