"""The server's sweep workers, shared by time. A trial is run once, however many ask for it."""

import threading
from collections import deque
from concurrent.futures import Executor, Future
from functools import lru_cache, partial
from weakref import WeakSet, ref

from core.experiments.sweeps.trial import Finding, Trial
from core.experiments.sweeps.workers import Workers, local_workers

from .mode import capacity

MOST_TRIALS = 20_000  # that are remembered
CREDIT = 10.0  # seconds that a sweep can save up while it is not asking


class Share(Workers):
    """One sweep's place in the queue. When it is dropped, so are the trials that it has waiting."""

    def __init__(self, queue: "TrialQueue") -> None:
        super().__init__(queue.count, queue.executor)
        self.queue, self.spent, self.running = queue, queue.clock, 0
        self.waiting: deque[tuple[Trial, Future[Finding]]] = deque()

    @property
    def backlog(self) -> int:
        """So many that it has one waiting whenever its turn comes."""
        return 6 * self.count

    def submit(self, trial: Trial) -> Future[Finding]:
        return self.queue.submit(self, trial)


class TrialQueue:
    """The next trial is of the sweep that has had the least of the workers' time."""

    def __init__(self, count: int, executor: Executor) -> None:
        self.count, self.executor = count, executor
        self.clock = 0.0  # the time that the sweep now being served has had
        self._shares: WeakSet[Share] = WeakSet()
        self._begun: dict[str, Future[Finding]] = {}  # so a class on one link shares its sweep
        self._running = 0
        self._lock = threading.RLock()

    def submit(self, share: Share, trial: Trial) -> Future[Finding]:
        with self._lock:
            if begun := self._recall(trial):
                return begun
            future = Future[Finding]()
            share.spent = max(share.spent, self.clock - CREDIT)
            share.waiting.append((trial, future))
            self._shares.add(share)
            self._dispatch()
            return future

    def _recall(self, trial: Trial) -> Future[Finding] | None:
        begun = self._begun.pop(trial.key, None)
        if begun and not (begun.done() and begun.exception()):
            self._begun[trial.key] = begun
        return self._begun.get(trial.key)

    def _dispatch(self) -> None:
        while asking := [share for share in self._shares if share.waiting]:
            # A trial kept ready saves each worker a pause, but would jump another sweep's turn.
            alone = sum(bool(share.waiting or share.running) for share in self._shares) == 1
            if self._running >= (2 if alone else 1) * self.count:
                return
            share = min(asking, key=lambda share: share.spent)
            self.clock = max(self.clock, share.spent)
            trial, future = share.waiting.popleft()
            (self._recall(trial) or self._begin(share, trial)).add_done_callback(
                partial(_pass_on, future)
            )

    def _begin(self, share: Share, trial: Trial) -> Future[Finding]:
        try:
            begun = self._begun[trial.key] = self.executor.submit(Trial.run, trial)
        except RuntimeError as error:  # the workers have been killed
            begun = Future()
            begun.set_exception(error)
        if len(self._begun) > MOST_TRIALS:
            del self._begun[next(iter(self._begun))]
        self._running, share.running = self._running + 1, share.running + 1
        begun.add_done_callback(partial(self._charge, ref(share)))
        return begun

    def _charge(self, payer: "ref[Share]", done: Future[Finding]) -> None:
        with self._lock:
            self._running -= 1
            if share := payer():
                share.running -= 1
                share.spent += 0 if done.exception() else done.result().seconds
            self._dispatch()


def _pass_on(future: Future[Finding], done: Future[Finding]) -> None:
    if error := done.exception():
        future.set_exception(error)
    else:
        future.set_result(done.result())


_queue_of = lru_cache(1)(TrialQueue)


def share_of_workers() -> Share:
    workers = local_workers(capacity().workers, give_way=capacity().shared)
    return Share(_queue_of(workers.count, workers.executor))
