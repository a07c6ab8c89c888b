import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import InputError, regress
from core.api.regression import Design
from core.data.generated import PlantedRegression
from core.solvers import SOLVERS
from core.solvers.regression.cross_validation import cross_validate

X, Y, B = PlantedRegression(rows=120, predictors=12, responses=8, noise=0.3).draw(
    np.random.default_rng(0)
)
X, Y = X + 5, Y - 2
XC, YC = (table.to_numpy() - table.to_numpy().mean(axis=0) for table in (X, Y))
REGRESSORS = [kind.name for kind in SOLVERS if "regression" in kind.handles]


@pytest.mark.parametrize(
    ("solver", "rank", "ridge"),
    [
        ("least-squares", 8, 0),
        ("ridge", 8, 7.0),
        ("reduced-rank", 2, 0),
        ("reduced-rank-ridge", 2, 7.0),
    ],
)
def test_the_classical_estimators_match_their_closed_forms(solver, rank, ridge):
    full = np.linalg.solve(XC.T @ XC + ridge * np.eye(12), XC.T @ YC)
    directions = np.linalg.eigh(YC.T @ XC @ full)[1][:, -rank:]
    result = regress(X, Y, rank, solver, standardise=False, **({"ridge": ridge} if ridge else {}))
    assert_allclose(result.coef, full @ directions @ directions.T, atol=1e-10)
    assert_allclose(result.predict(X), X.to_numpy() @ result.coef + result.intercept, atol=1e-10)
    assert_allclose(result.predict(X).mean(axis=0), Y.mean())


def test_svp_reaches_the_classical_estimate():
    assert_allclose(
        regress(X, Y, 3, "svp", tol=1e-12).coef, regress(X, Y, 3, "reduced-rank").coef, atol=1e-4
    )


@pytest.mark.parametrize("solver", ["auto", "rank-selection", "gibbs", "vb"])
def test_the_rank_is_found_and_least_squares_is_beaten(solver):
    result = regress(X, Y, solver=solver)
    assert result.rank == 3
    assert np.linalg.norm(result.coef - B) < 0.9 * np.linalg.norm(
        regress(X, Y, solver="least-squares").coef - B
    )


def test_intervals_cover_the_true_coefficients():
    x, y, b = PlantedRegression(rows=150, predictors=40, responses=30).draw(
        np.random.default_rng(1)
    )
    low, high = regress(x, y, solver="gibbs", max_iter=600).interval(0.9)
    assert 0.85 < np.mean((low < b) & (b < high)) < 0.96


@pytest.mark.parametrize("solver", REGRESSORS)
def test_wide_constant_and_collinear_predictors_work(solver):
    x = X[:10].assign(constant=0.1, twice=2 * X["x1"][:10])
    result = regress(
        x, Y[:10], solver=solver, **({"sigma": 0.3} if solver == "rank-selection" else {})
    )
    assert np.isfinite(result.coef).all() and not result.coef[12].any()
    assert_allclose(result.coef[13], result.coef[0] / 2, atol=0.1)


def test_the_units_of_a_predictor_do_not_matter():
    scaled = X.assign(x1=X["x1"] * 1e9)
    assert_allclose(regress(scaled, Y).predict(scaled), regress(X, Y).predict(X), atol=1e-8)


def test_new_rows_go_by_column_name():
    result = regress(X, Y)
    assert_allclose(result.predict(X[X.columns[::-1]]), result.predict(X.to_numpy()))
    with pytest.raises(InputError, match="lack the column x1"):
        result.predict(X.rename(columns={"x1": "other"}))


def test_one_response_and_no_intercept():
    result = regress(np.arange(6), 3 * np.arange(6), intercept=False)
    assert_allclose([result.coef.item(), result.intercept.item()], [3, 0], atol=1e-9)


def test_loadings_are_named_and_multiply_to_the_coefficients():
    result = regress(X, Y, 3)
    predictors, responses = result.loadings()
    assert list(predictors.index) == list(X) and list(responses.index) == list(Y)
    assert_allclose(predictors @ responses.T, result.coef, atol=1e-10)


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (X.assign(town="Leeds"), "Column town must hold real numbers"),
        (X.assign(gap=pd.Series([1.0, 2.0])), "Column gap has an empty cell, in row 3"),
        (X[:50], "50 rows, but the responses 120"),
        (X * 0, "Every predictor is constant"),
    ],
)
def test_bad_tables_get_a_message_that_names_the_cause(x, words):
    with pytest.raises(InputError, match=words):
        regress(x, Y)


@pytest.mark.parametrize("shape", [(40, 6, 4), (12, 30, 5), (30, 3, 9), (10, 1, 1)])
def test_cross_validation_equals_refitting_on_each_fold(shape):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=shape[:2]), rng.normal(size=shape[::2])
    problem, ridges = Design(x, y, standardise=False).problem, np.array([0.0, 3.0])
    found = cross_validate(problem, ridges, np.random.default_rng(1))
    folds = np.random.default_rng(1).permutation(len(x)) % 10
    for ridge, errors in zip(ridges, found, strict=True):
        for rank in range(1, len(errors)):
            total = 0
            for hidden in folds == np.arange(10)[:, None]:
                fit = regress(x[~hidden], y[~hidden], rank, ridge=ridge, standardise=False)
                total += ((fit.predict(x[hidden]) - y[hidden]) ** 2).sum()
            assert errors[rank] == pytest.approx(total)
