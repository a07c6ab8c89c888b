from concurrent.futures import ThreadPoolExecutor

from core.experiments.sweeps.plan import Cell, Plan
from core.experiments.sweeps.sweep import Sweep
from core.experiments.sweeps.workers import dismiss_local_workers
from pages.shared.crew import crew


def test_all_users_share_the_workers_and_each_trial():
    def submit(seed):
        trial = Sweep(Plan({"matrix.rows": 20, "seed": seed})).trial(Cell("SVP", 0, 12, 0))
        return crew().submit(trial)

    with ThreadPoolExecutor(1) as other_user:
        first, workers = other_user.submit(submit, 1).result(), other_user.submit(crew).result()
    assert workers is crew() and submit(1) is first and submit(2) is not first
    assert first.result().error < 1e-3
    dismiss_local_workers()
    assert crew() is not workers and submit(2).result().error < 1e-3
