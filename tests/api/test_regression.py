import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import InputError, regress
from core.data.generated import PlantedRegression
from core.solvers import SOLVERS
from core.solvers.regression.cross_validation import CrossValidation, errors_by_rank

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
        (X.assign(far=[1, 2, np.inf] * 40), "Column far has an infinite value, in row 3"),
        (X.assign(word=["two", *range(119)]), "Column word must hold real numbers"),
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
    problem = regress(x, y, standardise=False).run.problem
    validation = CrossValidation(problem, np.random.default_rng(1))
    assert (np.sum(validation.hidden, axis=0) == 3).all()
    for ridge in (0.0, 3.0):
        for rank, error in enumerate(validation.errors(ridge)):
            total = 0
            for hidden in validation.hidden:
                xc, yc = (table - table[~hidden].mean(axis=0) for table in (x, y))
                gram, pull = xc[~hidden].T @ xc[~hidden], xc[~hidden].T @ yc[~hidden]
                full = np.linalg.pinv(gram + ridge * np.eye(len(gram)), 1e-12) @ pull
                top = np.linalg.eigh(pull.T @ full)[1][:, ::-1][:, :rank]
                total += ((xc[hidden] @ full @ top @ top.T - yc[hidden]) ** 2).sum()
            assert error == pytest.approx(total)


def test_cross_validation_judges_by_known_responses_alone():
    rng = np.random.default_rng(0)
    scores, directions = rng.normal(size=(9, 3)), np.linalg.qr(rng.normal(size=(5, 3)))[0]
    y = np.where(rng.random((9, 5)) < 0.15, np.nan, rng.normal(size=(9, 5)))
    expected = [np.nansum((y - scores[:, :k] @ directions[:, :k].T) ** 2) for k in range(4)]
    assert_allclose(errors_by_rank(scores, directions, y), expected)


@pytest.mark.parametrize("solver", REGRESSORS)
def test_the_units_of_one_response_change_no_fit(solver):
    units = np.array([1e7, 1, 1, 1e-5, 1, 1, 1, 1])
    plain, other = (regress(X, y, solver=solver, max_iter=80) for y in (Y, Y * units))
    assert plain.rank == other.rank
    assert_allclose(other.coef / units, plain.coef, atol=1e-6)


def test_one_loud_response_leaves_the_others_their_fit_and_coverage():
    x, y, b = PlantedRegression(rows=150, predictors=25, responses=20).draw(
        np.random.default_rng(1)
    )
    loud = y.assign(revenue=np.random.default_rng(2).normal(5e4, 1e4, 150), fixed=3.3)
    alone, beside = regress(x, y), regress(x, loud)
    assert beside.rank == 3 and not beside.coef[:, -1].any()
    assert np.linalg.norm(beside.coef[:, :20] - b) < 1.05 * np.linalg.norm(alone.coef - b)
    low, high = (end[:, :20] for end in regress(x, loud, solver="gibbs").interval(0.9))
    assert 0.85 < np.mean((low < b) & (b < high)) < 0.96


def test_a_given_rank_or_sigma_keeps_the_textbooks_estimator():
    fitted = XC @ np.linalg.lstsq(XC, YC)[0]
    top = np.linalg.svd(fitted)[2][:2]
    result = regress(X, Y, 2, "reduced-rank")
    assert_allclose(XC @ result.coef, fitted @ top.T @ top, atol=1e-10)
    assert not np.allclose(regress(X, Y, 2, "reduced-rank", weigh_responses=True).coef, result.coef)
    assert (regress(X, Y, solver="vb", sigma=0.3).design.y_scale == 1).all()


def with_gaps(table, share, seed):
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


def test_rows_with_gaps_are_used_or_skipped():
    x, y = with_gaps(X, 0.03, 1), with_gaps(Y, 0.15, 2)
    whole = x.join(y).notna().all(axis=1)
    used, skipped = regress(x, y), regress(x, y, gaps="skip")
    assert_allclose(skipped.coef, regress(X[whole], Y[whole]).coef)
    assert np.linalg.norm(used.coef - B) < 0.7 * np.linalg.norm(skipped.coef - B)
    assert f"Used what is known of {(~whole).sum()} rows" in used.message
    assert f"Skipped {(~whole).sum()} rows" in skipped.message
    assert np.isfinite(used.predict(x)).all()
    assert (np.isnan(skipped.predict(x)).any(axis=1) == x.isna().any(axis=1)).all()
    with pytest.raises(InputError, match="at least 3 rows without gaps"):
        regress(with_gaps(X, 0.6, 1), Y, gaps="skip")
    with pytest.raises(InputError, match="Column y1 has 2 values to fit"):
        regress(X, Y.assign(y1=Y["y1"][:2]))


def test_missing_responses_spoil_neither_the_rank_nor_the_intervals():
    x, y, b = PlantedRegression(rows=200, predictors=25, responses=20).draw(
        np.random.default_rng(1)
    )
    y = with_gaps(y, 0.3, 0)
    sampled = regress(x, y, solver="gibbs")
    low, high = sampled.interval(0.9)
    assert regress(x, y).rank == sampled.rank == 3
    assert 0.85 < np.mean((low < b) & (b < high)) < 0.96


def test_exact_data_stay_exact_when_responses_are_missing():
    assert_allclose(regress(X, with_gaps(X @ B + 4, 0.2, 0)).coef, B, atol=1e-3)


def test_held_out_rows_cannot_reach_the_fit():
    x, y = with_gaps(X, 0.03, 1), with_gaps(Y, 0.1, 2)
    result = regress(x, y, held_out=0.25)
    table = result.predictions()
    hidden = table["held out"].to_numpy()
    assert hidden.sum() == 30 and (table["fitted"] != table["held out"]).all()
    assert_allclose(result.coef, regress(x[~hidden], y[~hidden]).coef)
    assert_allclose(table[list(y)], y)
    assert_allclose(table[[f"{name} predicted" for name in y]], result.predict(x))
    errors = (y - result.predict(x))[hidden]
    assert_allclose(result.errors()["rmse"], (errors**2).mean() ** 0.5)
    assert_allclose(pickle.loads(pickle.dumps(result)).predict(x), result.predict(x))


@pytest.mark.parametrize("solver", ["auto", "ridge", "svp", "gibbs", "vb"])
def test_a_time_limit_ends_a_search_with_the_best_fit_so_far(solver):
    result = regress(X, Y, solver=solver, seconds=1e-9)
    assert result.status == "time limit" and result.run.iteration == 1 and result.coef.any()


def test_a_search_that_goes_on_ends_where_an_unbroken_one_does():
    result = regress(X, Y, max_iter=3)
    while result.run.can_go_on:
        result.go_on()
    assert_allclose(result.coef, regress(X, Y).coef)


def test_a_large_problem_is_judged_on_few_folds_and_ridges():
    rng = np.random.default_rng(0)
    x, b = rng.normal(size=(600, 500)), rng.normal(size=(500, 4)) @ rng.normal(size=(4, 500)) / 45
    result = regress(x, x @ b + rng.normal(size=(600, 500)))
    assert result.rank == 4 and result.run.iteration <= 13
    assert np.linalg.norm(result.coef - b) < 0.3 * np.linalg.norm(b)
