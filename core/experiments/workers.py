"""Where a sweep's trials run: here, on this machine's cores, or on a Dask cluster."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass

from ..errors import InputError
from ..rehearsal import rehearse
from ..solvers.svp import SVP
from .trial import Finding, Trial


@dataclass(frozen=True)
class Workers:
    count: int = 1
    executor: Executor | None = None  # with none, a trial runs as it is submitted

    @property
    def backlog(self) -> int:
        """How many trials to have out at once, so that no worker waits for its next."""
        return 2 * self.count if self.executor else 1

    def dismiss(self) -> None:
        """End local workers at once, rather than wait for the trials that they have begun."""
        if self.executor:
            self.executor.shutdown(kill_workers=True)  # type: ignore[call-arg]

    def submit(self, trial: Trial) -> Future[Finding]:
        if self.executor:
            return self.executor.submit(Trial.run, trial)
        future = Future[Finding]()
        future.set_result(trial.run())
        return future


def local_workers(count: int) -> Workers:
    """Processes that every sweep in this program shares, and that end when long idle."""
    import loky

    return Workers(count, loky.get_reusable_executor(count, timeout=1800, initializer=_give_way))


def _give_way() -> None:
    """Live runs come first, and Ctrl-C is the parent's to deal with."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)
    rehearse(SVP)  # load the kernels now, while there is nothing else to do


@contextmanager
def hire(count: int, scheduler: str | None) -> Iterator[Workers]:
    if scheduler is None:
        if count < 1:
            raise InputError(f"There must be at least 1 worker, not {count}.")
        workers = local_workers(count) if count > 1 else Workers()
        try:
            yield workers
        except BaseException:
            workers.dismiss()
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
