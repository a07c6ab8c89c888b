import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import InputError
from core.linalg.lowrank import LowRank
from core.problems.operator import Operator
from core.problems.regression import RegressionProblem
from core.problems.sampling import Everything, WithReplacement
from core.problems.sensing import SENSINGS, FastSensing, GaussianSensing, SignSensing
from tests.examples import as_matrix, planted, sampled, sensed

TRUTH = planted((9, 7), 3)
PROBLEMS = {
    "entries": lambda: sampled(TRUTH),
    "repeats": lambda: sampled(TRUTH, WithReplacement(density=1)),
    "all": lambda: sampled(TRUTH, Everything()),
    "gaussian": lambda: sensed(TRUTH, 50),
    "signs": lambda: sensed(TRUTH, 50, SignSensing()),
    "transform": lambda: sensed(TRUTH, 50, FastSensing()),
    "regression": lambda: RegressionProblem.of(planted((20, 9), 6), planted((20, 7), 7), False),
}


@pytest.fixture(params=PROBLEMS)
def problem(request):
    return PROBLEMS[request.param]()


def factors(rank=2):
    rng = np.random.default_rng(5)
    return rng.standard_normal((9, rank)), rng.standard_normal((7, rank))


def test_the_adjoint_is_the_adjoint(problem):
    (left, right), operator = factors(), problem.operator
    values = np.random.default_rng(0).standard_normal(operator.size)
    inner = operator.forward(LowRank(left, right)) @ values
    assert np.vdot(left, operator.adjoint(values).times(right)) == pytest.approx(inner)
    assert np.vdot(right, operator.adjoint(values).transposed_times(left)) == pytest.approx(inner)


def test_the_transposed_problem_has_the_same_residual(problem):
    matrix = LowRank(*factors())
    flipped = problem.transposed.residual(matrix.transposed)
    assert_allclose(np.sort(flipped), np.sort(problem.residual(matrix)), atol=1e-12)


@pytest.mark.parametrize("rank", [0, 2, 11])
def test_the_misfit_is_the_residuals_length(problem, rank):
    matrix = LowRank(*factors(rank))
    assert problem.misfit(matrix) == pytest.approx(np.linalg.norm(problem.residual(matrix)))


def test_the_safe_step_is_safe_and_not_timid(problem):
    squared_norm = np.linalg.norm(as_matrix(problem.operator), 2) ** 2
    assert 0.8 < problem.operator.safe_step * squared_norm <= 1 + 1e-9


@pytest.mark.parametrize("generic", [False, True])
def test_each_fit_is_the_least_squares_one(problem, generic):
    operator, b, (u, v) = problem.operator, problem.measurements, factors()
    owner, dense, ridge = (
        Operator if generic else type(operator),
        as_matrix(operator),
        np.array([0.3, 2]),
    )
    design = dense @ np.kron(np.eye(9), v)
    left = np.linalg.solve(design.T @ design + np.diag(np.tile(ridge, 9)), design.T @ b)
    assert_allclose(owner.fit_factor(operator, b, v, ridge).factor.ravel(), left, atol=1e-6)
    design = dense @ np.kron(u, v)
    assert_allclose(
        owner.fit_core(operator, b, u, v).ravel(), np.linalg.lstsq(design, b)[0], atol=1e-6
    )
    atoms = design[:, [0, 3]]
    assert_allclose(owner.atom_gram(operator, u, v), atoms.T @ atoms, atol=1e-9)
    assert_allclose(operator.fit_weights(b, u, v), np.linalg.lstsq(atoms, b)[0], atol=1e-6)


@pytest.mark.parametrize("scheme", SENSINGS)
def test_random_measurements_keep_length_on_average(scheme):
    truth = planted((30, 40), 2)
    assert sensed(truth, 1000, scheme()).norm == pytest.approx(np.linalg.norm(truth), rel=0.1)


def test_an_operator_too_large_is_refused_with_the_size_that_fits():
    with pytest.raises(InputError, match="at most 762 fit"):
        GaussianSensing().draw((256, 256), 10**6, np.random.default_rng(0), 400)
