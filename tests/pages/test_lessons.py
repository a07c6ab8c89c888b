"""Each lesson's explanation must be what its run really shows."""

import numpy as np
import pytest

from core import run_scene
from core.course.reading import FOLDER_VARIABLE, read_lessons
from core.experiments.sweeps.boundary import coverage_limit, fit_boundary
from core.experiments.sweeps.plan import Plan
from core.experiments.sweeps.running import run_sweep

LESSONS, FAULTS = read_lessons()


def play(name, **changes):
    lesson = LESSONS[name].steps[0]
    return run_scene(
        lesson.page, lesson.settings | {key.replace("__", "."): v for key, v in changes.items()}
    )


def last(result, key="truth_rmse"):
    return result.history[key].iloc[-1]


def test_every_lesson_is_read_and_has_a_test():
    assert not FAULTS and len(LESSONS) == 10
    tests = [name for name in globals() if name.startswith("test_")]
    assert all(any(test.startswith(f"test_{name[:2]}") for test in tests) for name in LESSONS)


def test_a_lecturer_can_add_a_lesson_and_is_told_of_a_faulty_one(tmp_path, monkeypatch):
    good = 'title = "Mine"\npage = "matrices"\nquestion = "?"\nexplanation = "!"\n'
    good += "[settings]\nmatrix.rank = 3"
    (tmp_path / "11-mine.toml").write_text(good)
    (tmp_path / "12-bad.toml").write_text(good.replace("matrices", "nowhere"))
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    lessons, faults = read_lessons()
    assert lessons["11-mine"].steps[0].settings == {"matrix.rank": 3}
    assert len(faults) == 1 and "12-bad.toml" in faults[0]


def test_01_the_tartan_comes_back_exactly_and_the_rotated_picture_does_not():
    (tartan,), (rotated,) = (
        play("01-low-rank").values(),
        play("01-low-rank", picture="rotated").values(),
    )
    assert tartan.rank == 4 and last(tartan) < 0.05 and last(rotated) > 30


def test_02_svp_finds_the_multiplication_table():
    (result,) = play("02-one-step").values()
    assert result.run.estimate.to_array() == pytest.approx(
        np.outer(range(1, 6), range(1, 6)), abs=1e-3
    )


def test_03_svp_diverges_als_stalls_and_both_can_be_mended():
    svp, als = play("03-step-and-rank").values()
    assert svp.status == "diverged" and 1 < last(als) / last(als, "best_rmse") < 1.5
    assert all(
        last(result) < 1e-4
        for result in play("03-step-and-rank", rank=5, svp__step="safeguarded").values()
    )


def test_04_a_spiky_matrix_is_fitted_but_not_recovered():
    (spiky,), (even,) = (
        play("04-incoherence").values(),
        play("04-incoherence", matrix__spikiness=0).values(),
    )
    assert (
        last(spiky, "observed_rmse") < 0.05
        and last(spiky) > 0.5
        and last(spiky, "incoherence_u") > 9
    )
    assert last(even) < 1e-4 and 3 <= last(even, "incoherence_u") < 4.5


def test_05_the_threshold_is_sharp_and_adaptive_als_is_nearer_the_limits():
    done = run_sweep(
        Plan(LESSONS["05-threshold"].steps[0].settings | {"rows": 1, "rank.from": 6}), 1, None, None
    )
    svp, adaptive = (fit_boundary(done, label) for label in ("SVP", "Adaptive ALS"))
    assert done.plan.information_limit(0) < adaptive.middle < svp.middle
    assert adaptive.high > coverage_limit(done.plan, 0) and svp.high / svp.low < 1.3


def test_06_only_svp_fails_under_a_power_law_and_icmc_needs_one():
    svp, als, icmc = play("06-power-law").values()
    assert svp.status == "diverged" and last(als) < 1e-4 and last(icmc) < 1e-4
    assert "never reached" in play("06-power-law", sampling="uniform")["ICMC"].message


def test_07_svt_fits_the_noise_unless_it_is_told():
    svt, svp = play("07-svt-noise").values()
    assert svt.rank > 20 and last(svt) > 1.1 * svt.history["truth_rmse"].min() and last(svp) < 0.2
    told = play("07-svt-noise", svt__sigma=None)["SVT"]
    assert told.status == "converged" and told.rank < 10 and last(told) < last(svt)


def test_08_three_priors_find_the_rank():
    *adaptive, fixed = play("08-priors").values()
    assert [result.rank for result in adaptive] == [5, 5, 5] and fixed.rank == 20
    assert last(fixed) > 1.2 * max(map(last, adaptive))


def test_09_vb_is_quicker_and_too_sure():
    gibbs, vb = play("09-gibbs-vb").values()
    assert len(vb.history) < len(gibbs.history) / 2 and last(vb) == pytest.approx(
        last(gibbs), rel=0.05
    )
    assert last(vb, "coverage") < last(gibbs, "coverage") - 0.02


def test_10_patches_are_several_decibels_better():
    patches, whole = play("10-patches").values()
    assert 20 * np.log10(last(whole) / last(patches)) > 3
