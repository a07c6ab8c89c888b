"""What every solver in the list must do."""

import copy
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.data.ratings import Ratings
from core.linalg.lowrank import LowRank
from core.problems.clip import ClipProblem
from core.problems.picture import PictureProblem
from core.problems.regression import RegressionProblem
from core.problems.sampling import Everything, PowerLaw, Uniform
from core.problems.sensing import FastSensing
from core.quantum.counts import Counts, StateProblem
from core.quantum.states import random_state
from core.ratings.training import Preparation, Training
from core.running.run import Limits, Run
from core.solvers import SOLVERS
from tests.examples import planted, relative_error, sampled, sensed

TRUTH = planted((50, 40), 2)
# One SVD cannot complete a matrix, and ICMC needs hubs.
SAMPLING = {
    "pca": Everything(),
    "shrinkage": Everything(),
    "icmc": PowerLaw(density=0.6),
}
# These two expect noise: one averages random draws, and the other blends patches.
ACCURACY = {"gibbs-ratings": 0.05, "patches": 0.1}
IN_GREY_LEVELS = {"patches", "masked-als"}  # for pictures only, where black and white fix the units
OF_CHANCES = {kind.name for kind in SOLVERS if "states" in kind.handles}  # which have no units

every_solver = pytest.mark.parametrize("kind", SOLVERS, ids=lambda kind: kind.name)


def problem_for(kind, scale=1.0):
    """A problem of the first sort that the solver handles, and the right answer."""
    truth, scheme = scale * TRUTH, SAMPLING.get(kind.name, Uniform(density=0.6))
    rows, cols = scheme.draw(truth.shape, np.random.default_rng(0))
    match kind.handles[0]:
        case "entries" | "tables":
            return sampled(truth, scheme), truth
        case "pictures":
            truth = scale * np.outer(np.linspace(6, 15, 50), np.linspace(8, 14, 40))
            return PictureProblem.from_pixels(rows, cols, truth[rows, cols], truth.shape), truth
        case "clips":  # a background that only the median cannot follow as it brightens
            light = np.linspace(1, 1 if kind.name == "median" else 1.2, 40)
            truth = scale * np.outer(np.random.default_rng(0).uniform(50, 200, 3 * 8 * 9), light)
            return ClipProblem.from_frames(truth.T.reshape(40, 3, 8, 9)), truth
        case "states":
            state = random_state(3, 2, np.random.default_rng(0))
            counts = Counts.simulated(state, 1.0, 10**11, np.random.default_rng(0))
            return StateProblem.of(counts), state.to_array()
        case "regression":
            x = planted((120, 50), 50, seed=1)
            problem = RegressionProblem.of(x, x @ truth, centred=False)
            return problem, problem.basis.T @ truth
    training = Training(
        Ratings.from_columns(rows, cols, truth[rows, cols]), Preparation(biases=False)
    )
    ids = training.ratings.users.astype(int), training.ratings.items.astype(int)
    return training.problem, truth[np.ix_(*ids)]


def trace(kind, scale=1.0, seed=0, count=6):
    run = Run(problem_for(kind, scale)[0], kind(rank=2), seed=seed)
    return [step.estimate.to_array() for step in islice(run, count)]


@every_solver
def test_recovers_a_planted_matrix(kind):
    problem, truth = problem_for(kind)
    run = Run(problem, kind(rank=2)).finish()
    assert relative_error(run.estimate, truth) < ACCURACY.get(kind.name, 1e-4), run.message


@pytest.mark.parametrize("scheme", [None, FastSensing()], ids=["gaussian", "transform"])
@pytest.mark.parametrize(
    "kind", [k for k in SOLVERS if "measurements" in k.handles], ids=lambda k: k.name
)
def test_recovers_from_affine_measurements(kind, scheme):
    truth = planted((20, 16), 2)
    run = Run(sensed(truth, 280, scheme), kind(rank=2)).finish()
    assert relative_error(run.estimate, truth) < 1e-4, run.message


@every_solver
def test_the_same_seed_gives_the_same_trace(kind):
    assert_array_equal(trace(kind, seed=4), trace(kind, seed=4))


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
@pytest.mark.parametrize(
    "kind", [k for k in SOLVERS if k.name not in IN_GREY_LEVELS | OF_CHANCES], ids=lambda k: k.name
)
def test_the_units_do_not_matter(kind, scale):
    assert_allclose(np.divide(trace(kind, scale), scale), trace(kind), atol=1e-5)


@every_solver
def test_yielded_steps_never_change_and_the_problem_is_left_alone(kind):
    problem = problem_for(kind)[0]
    measurements = problem.measurements.copy()
    solver = kind(rank=2)
    solver = replace(solver, burn_in=1) if solver.samples else solver
    steps = solver.steps(problem, np.random.default_rng(0))
    seen = [
        (step, step.estimate.to_array().copy(), copy.deepcopy(step.details))
        for step in islice(steps, 8)
    ]
    assert len(seen) == 8 or seen[-1][0].finished
    for step, array, details in seen:
        step.estimate.to_array()[:] = 0  # a caller may overwrite what it is given
        assert_array_equal(step.estimate.to_array(), array)
        assert step.details == details
    assert_array_equal(problem.measurements, measurements)


@every_solver
def test_reports_its_true_residual(kind):
    problem = problem_for(kind)[0]
    run = Run(problem, kind(rank=2), limits=Limits(max_iter=2)).finish()
    fitted = getattr(run.step.estimate, "current", run.step.estimate).to_array()
    measured = problem.operator.forward(LowRank(fitted, np.eye(fitted.shape[1])))
    expected = np.sqrt(np.mean((problem.measurements - measured) ** 2))
    assert run.records.after(0)[-1]["observed_rmse"] == pytest.approx(expected, abs=1e-8)


@every_solver
def test_describes_itself(kind):
    assert kind.summary().endswith(".")
    assert [other.name for other in SOLVERS].count(kind.name) == 1
