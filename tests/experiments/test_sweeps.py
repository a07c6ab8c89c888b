import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest

from core import InputError, phase_diagram, run_scene, sweep
from core.experiments.analyses.isometry import compare
from core.experiments.papers import FIGURES
from core.experiments.papers.figure import NeedsMovieLens, Setup
from core.experiments.sweeps.boundary import _crossing, coverage_limit, fit_boundary
from core.experiments.sweeps.plan import Plan
from core.experiments.sweeps.running import run_sweep
from core.experiments.sweeps.trial import Trial
from core.problems.sampling import Uniform
from core.scenes.sensing import SensingScene
from tests.experiments.test_own_sweeps import TINY, Mine

SMALL = {"matrix.rows": 40, "rank.from": 1, "rank.to": 3, "rows": 2, "repeats": 3, "max_iter": 150}
SMALL |= {"solver": "adaptive-als", "rivals": [], "densities": 25}


def results(table):
    return table.drop(columns="seconds")


@pytest.fixture(scope="module")
def serial():
    return run_sweep(Plan(SMALL), 1, None, None)


def test_trials_gather_at_a_boundary_that_lies_above_the_limits(serial):
    plan, table, boundary = serial.plan, serial.table(), fit_boundary(serial, "Adaptive ALS")
    assert len(table) < 0.5 * len(plan.xs) * len(plan.ys) * plan.repeats
    for row, rank in enumerate(plan.ys):
        assert (
            plan.information_limit(row)
            < boundary.low[row]
            < boundary.middle[row]
            < boundary.high[row]
        )
        near = np.abs(np.log(table[table["rank"] == rank]["density"] / boundary.middle[row])) < 0.5
        assert near.mean() > 1.5 / np.log(plan.xs[-1] / plan.xs[0])  # half again an even spread's


def test_results_are_the_same_on_several_workers(serial):
    pd.testing.assert_frame_equal(
        results(sweep(SMALL, workers=2)), results(serial.table()), check_exact=True
    )


def test_results_are_the_same_on_a_dask_cluster(serial):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        table = sweep(SMALL, scheduler=cluster.scheduler_address)
        own = sweep(TINY, extra=[Mine], scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(results(own), results(sweep(TINY, extra=[Mine], workers=1)))
    pd.testing.assert_frame_equal(results(table), results(serial.table()), check_exact=True)


def test_a_killed_sweep_resumes(serial, tmp_path, monkeypatch):
    out, journal = tmp_path / "out.csv", tmp_path / "out.csv.trials"
    settings = [f"{key}={value or ''}" for key, value in SMALL.items()]
    process = subprocess.Popen(
        [sys.executable, "-m", "core.cli", "threshold", *settings, "--workers=1", f"--out={out}"]
    )
    while process.poll() is None and (not journal.exists() or journal.read_text().count("\n") < 8):
        time.sleep(0.005)
    process.send_signal(signal.SIGKILL)
    process.wait()
    journal.write_text(journal.read_text()[:-9])  # as if it died while writing
    kept, ran, run = journal.read_text().count("\n") - 1, [], Trial.run
    monkeypatch.setattr(Trial, "run", lambda trial: ran.append(trial) or run(trial))
    table = sweep(SMALL, workers=1, journal=journal)
    assert kept >= 7 and len(ran) == len(table) - kept
    pd.testing.assert_frame_equal(results(table), results(serial.table()))


def test_a_cell_opens_as_that_very_trial(serial):
    cell, finding = max(serial.findings.items(), key=lambda pair: pair[1].iterations)
    (result,) = run_scene("matrices", serial.plan.settings(cell)).values()
    assert result.history["relative_error"].iloc[finding.iterations - 1] == finding.error


def test_running_out_of_iterations_is_told_from_failing():
    hurried = sweep(SMALL | {"max_iter": 2, "rows": 1}, workers=1)
    assert "out of iterations" in set(hurried["verdict"])
    assert {"failed", "recovered"} <= set(
        sweep(SMALL | {"solver": "svp", "svp.step": "paper", "rows": 1}, workers=1)["verdict"]
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"against": "size", "size.from": 20, "size.to": 30, "measure": "incoherence"},
        {"against": "noise", "matrix.rows": 30, "measure": "error", "sampling": "power-law"},
        {"against": "spikiness", "matrix.rows": 30, "sampling": "with-replacement"},
        {"subject": "sensing", "matrix.rows": 12, "rank.to": 2, "measurements": "signs"},
    ],
    ids=lambda settings: settings.get("against", "sensing"),
)
def test_other_axes_can_be_swept(settings):
    table = sweep(settings | {"rows": 2, "repeats": 1, "rivals": [], "max_iter": 60}, workers=1)
    errors = table.groupby(table.columns[2])["error"].median()
    assert table.iloc[:, 1].nunique() == 2 and errors.iloc[-1] < errors.iloc[0]
    assert table["incoherence"].notna().all() == (settings.get("measure") == "incoherence")


def test_ones_own_picture_improves_with_more_samples():
    done = run_sweep(Plan({"subject": "images", "picture": "tartan", "max_iter": 8}), 1, None, None)
    assert done.table()["error"].is_monotonic_decreasing
    assert phase_diagram(done.table()).axes[0].get_ylabel() == "RMSE, grey levels"
    assert all(finding.thumbnail for finding in done.findings.values())


def test_a_sweep_beyond_the_limits_or_with_a_bad_setting_is_refused():
    with pytest.raises(InputError, match="the limit is 20,000"):
        sweep({"rows": 20, "rank.to": 40, "repeats": 50, "rivals": ["als", "svt", "niht", "icmc"]})
    with pytest.raises(InputError, match="do not apply here: colour"):
        sweep({"colour": "red"})


def test_the_confidence_band_holds_a_known_boundary():
    rng, xs = np.random.default_rng(0), np.geomspace(0.05, 0.8, 25).tolist()
    chances = 1 / (1 + np.exp(-10 * np.log(np.divide(xs, 0.2))))
    bands = [
        _crossing(xs, dict(enumerate((rng.random((25, 4)) < chances[:, None]).tolist())))
        for _ in range(60)
    ]
    assert 0.8 <= np.mean([low < 0.2 < high for low, _, high in bands]) <= 0.99


def test_the_coverage_limit_is_where_half_the_masks_have_k_samples_everywhere():
    density, rng = coverage_limit(Plan({"rank.from": 3}), 0), np.random.default_rng(0)
    masks = [Uniform(density=density).draw((100, 100), rng) for _ in range(300)]
    covered = [
        min(np.bincount(index, minlength=100).min() for index in mask) >= 3 for mask in masks
    ]
    assert np.mean(covered) == pytest.approx(0.5, abs=0.1)


def test_only_sampled_entries_fail_on_spiky_matrices():
    ratios = compare(SensingScene().operator, 4, 60, np.random.default_rng(0))
    spread = {name: np.abs(values - 1).max() for name, values in ratios.items()}
    assert spread.pop("Sampled entries, spiky") > 3 * max(spread.values())


@pytest.mark.parametrize(
    "name", [name for name in FIGURES if not FIGURES[name].needs_movielens and name != "1c"]
)
def test_each_figure_computes_its_first_points(name):
    points = filter(None, FIGURES[name].compute(Setup()))
    assert any(np.isfinite(next(points).y) for _ in range(2))


@pytest.mark.parametrize("name", [name for name in FIGURES if FIGURES[name].needs_movielens])
def test_generated_ratings_never_stand_in_for_movielens(name):
    with pytest.raises(NeedsMovieLens, match="grouplens"):
        next(FIGURES[name].compute(Setup()))


def test_the_residual_falls_geometrically_as_the_theorem_says():
    points = [
        p.y for p in FIGURES["theorem-1.1"].compute(Setup()) if p and p.series == "d = 12 × dof"
    ]
    assert (np.divide(points[1:], points[:-1]) < 0.5).all()


@pytest.mark.skipif(
    os.name != "posix", reason="Windows does not tell a process of its parent's end"
)
def test_workers_end_when_their_parent_is_killed():
    code = """
import os, sys
from core.experiments.sweeps.workers import local_workers
print(local_workers(1).executor.submit(os.getpid).result(), flush=True)
sys.stdin.read()
"""
    with subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
        worker.wait(10)
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
