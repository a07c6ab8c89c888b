"""The fast path against each update as its paper writes it, in dense arithmetic."""

from itertools import islice, pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.problems.problem import Problem
from core.problems.sampling import WithReplacement
from core.solvers.admira import ADMiRA
from core.solvers.als import ALS
from core.solvers.niht import NIHT
from core.solvers.optspace import OptSpace, trim
from core.solvers.soft_impute import SoftImpute
from core.solvers.svp import SVP, SVPNewton, SVPNewtonD
from core.solvers.svt import SVT
from tests.examples import as_matrix, planted, sampled, sensed

K, SMALL = 2, (12, 8)  # with 8 columns a block power step is an exact SVD


class Dense:
    def __init__(self, problem):
        self.problem, self.a, self.b = problem, as_matrix(problem.operator), problem.measurements
        self.p = problem.operator.gain

    def gradient(self, x):
        return (self.a.T @ (self.b - self.a @ x.ravel())).reshape(x.shape)

    def best_fit(self, matrices):
        weights = np.linalg.lstsq(self.a @ np.reshape(matrices, (len(matrices), -1)).T, self.b)[0]
        return np.tensordot(weights, matrices, 1)

    def iterates(self, solver, count=6):
        steps = islice(solver.steps(self.problem, np.random.default_rng(0)), count)
        return [np.zeros(self.problem.shape), *(step.estimate.to_array() for step in steps)]


@pytest.fixture(params=["entries", "repeats", "affine"])
def dense(request):
    truth = planted(SMALL, K)
    if request.param == "affine":
        return Dense(sensed(truth, 150))
    return Dense(sampled(truth, WithReplacement(density=1) if request.param == "repeats" else None))


def top(x, rank=K):
    u, values, vt = np.linalg.svd(x)
    return u[:, :rank], values[:rank], vt[:rank]


def project(x):
    u, values, vt = top(x)
    return u * values @ vt


def shrink(x, threshold):
    u, values, vt = np.linalg.svd(x, full_matrices=False)
    return u * np.maximum(values - threshold, 0) @ vt


def atoms(x, rank):
    u, _, vt = top(x, rank)
    return [np.outer(u[:, a], vt[a]) for a in range(rank)]


def assert_follows(iterates, update, atol=1e-8):
    for before, after in pairwise(iterates):
        assert_allclose(after, update(before), atol=atol)


def test_svp(dense):
    iterates = dense.iterates(SVP(rank=K, step="paper"))
    assert_follows(iterates, lambda x: project(x + 0.75 / dense.p * dense.gradient(x)))


def test_svp_with_a_step_of_ones_own(dense):
    assert_follows(
        dense.iterates(SVP(rank=K, step=0.3)), lambda x: project(x + 0.3 * dense.gradient(x))
    )


def test_svp_with_a_truly_truncated_svd():
    dense = Dense(sampled(planted((40, 30), K)))

    def update(x):
        return project(x + 0.75 / dense.p * dense.gradient(x))

    assert_follows(dense.iterates(SVP(rank=K, step="paper", power_steps=30))[1:], update, 0.01)
    fast, exact = dense.iterates(SVP(rank=K, step="paper"), 25)[-1], np.zeros((40, 30))
    for _ in range(25):
        exact = update(exact)
    errors = [np.linalg.norm(x - planted((40, 30), K)) for x in (fast, exact)]
    assert errors[0] == pytest.approx(errors[1], rel=0.2)


def test_svp_newton(dense):
    def update(x):
        u, _, vt = top(x + 0.75 / dense.p * dense.gradient(x))
        return dense.best_fit([np.outer(a, b) for a in u.T for b in vt])

    assert_follows(dense.iterates(SVPNewton(rank=K, step="paper")), update)


def test_svp_newtond(dense):
    def update(x):
        return dense.best_fit(atoms(x + 0.75 / dense.p * dense.gradient(x), K))

    assert_follows(dense.iterates(SVPNewtonD(rank=K, step="paper")), update)


def test_als(dense):
    (m, n), ridge = SMALL, 0.4

    def solve(design):
        design = dense.a @ design
        normal = design.T @ design + ridge * np.eye(design.shape[1])
        return np.linalg.solve(normal, design.T @ dense.b)

    def update(x):
        _, values, vt = top(x if x.any() else dense.gradient(x) / dense.p)
        left = solve(np.kron(np.eye(m), vt.T * np.sqrt(values))).reshape(m, K)
        return left @ solve(np.kron(left, np.eye(n))).reshape(K, n)

    assert_follows(dense.iterates(ALS(rank=K, ridge=ridge)), update)


def test_niht(dense):
    def update(x):
        gradient = dense.gradient(x)
        u = top(x if x.any() else gradient)[0]
        along = u @ u.T @ gradient
        return project(x + (along**2).sum() / ((dense.a @ along.ravel()) ** 2).sum() * gradient)

    assert_follows(dense.iterates(NIHT(rank=K)), update)


def test_admira(dense):
    def update(x):
        return project(
            dense.best_fit(atoms(dense.gradient(x), 2 * K) + atoms(x, K * bool(x.any())))
        )

    assert_follows(dense.iterates(ADMiRA(rank=K)), update, 1e-7)


def test_svt_with_kicking(dense):
    tau, delta = 60.0, 0.3
    first = dense.gradient(np.zeros(SMALL))
    pile = np.ceil(tau / (delta * np.linalg.norm(first, 2))) * delta * first
    for iterate in dense.iterates(SVT(threshold=tau, step=delta))[1:]:
        assert iterate.any()
        assert_allclose(iterate, shrink(pile, tau), atol=1e-8)
        pile += delta * dense.gradient(iterate)


def test_soft_impute_ends_at_the_nuclear_norm_estimate():
    dense = Dense(sampled(planted(SMALL, K)))
    exact = np.zeros(SMALL)
    for _ in range(500):
        exact = shrink(exact + dense.gradient(exact), 0.8)
    assert_allclose(dense.iterates(SoftImpute(threshold=0.8), 300)[-1], exact, atol=1e-6)


def test_optspace_starts_from_the_spectral_fit_and_only_descends():
    dense = Dense(sampled(planted(SMALL, K)))
    iterates = dense.iterates(OptSpace(rank=K), 10)
    u, _, vt = top(dense.gradient(iterates[0]))
    assert_allclose(
        iterates[1], dense.best_fit([np.outer(a, b) for a in u.T for b in vt]), atol=1e-8
    )
    assert (np.diff([np.linalg.norm(dense.a @ x.ravel() - dense.b) for x in iterates]) < 0).all()


def test_trimming_thins_only_the_overfull_row():
    array = np.where(np.random.default_rng(0).random((300, 400)) < 0.1, 1.0, np.nan)
    array[0] = 1
    entries = Problem.from_array(array).operator
    kept = np.bincount(entries.pattern.rows, trim(entries, np.random.default_rng(0)))
    assert 60 < kept[0] < 105
    assert_allclose(kept[1:], entries.degrees[0][1:])
