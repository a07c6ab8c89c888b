from collections import Counter, deque
from concurrent.futures import Future, ThreadPoolExecutor
from types import SimpleNamespace

from core.experiments.sweeps.plan import Cell, Plan
from core.experiments.sweeps.sweep import Sweep
from core.experiments.sweeps.trial import Finding
from core.experiments.sweeps.workers import dismiss_local_workers
from pages.shared.server.trial_queue import Share, TrialQueue, share_of_workers


def test_all_users_share_the_workers_and_each_trial():
    def find(seed):
        trial = Sweep(Plan({"matrix.rows": 20, "seed": seed})).trial(Cell("SVP", 0, 12, 0))
        return (share := share_of_workers()).submit(trial).result(), share.queue

    with ThreadPoolExecutor(1) as other_user:
        first, queue = other_user.submit(find, 1).result()
    assert find(1) == (first, queue) and find(1)[0] is first and find(2)[0] is not first
    assert first.error < 1e-3
    dismiss_local_workers()
    again, new_queue = find(2)
    assert new_queue is not queue and again.error < 1e-3


class OneWorker:
    """It finishes a trial when told to, so that no real time need pass."""

    def __init__(self):
        self.begun = deque()

    def submit(self, _, trial):
        self.begun.append((trial, future := Future()))
        return future

    def finish_one(self):
        trial, future = self.begun.popleft()
        future.set_result(Finding("converged", seconds=trial.seconds))
        return trial


def test_sweeps_share_a_worker_by_time_and_not_by_trial():
    queue, spent, numbers = TrialQueue(1, worker := OneWorker()), Counter(), iter(range(10**6))
    shares = {3.0: Share(queue), 0.02: Share(queue)}

    def ask(seconds):
        shares[seconds].submit(SimpleNamespace(key=next(numbers), seconds=seconds))

    for seconds, share in shares.items():
        for _ in range(share.backlog):
            ask(seconds)
    while spent.total() < 60:
        seconds = worker.finish_one().seconds
        spent[seconds] += seconds
        ask(seconds)
    assert abs(spent[3.0] - spent[0.02]) <= 3.1


def test_a_sweep_that_is_dropped_leaves_nothing_waiting():
    share = Share(TrialQueue(1, worker := OneWorker()))
    for number in range(share.backlog):
        share.submit(SimpleNamespace(key=number, seconds=1.0))
    del share
    assert [worker.finish_one().key for _ in range(2)] == [0, 1] and not worker.begun
