"""Spreading a kernel over threads. Results never depend on how the work is split."""

import os
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import Any

from threadpoolctl import ThreadpoolController

from ..arrays import Indices

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORK_PER_THREAD = 50_000  # vector operations; less is done before a thread has woken up

_threads = ContextVar("threads", default=CORES)
_limiting = threading.Lock()
_pool = ThreadPoolExecutor(CORES, thread_name_prefix="kernel")


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  (SciPy brings a BLAS of its own, which must be loaded first)

    return ThreadpoolController()


def limit_blas() -> Any:
    """Give BLAS one thread. OpenBLAS takes that for the whole process, MKL for this thread."""
    return _controller().limit(limits=1, user_api="blas")


@contextmanager
def solving(threads: int | None = None) -> Iterator[None]:
    """Within this block kernels use `threads` threads (default: as before) and BLAS uses one."""
    token = _threads.set(threads or _threads.get())
    # The BLAS limit is process-wide, and only the thread that set it can put it back. So the
    # first block to open sets it, and those within or beside it leave it alone.
    is_first = _limiting.acquire(blocking=False)
    try:
        with limit_blas() if is_first else nullcontext():
            yield
    finally:
        if is_first:
            _limiting.release()
        _threads.reset(token)


def spread(
    task: Callable[..., None],
    offsets: Indices | range,
    cost: int,
    *arguments: object,
    pieces: int = 1,
) -> None:
    """Call `task(*arguments, start, stop)` on ranges of rows that together cover them all.

    `offsets[i]` counts the entries before row i, so that ranges get equal numbers of entries,
    and `cost` is roughly the number of vector operations that one entry takes. Each thread's
    share may come in several `pieces`, so that one that is held up leaves the rest to others.
    """
    rows, entries = len(offsets) - 1, int(offsets[-1])
    count = min(_threads.get(), entries * cost // WORK_PER_THREAD)
    if count <= 1:
        task(*arguments, 0, rows)
        return
    parts = min(count * pieces, max(count, entries * cost // (8 * WORK_PER_THREAD)))
    cuts = [bisect_left(offsets, entries * part // parts) for part in range(1, parts)]
    ranges = iter(list(pairwise([0, *cuts, rows])))

    def drain() -> None:
        for start, stop in ranges:
            task(*arguments, start, stop)

    helpers = []
    with suppress(RuntimeError):  # the pool takes no work once Python is exiting
        helpers = [_pool.submit(drain) for _ in range(count - 1)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
