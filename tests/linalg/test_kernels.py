from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

from core.linalg.incoherence import entry_incoherence, leverage_coherence
from core.linalg.lowrank import LowRank
from core.linalg.maps import Dense, Sum
from core.linalg.packed import pair_products, unpack
from core.linalg.ridge import fit_rows
from core.linalg.sparse import Sparse
from core.linalg.svd import soft_threshold, truncated_svd
from core.linalg.threads import solving


def scattered(shape, count, rng):
    """Entries in no order, some repeated, with the last row and column empty."""
    rows, cols = rng.integers(shape[0] - 1, size=count), rng.integers(shape[1] - 1, size=count)
    values = rng.standard_normal(count)
    return rows, cols, values, Sparse.from_entries(rows, cols, values, shape)


@pytest.mark.parametrize("width", [1, 3, 8, 13, 20])
def test_sparse_products_match_dense_ones(width):
    rng = np.random.default_rng(width)
    rows, cols, values, sparse = scattered((23, 17), 300, rng)
    dense = np.zeros(sparse.shape)
    np.add.at(dense, (rows, cols), values)
    left, right = rng.standard_normal((23, width)), rng.standard_normal((17, width))
    assert_allclose(sparse.times(right), dense @ right, atol=1e-12)
    assert_allclose(sparse.transposed_times(left), dense.T @ left, atol=1e-12)
    assert_allclose(sparse.transposed().times(left), dense.T @ left, atol=1e-12)
    for count in (3, 300):
        at = rows[:count], cols[:count]
        assert_allclose(LowRank(left, right).predict(*at), (left @ right.T)[at], atol=1e-12)


@pytest.mark.parametrize("rank", [1, 2, 3, 4, 5, 8, 9, 12, 19])
def test_row_kernel_matches_a_plain_ridge_regression(rank):
    rng = np.random.default_rng(rank)
    rows, cols, values, sparse = scattered((21, 30), 400, rng)
    other, ridge = rng.standard_normal((30, rank)), rng.uniform(0.1, 1, (21, rank))
    spread, pull, noise = rng.standard_normal((3, 21, rank))
    extra = pair_products(spread)
    fit = fit_rows(sparse, other, ridge, extra=extra, pull=pull, noise=noise, invert=True)
    explained = log_det = 0
    for i in range(21):
        v, y = other[cols[rows == i]], values[rows == i]
        q, h = v.T @ v + np.diag(ridge[i]) + np.outer(spread[i], spread[i]), v.T @ y + pull[i]
        draw = np.linalg.solve(q, h) + np.linalg.solve(np.linalg.cholesky(q).T, noise[i])
        assert_allclose(fit.factor[i], draw, atol=1e-10)
        assert_allclose(unpack(fit.inverse[i]), np.linalg.inv(q), atol=1e-10)
        explained += h @ np.linalg.solve(q, h)
        log_det += np.linalg.slogdet(q)[1]
    assert_allclose([fit.explained, fit.log_det], [explained, log_det])


def test_results_do_not_depend_on_the_number_of_threads():
    rng = np.random.default_rng(0)
    other, left = rng.standard_normal((500, 10)), rng.standard_normal((700, 10))

    def results(threads):
        with solving(threads):
            rows, cols, _, sparse = scattered((700, 500), 200_000, np.random.default_rng(1))
            fit = fit_rows(sparse, other, np.ones(10))
            products = (
                sparse.times(other),
                sparse.transposed_times(left),
                sparse.transposed().values,
            )
            return *products, fit.factor, fit.explained, LowRank(left, other).predict(rows, cols)

    for threads in (2, 5):
        for one, many in zip(results(1), results(threads), strict=True):
            assert_array_equal(one, many)


def test_blas_has_one_thread_while_solving_and_gets_its_own_back():
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = counts()
        with solving():
            with solving():
                assert counts() == {1}
            assert counts() == {1}
        assert counts() == before


def test_blas_is_held_to_one_thread_from_any_thread():
    seen = []

    def solve():
        with solving():
            seen.extend(
                pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"
            )

    solve()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(solve).result()
    assert set(seen) == {1}


def test_one_warm_power_step_follows_a_small_change():
    rng = np.random.default_rng(0)
    signal = LowRank(rng.standard_normal((80, 3)), rng.standard_normal((60, 3)))
    start = truncated_svd(signal, 3, rng)
    noise = rng.standard_normal((80, 60))
    moved = truncated_svd(Sum(signal, 0.01, Dense(noise)), 3, rng, start).top(3)
    u, values, vt = np.linalg.svd(signal.to_array() + 0.01 * noise)
    assert_allclose(moved.matrix().to_array(), u[:, :3] * values[:3] @ vt[:3], atol=1e-4)


def test_soft_threshold_finds_every_value_above_it_or_keeps_to_a_rank():
    rng = np.random.default_rng(0)
    matrix = Dense(np.diag(1.5 ** -np.arange(40.0)))
    shrunk, used, _ = soft_threshold(matrix, 1e-4, 40, rng, None)
    assert_allclose(shrunk.values, np.diag(matrix.array)[:23] - 1e-4, rtol=1e-3)
    shrunk, used, _ = soft_threshold(matrix, 1e-4, 5, rng, None)
    assert (len(shrunk.values), used) == (5, pytest.approx(1.5**-5, rel=1e-3))


def test_the_norm_of_a_difference_does_not_cancel():
    rng = np.random.default_rng(0)
    matrix = LowRank(rng.standard_normal((50, 4)), rng.standard_normal((40, 4)))
    near = LowRank(matrix.left * (1 + 1e-11), matrix.right)
    assert (near - matrix).norm() == pytest.approx(1e-11 * matrix.norm(), rel=1e-3)


def test_incoherence_runs_from_flat_to_a_spike():
    flat, spike = np.full((16, 1), 0.25), np.eye(16)[:, :2]
    assert (entry_incoherence(flat), leverage_coherence(flat)) == (1, 1)
    assert (entry_incoherence(spike), leverage_coherence(spike)) == (4, 8)
