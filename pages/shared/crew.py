"""The server's sweep workers. A trial is run once, however many users ask for it."""

import threading
from concurrent.futures import Executor, Future
from functools import lru_cache

from core.capacity import capacity
from core.experiments.sweeps.trial import Finding, Trial
from core.experiments.sweeps.workers import Workers, local_workers

MOST_TRIALS = 20_000


class Crew(Workers):
    """So a class that follows one link shares a sweep, and undoing a change loses no trials."""

    def __init__(self, count: int, executor: Executor | None) -> None:
        super().__init__(count, executor)
        self._trials: dict[str, Future[Finding]] = {}
        self._lock = threading.Lock()

    def submit(self, trial: Trial) -> Future[Finding]:
        with self._lock:
            future = self._trials.pop(trial.key, None)
            if not future or (future.done() and future.exception()):
                future = super().submit(trial)
            self._trials[trial.key] = future
            if len(self._trials) > MOST_TRIALS:
                del self._trials[next(iter(self._trials))]
            return future


_crew_of = lru_cache(1)(Crew)


def crew() -> Workers:
    workers = local_workers(capacity().workers)
    return _crew_of(workers.count, workers.executor)
