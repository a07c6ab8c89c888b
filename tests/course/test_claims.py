"""What each lesson says must be what its steps show, with and without their suggested changes."""

import numpy as np
import pytest
from pytest import approx

from core import run_scene
from core.course.reading import SCENES, read_lessons
from core.display.views.geometry import HIDDEN, MEASUREMENTS
from core.experiments.analyses.guarantees import LIMIT, contraction, exact_example
from core.experiments.analyses.isometry import compare, length_ratios, worst_found
from core.experiments.analyses.patch_group import patch_group, strongest_edge
from core.experiments.analyses.priors import RANK, try_each_prior
from core.experiments.sweeps.boundary import coverage_limit, fit_boundary
from core.experiments.sweeps.plan import Plan
from core.experiments.sweeps.running import run_sweep
from core.problems.problem import degrees_of_freedom
from core.seeds import stream

LESSONS = read_lessons()[0]
EXACT = 1e-4


class Walk:
    """One lesson, by step and change from 1. It notes which of them a test has looked at."""

    def __init__(self, name):
        self.steps, self.seen = LESSONS[name].steps, set()

    def settings(self, step, change=0):
        self.seen.add((step, change))
        return self.steps[step - 1].settings_with(change - 1 if change else None)

    def scene(self, step, change=0):
        return SCENES[self.steps[step - 1].page](self.settings(step, change))

    def race(self, step, change=0):
        return list(run_scene(self.steps[step - 1].page, self.settings(step, change)).values())

    def run(self, step, change=0):
        (only,) = self.race(step, change)
        return only

    def answer(self, step):
        self.seen.add((step, 0))
        return self.steps[step - 1].choices[self.steps[step - 1].answer]


CLAIMS = {}


def claims(name):
    return lambda check: CLAIMS.setdefault(name, check)


@pytest.mark.parametrize("name", LESSONS)
def test_every_step_and_change_does_as_it_says(name):
    walk = Walk(name)
    CLAIMS[name](walk)
    steps = enumerate(walk.steps, start=1)
    assert walk.seen == {(n, each) for n, step in steps for each in range(len(step.changes) + 1)}


def last(result, key="truth_rmse"):
    return result.history[key].iloc[-1]


def held_out(result):
    return last(result, "held_out_rmse")


def samples_per_freedom(scene, rank):
    return scene.problem.operator.size / degrees_of_freedom(scene.problem.shape, rank)


@claims("01-low-rank")
def _(walk):
    tartan, scene = walk.run(1), walk.scene(1)
    assert tartan.rank == 4 and last(tartan) < 0.05
    assert degrees_of_freedom(scene.problem.shape, 4) == approx(8000, rel=0.05)
    assert 9 < samples_per_freedom(scene, 4) < 10
    assert walk.scene(1, 1).problem.operator.size == approx(4000, rel=0.05)
    assert last(walk.run(1, 1)) > 20
    rotated = last(walk.run(2))
    assert rotated > 30 and last(walk.run(2, 1)) < rotated / 3


@claims("01b-layers")
def _(walk):
    assert walk.answer(1) == f"{3 * (1000 + 1000):,}"
    values = walk.scene(2).judge.singular_values
    errors = np.sqrt(np.cumsum(values[::-1] ** 2)[::-1])[1:]
    assert len(values) == 512 and 7 <= 1 + np.argmax(errors <= errors[0] / 2) <= 13
    assert errors[99] > errors[0] / 20
    assert np.count_nonzero(walk.scene(2, 1).judge.singular_values) == 4


@claims("02-one-step")
def _(walk):
    table, scene = np.outer(range(1, 6), range(1, 6)), walk.scene(1)
    first, blanks = scene.half_steps(2), np.isnan(scene.grid)
    assert (first.moved == first.before)[blanks].all() and np.linalg.matrix_rank(first.moved) > 1
    assert scene.half_steps(60).projected == approx(table, abs=1e-2)
    spare = walk.scene(1, 1).half_steps(60).projected
    assert abs(spare - table)[~blanks].max() < 0.5 < abs(spare - table)[blanks].max() / 4
    svp, als = walk.race(2)
    assert 4 < len(svp.history) / len(als.history) < 6
    for result in svp, als:
        errors = np.log(result.history["truth_rmse"])
        assert last(result) < EXACT and np.corrcoef(range(len(errors)), errors)[0, 1] < -0.99


def svp_on_the_cone(measurements):
    normals = np.array([np.divide(each, np.linalg.norm(each)) for each in measurements])
    guess = np.zeros((2, 2))
    for _ in range(500):
        misfits = np.tensordot(normals, HIDDEN - guess)
        u, values, vt = np.linalg.svd(guess + np.tensordot(misfits, normals, 1))
        guess = values[0] * np.outer(u[:, 0], vt[0])
    assert misfits == approx(0, abs=1e-6)
    return guess


@claims("02b-geometry")
def _(walk):
    assert walk.answer(1) == "No" and np.linalg.matrix_rank(np.add(HIDDEN, [[1, 0], [0, 0]])) == 2
    one, two, _ = MEASUREMENTS.values()
    assert walk.answer(2) == "It finds another" and abs(svp_on_the_cone(one) - HIDDEN).max() > 0.5
    assert svp_on_the_cone(two) == approx(np.array(HIDDEN), abs=1e-4)
    # The line of matrices that agree with both measurements, and its least nuclear norm.
    line = HIDDEN + np.linspace(-1, 1, 2001)[:, None, None] * np.diag([2, -3])
    assert np.tensordot(line - HIDDEN, np.array(two), ([1, 2], [1, 2])) == approx(0)
    values = np.linalg.svd(line, compute_uv=False)
    assert walk.answer(3) == "A sharp rim" and values[values.sum(1).argmin(), 1] < 1e-3


@claims("03-step-and-rank")
def _(walk):
    assert walk.run(1).status == "diverged" and round(samples_per_freedom(walk.scene(1), 5)) == 4
    assert last(walk.run(1, 1)) < EXACT and last(walk.run(1, 2)) < EXACT
    short, spare = walk.run(2), walk.run(2, 2)
    assert short.status == "converged" and 1 < last(short) / last(short, "best_rmse") < 1.15
    assert last(walk.run(2, 1)) < EXACT
    assert 50 < last(spare, "unobserved_rmse") / last(spare, "observed_rmse") < 200


@claims("04-incoherence")
def _(walk):
    spiky, even = walk.run(1), walk.run(1, 1)
    assert last(spiky, "observed_rmse") < 0.05 and last(spiky) > 0.5
    assert last(spiky, "incoherence_u") > 9
    assert last(even) < EXACT and 2.5 < last(even, "incoherence_u") < 3.5
    assert last(walk.run(2)) > 0.5


@claims("04b-sensing")
def _(walk):
    logo = walk.scene(1)
    assert (logo.truth.size, logo.operator.size, logo.freedom) == (2774, 1284, 428)
    few = walk.run(1, 1)
    assert last(walk.run(1)) < EXACT and last(few, "observed_rmse") < 0.05 < last(few) / 8
    assert last(walk.run(2)) < EXACT
    before, after = (
        compare(scene.operator, scene.rank, 200, scene.random("isometry"))
        for scene in (walk.scene(3), walk.scene(3, 1))
    )
    even, spiky, sampled_even, sampled_spiky = (each.std() for each in before.values())
    assert next(iter(after.values())).std() / even == approx(0.5, abs=0.1)
    assert max(even, spiky, sampled_even) < sampled_spiky / 4


@claims("04c-theorems")
def _(walk):
    def example(count, noise=0.0):
        return exact_example(count, noise, stream(count, "theorems"))

    assert walk.answer(1) == "Over 1,000" and example(800).delta > LIMIT > example(3200).delta
    for clean_or_noisy in example(3200), (noisy := example(3200, 0.01)):
        run, bound = clean_or_noisy.run, clean_or_noisy.bound
        assert (run.residuals <= bound.residuals[: len(run.residuals)] + 1e-20).all()
    assert walk.answer(2) == "Fall, then level off"
    assert 1e-9 < noisy.run.errors[-1] == approx(noisy.run.errors[-5], rel=0.01)
    assert noisy.run.errors[-1] < 1e-4
    converging, scene = walk.run(3), walk.scene(4)
    assert last(converging) < EXACT
    assert scene.identity == walk.scene(3).identity
    rng = scene.random("isometry")
    typical = abs(length_ratios(scene.operator, 10, 0, 20, rng) - 1).max()
    assert typical < LIMIT < 1 < worst_found(scene.operator, 10, rng)
    residuals = converging.history["observed_rmse"] ** 2
    assert residuals.iloc[20] / residuals.iloc[0] > 1e6 * contraction(typical) ** 20


@claims("05-threshold")
def _(walk):
    done = run_sweep(Plan(walk.settings(1) | {"rows": 1, "rank.from": 6}), 1, None, None)
    svp, adaptive = (fit_boundary(done, label) for label in ("SVP", "Adaptive ALS"))
    assert done.plan.information_limit(0) < adaptive.middle < svp.middle
    assert adaptive.high > coverage_limit(done.plan, 0) and svp.high / svp.low < 1.3
    svp, adaptive = walk.race(2)
    assert degrees_of_freedom(walk.scene(2).problem.shape, 5) == 1975
    assert last(svp) > 0.01 and last(adaptive) < EXACT
    assert all(last(each) < EXACT for each in walk.race(2, 1))
    assert all(last(each) > 0.5 for each in walk.race(2, 2))


@claims("06-power-law")
def _(walk):
    svp, als, icmc = walk.race(1)
    assert svp.status == "diverged" and last(als) < EXACT and last(icmc) < EXACT
    svp, als, _ = walk.race(1, 1)
    assert last(svp) < EXACT and len(svp.history) > 10 * len(als.history)
    assert walk.settings(2) | {"sampling": "power-law"} == walk.settings(1)
    svp, als, icmc = walk.race(2)
    assert last(svp) < EXACT and last(als) < EXACT and "never reached" in icmc.message


@claims("07-svt-noise")
def _(walk):
    svt, told = walk.run(1), walk.run(1, 1)
    assert svt.rank > 20 and last(svt) > 1.1 * svt.history["truth_rmse"].min()
    assert last(svt, "observed_rmse") == svt.history["observed_rmse"].min()
    assert told.status == "converged" and told.rank < 10 and last(told) < last(svt)
    svp, spare = walk.run(2), walk.run(2, 1)
    assert samples_per_freedom(walk.scene(2), 5) == approx(6, abs=0.1)
    assert 0.1 > last(svp) == approx(0.2 / 6**0.5, rel=0.15)
    assert last(spare) > 2 * last(svp) and last(spare, "observed_rmse") < last(svp, "observed_rmse")


@claims("07b-posterior")
def _(walk):
    plenty, scarce = walk.run(1), walk.run(2)
    assert 0.1 < last(plenty) < 0.15 and last(scarce) / last(plenty) == approx(2, abs=0.2)
    assert last(scarce, "coverage") == approx(0.9, abs=0.02)


@claims("08-priors")
def _(walk):
    *adaptive, fixed = walk.race(1)
    assert [result.rank for result in adaptive] == [5, 5, 5] and fixed.rank == 20
    assert last(fixed) > 1.2 * max(map(last, adaptive))
    assert walk.run(2).rank == 10


@claims("08b-prior-shapes")
def _(walk):
    trials = try_each_prior()

    def pull(name, size):
        return trials[name].prior.mean_precision(np.array([trials[name].prior.size * size]))[0]

    assert walk.answer(1) == "It strengthens" and pull("fixed", 0.01) == pull("fixed", 1)
    assert pull("inverse-gamma", 0.01) > pull("inverse-gamma", 0.1) > pull("inverse-gamma", 1)
    del trials["fixed"]
    assert {trial.active for trial in trials.values()} == {RANK}
    real = trials["inverse-gamma"].sizes[-1].max()
    assert walk.answer(2).lower() == max(trials, key=lambda name: pull(name, real))
    assert max(trials, key=lambda name: trials[name].error) == "gamma"


@claims("09-gibbs-vb")
def _(walk):
    gibbs, vb = walk.race(1)
    assert len(vb.history) < 100 < 300 == len(gibbs.history)
    assert last(vb) == approx(last(gibbs), rel=0.05)
    assert [last(each, "coverage") for each in walk.race(2)] == approx([0.89, 0.8], abs=0.02)
    assert [last(each, "coverage") for each in walk.race(2, 1)] == approx([0.9, 0.9], abs=0.015)


@claims("10-patches")
def _(walk):
    patches, whole = walk.race(1)
    assert 20 * np.log10(last(whole) / last(patches)) > 3
    before, after = (
        patch_group(scene.damaged(), *strongest_edge(scene.original)[::-1])
        for scene in (walk.scene(2), walk.scene(2, 1))
    )
    assert after.rank < before.rank < len(before.singular_values) / 3 and after.cut > before.cut


@claims("11-ratings")
def _(walk):
    scene, modest, free, held = walk.scene(1), walk.run(1), walk.run(2), walk.run(2, 1)
    biases = scene.preview().levels["Biases"]
    assert 0.5 < held_out(modest) < 0.8 * biases < biases < held_out(free)
    assert 24 <= np.median(scene.problem.operator.degrees[0]) <= 60
    assert last(free, "observed_rmse") < min(last(r, "observed_rmse") for r in (modest, held)) / 2
    assert 0.5 < held_out(held) / held_out(free) < 0.6
    assert held_out(walk.run(2, 2)) < 1.05 * held_out(modest)


@claims("12-regression")
def _(walk):
    (reduced, plain, ridge), study = walk.race(1), walk.scene(1).study
    assert (~study.hidden).sum() == 64 and degrees_of_freedom((30, 20), reduced.rank) == 141
    assert held_out(reduced) < 0.92 * held_out(ridge) < held_out(plain)
    assert min(reduced, plain, ridge, key=lambda each: last(each, "observed_rmse")) is plain
    errors = [held_out(each) for each in walk.race(1, 1)]
    assert max(errors) < 1.04 * min(errors)
    reduced, _, ridge = walk.race(2)
    assert reduced.rank >= 15 and held_out(reduced) == approx(held_out(ridge), rel=0.02)


@claims("13-video")
def _(walk):
    (ours, median, altproj), scene = walk.race(1), walk.scene(1)
    backgrounds, masks = scene.truth
    spot = masks.mean(axis=0) > 0.5
    assert masks.mean(axis=0)[spot].mean() == approx(2 / 3, abs=0.07) and not masks[0][spot].any()

    def error_before_she_arrives(result):
        first = scene.problem.as_frames(result.run.estimate.to_array())[0]
        return np.abs(first - backgrounds[0])[:, spot].mean()

    assert error_before_she_arrives(ours) < 3
    assert min(map(error_before_she_arrives, (median, altproj))) > 40
    assert last(walk.run(1, 1)) < 1
    assert 3 < walk.scene(2).problem.operator.degrees[0].mean() < 4
    sparse = walk.run(2).run.estimate.to_array()
    errors = np.abs(scene.problem.as_frames(sparse) - walk.scene(2).truth[0])
    assert np.mean(errors < 10) > 0.9
    assert np.mean(walk.scene(2, 1).problem.operator.degrees[0] == 0) == approx(0.5, abs=0.05)


@claims("14-quantum")
def _(walk):
    few, many = walk.run(1), walk.run(1, 1)
    assert 6 <= np.count_nonzero(few.run.estimate.eigenvalues < 0) <= 9
    assert 7 < last(few, "negative_eigenvalues") / last(many, "negative_eigenvalues") < 14
    likeliest, nearest = walk.race(2)
    assert likeliest.rank == 1 and last(likeliest, "infidelity") < last(nearest, "infidelity") / 5
    spiky, scene = walk.run(3, 1), walk.scene(3, 1)
    assert last(walk.run(3), "fidelity") > 0.95 and last(spiky, "fidelity") < 0.6
    counts = scene.problem.counts
    found, true = (
        counts.tallies @ np.log(counts.cells.chances(state.density))
        for state in (spiky.run.estimate, scene.truth)
    )
    assert np.count_nonzero(counts.shots) == 12 and found >= true
