"""The mixtures agree with textbook formulas, and fill tables that no single low rank fits."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_t

from core import complete, start
from core.linalg.threads import solving
from core.solvers.mixture import solver
from core.solvers.mixture.blend import best_weights
from core.solvers.mixture.factors import FactorParts, Factors
from core.solvers.mixture.gaussians import GaussianParts, Prior
from core.solvers.mixture.mixtures import TAILS, Mixtures

COUNT, WIDTH, RANK = 11, 6, 2


def hide(table, share=0.2, seed=0):
    return np.where(np.random.default_rng(seed).random(table.shape) < share, np.nan, table)


def error(filled, truth, holed):
    return np.sqrt(np.mean(((filled - truth) / truth.std(axis=0))[np.isnan(holed)] ** 2))


def kinds_of_rows(rows, width, kinds=3, noise=0.05, seed=0):
    """Each kind of row lies near a plane of its own."""
    rng = np.random.default_rng(seed)
    planes = rng.normal(size=(kinds, 3, width))[rng.integers(kinds, size=rows)]
    places = np.column_stack([rng.normal(size=(rows, 2)), np.full(rows, 2)])
    return np.einsum("ik,ikj->ij", places, planes) + noise * rng.normal(size=(rows, width))


def both_forms():
    rng = np.random.default_rng(0)
    factors = [
        Factors(rng.normal(size=WIDTH), rng.normal(size=(WIDTH, RANK)), rng.uniform(0.2, 1, WIDTH))
        for _ in range(COUNT)
    ]
    means = np.array([part.mean for part in factors])
    covariances = np.array([f.loadings @ f.loadings.T + np.diag(f.noise) for f in factors])
    prior = Prior(np.eye(WIDTH), np.zeros(COUNT), np.zeros(COUNT))
    return GaussianParts(means, covariances, prior), FactorParts(tuple(factors))


def conditioned(mean, covariance, row, given):
    gain = covariance[:, given] @ np.linalg.inv(covariance[np.ix_(given, given)])
    return mean + gain @ (row - mean)[given], covariance - gain @ covariance[given]


@pytest.mark.parametrize("form", [0, 1], ids=["full", "factors"])
def test_each_cell_is_predicted_from_the_rest_of_its_row(form):
    parts, table = both_forms(), hide(np.random.default_rng(1).normal(size=(7, WIDTH)), 0.3)
    counts = np.arange(1.0, COUNT + 1)
    mixtures = Mixtures(parts[form], (1, COUNT - 1), counts)
    found = mixtures.predict(table, np.ones(table.shape, bool)).mean.reshape(2, *table.shape)
    for i, j in np.ndindex(table.shape):
        given = ~np.isnan(table[i]) & (np.arange(WIDTH) != j)
        guesses, chances = np.empty((2, COUNT))
        for k, (mean, shape) in enumerate(zip(parts[0].means, parts[0].covariances, strict=True)):
            guesses[k] = conditioned(mean, shape, table[i], given)[0][j]
            density = multivariate_t(mean[given], shape[np.ix_(given, given)], TAILS)
            chances[k] = counts[k] * density.pdf(table[i, given])
        assert_allclose(found[:, i, j], [guesses[0], np.average(guesses[1:], weights=chances[1:])])


def test_a_step_of_em_is_the_textbook_one():
    rng, parts = np.random.default_rng(1), both_forms()[0]
    table, shares = hide(rng.normal(size=(20, WIDTH)), 0.3), rng.random((COUNT, 20))
    refitted = parts.refitted(table, shares)
    for k in range(COUNT):
        given = [conditioned(parts.means[k], parts.covariances[k], x, ~np.isnan(x)) for x in table]
        rows, doubts = map(np.array, zip(*given, strict=True))
        doubt = np.average(doubts, axis=0, weights=shares[k])
        assert_allclose(refitted.means[k], np.average(rows, axis=0, weights=shares[k]))
        assert_allclose(refitted.covariances[k], np.cov(rows.T, aweights=shares[k], ddof=0) + doubt)


def test_each_column_gets_the_blend_that_suits_it():
    noise = np.random.default_rng(0).normal(size=(2, 20_000, 2))
    guesses = noise * np.array([[1, 2], [2, 1]])[:, None]
    weights = best_weights(np.zeros((20_000, 2)), guesses, np.ones((20_000, 2)))
    assert_allclose(weights, [[0.8, 0.2], [0.2, 0.8]], atol=0.02)  # by inverse variance


def test_mixtures_halve_one_gaussians_error_on_rows_of_several_kinds():
    truth = kinds_of_rows(400, 8) * np.logspace(-3, 6, 8) + 1000
    holed = hide(truth)
    errors = [error(step.to_array(), truth, holed) for step in start(holed, solver="mixture")]
    assert errors[-1] < errors[0] / 2
    assert error(complete(holed).to_array(), truth, holed) < errors[0] / 2


def test_a_wide_table_is_fitted_by_factors():
    truth = kinds_of_rows(150, 120) * np.logspace(-3, 6, 120) + 1000
    holed = hide(truth)
    assert error(complete(holed, solver="mixture").to_array(), truth, holed) < 0.12


def test_guesses_at_known_cells_are_as_hard_as_those_at_gaps():
    truth = np.random.default_rng(0).normal(size=(200, 10))
    holed = hide(truth)
    filled = complete(holed, solver="mixture").to_array()
    assert 0.98 < error(filled, truth, np.where(np.isnan(holed), 0, np.nan)) < 1.02
    assert error(filled, truth, holed) < 1.01 * error(np.nanmean(holed, axis=0), truth, holed)


def test_an_odd_row_is_not_filled_with_wild_values():
    rng = np.random.default_rng(0)
    truth = np.maximum(kinds_of_rows(300, 10, noise=0.5), 0).round(1)
    truth[:, :3] *= rng.random((300, 3)) < 0.02  # columns that are nearly always 0
    assert complete(hide(truth), solver="mixture").to_array().max() < 1.2 * truth.max()


def test_new_rows_are_filled_as_the_old_ones_were_on_any_number_of_threads():
    holed = hide(kinds_of_rows(200, 8))
    with solving(1):
        fit = complete(holed, solver="mixture").run.estimate
    with solving(2):
        assert_array_equal(complete(holed, solver="mixture").to_array(), fit.to_array())
    has_slip = (fit.is_slip | fit.model.guess(holed).is_slip).any(axis=1, keepdims=True)
    gaps = np.isnan(holed) & ~has_slip  # a slip is judged by the member that never saw its row
    assert has_slip.mean() < 0.03
    assert_allclose(pickle.loads(pickle.dumps(fit)).guess(holed)[gaps], fit.to_array()[gaps])


def test_a_long_table_is_learnt_from_a_sample_that_knows_every_column(monkeypatch):
    monkeypatch.setattr(solver, "SAMPLE_ROWS", (300, 300))
    truth = kinds_of_rows(3000, 8)
    holed = hide(truth)
    holed[60:, 0] = np.nan
    result = complete(holed, solver="mixture")
    assert "of the rows" in result.message
    assert error(result.to_array(), truth, holed) < 0.25


def test_any_small_table_gives_finite_fills():
    rng = np.random.default_rng(0)
    for seed in range(40):
        truth = rng.normal(size=rng.integers(1, 9, 2)).round() * 10.0 ** rng.integers(-20, 20)
        holed = hide(truth, 0.7 * rng.random(), seed)
        holed[0, 0] = truth[0, 0]
        result = complete(holed, solver="mixture")
        assert result.status == "converged" and np.isfinite(result.to_array()).all()
