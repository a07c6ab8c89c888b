import threading
from dataclasses import dataclass

import numpy as np
import pytest

from core import LowRank, Solver, Step, complete, start
from core.problems.sampling import WithReplacement
from core.running.run import Limits, Run, Status
from core.running.scoring import Truth, structure
from core.solvers.svp import SVP
from tests.examples import planted, sampled, with_blanks


@dataclass(frozen=True, kw_only=True)
class Wander(Solver):
    def steps(self, problem, rng):
        while True:
            yield Step(
                LowRank(*(rng.normal(0, 0.1, (side, 2)) for side in problem.shape)), searching=True
            )


def test_a_run_stops_at_its_limit_says_so_and_goes_on_where_it_was():
    data = with_blanks(planted())
    result = complete(data, 2, "svp", max_iter=4)
    assert result.status == "iteration limit" and "can go on" in result.message
    assert np.array_equal(
        result.go_on().to_array(), complete(data, 2, "svp", max_iter=8).to_array()
    )


def test_a_run_stops_at_its_time_limit():
    result = complete(with_blanks(planted()), solver=Wander, seconds=1e-9)
    assert (result.status, len(result.history)) == ("time limit", 1)


@pytest.mark.parametrize("step", [50, 1e300])
def test_a_huge_step_diverges_and_leaves_a_finite_result(step):
    result = complete(with_blanks(planted()), 2, "svp", step=step)
    assert result.status == "diverged" and np.isfinite(result.to_array()).all()


def test_the_replay_is_thinned_under_its_cap_and_keeps_both_ends():
    run = Run(
        sampled(planted()), Wander(), limits=Limits(max_iter=3000), replay_bytes=100_000
    ).finish()
    kept = run.replay.after(0)
    assert len(kept) > 40 and sum(step.estimate.nbytes for step in kept) <= 100_000
    assert [run.replay.at(iteration)[0] for iteration in (1, 2, 3, 3000)] == [1, 2, 3, 3000]


def test_two_threads_may_step_one_run():
    run = Run(sampled(planted()), SVP(rank=2), limits=Limits(max_iter=60, tol=0))
    threads = [threading.Thread(target=run.finish) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert run.status is Status.ITERATION_LIMIT
    assert [record["iteration"] for record in run.records.after(0)] == list(range(1, 61))


@pytest.mark.parametrize("factored", [False, True])
def test_scores_match_their_definitions(factored):
    rng = np.random.default_rng(0)
    truth, estimate = (LowRank(rng.normal(size=(30, k)), rng.normal(size=(20, k))) for k in (5, 2))
    problem = sampled(truth.to_array(), WithReplacement(density=0.7))
    scores = Truth(problem, truth if factored else truth.to_array()).scorer()(estimate) | structure(
        estimate
    )
    errors, unseen = (estimate - truth).to_array(), np.ones((30, 20), bool)
    unseen[problem.operator.pattern.rows, problem.operator.pattern.cols] = False
    u, values, vt = np.linalg.svd(estimate.to_array())
    assert scores.pop("singular_values") == pytest.approx(values[:2])
    assert scores == pytest.approx({
        "truth_rmse": np.sqrt(np.mean(errors**2)),
        "unobserved_rmse": np.sqrt(np.mean(errors[unseen] ** 2)),
        "relative_error": np.linalg.norm(errors) / truth.norm(),
        "best_rmse": np.linalg.norm(truth.svd().values[2:]) / np.sqrt(600),
        "incoherence_u": np.sqrt(30) * np.abs(u[:, :2]).max(),
        "incoherence_v": np.sqrt(20) * np.abs(vt[:2]).max(),
        "leverage_u": 15 * (u[:, :2] ** 2).sum(axis=1).max(),
        "leverage_v": 10 * (vt[:2] ** 2).sum(axis=0).max(),
    })  # fmt: skip


def test_a_run_can_be_stepped_and_scored_against_a_truth():
    truth = planted()
    result = start(with_blanks(truth), 2, "svp", truth=truth)
    errors = [np.sqrt(np.mean((step.to_array() - truth) ** 2)) for step in result]
    assert result.history["truth_rmse"].tolist() == pytest.approx(errors)
