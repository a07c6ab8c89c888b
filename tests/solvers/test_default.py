"""The default solver on matrices that are not as its plain model assumes."""

from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from benchmarks.random_cases import draw_case, judge
from core import InputError, LowRank, complete, run_scene, start
from core.data.gallery import composition
from core.data.generated import Planted
from core.problems.noise import SaltAndPepper
from core.problems.picture import PictureProblem, unfolded
from core.problems.problem import Problem
from core.problems.sampling import Uniform
from core.problems.weighted import WeightedEntries
from core.solvers.adaptive.state import AdaptiveState
from tests.examples import planted, sampled, with_blanks

TRUTH = planted((150, 120), 3)
with_and_without_rank = pytest.mark.parametrize("rank", [None, 3])


def error(result, truth):
    return np.sqrt(np.mean((result.to_array() - truth) ** 2)) / truth.std()


def spoilt(data, share, size=20):
    rng = np.random.default_rng(5)
    return data + (rng.random(data.shape) < share) * rng.normal(0, size, data.shape)


def dense_sweep(y, weights, factors, variances, noise, stretch):
    """One cautious sweep as the model states it, row by row, with no restraint."""
    u, values, vt = np.linalg.svd(factors[0] @ factors[1].T)
    rank, samples = factors[0].shape[1], np.count_nonzero(weights)
    factors = [side[:, :rank] * np.sqrt(values[:rank]) for side in (u, vt.T)]
    variances, parameters = list(variances), 0
    for side, (data, w) in enumerate([(y, weights), (y.T, weights.T)]):
        other, share = factors[1 - side], w.sum(axis=0) / w.sum()
        prior = (factors[side] ** 2 + variances[side]).mean(axis=0)
        degrees = w.sum(axis=1, keepdims=True)
        ridge = noise / prior + degrees * (share @ variances[1 - side])
        best = np.array([
            np.linalg.solve(other.T * w[i] @ other + np.diag(ridge[i]), other.T @ (w[i] * data[i]))
            for i in range(len(data))
        ])  # fmt: skip
        factors[side] = factors[side] + stretch * (best - factors[side])
        gram = degrees * (share @ other**2)
        variances[side] = noise / (gram + ridge)
        parameters += (gram / (gram + ridge)).sum()
    product, used = factors[0] @ factors[1].T, parameters * (1 - rank / sum(y.shape)) / samples
    return product, variances, (weights * (y - product) ** 2).sum() / samples + used * noise


@pytest.mark.parametrize("kind", ["all", "some", "weighted"])
def test_the_sweep_is_the_dense_one(kind, monkeypatch):
    monkeypatch.setattr("core.solvers.adaptive.state.RESTRAINT", 0)
    rng = np.random.default_rng(0)
    data = with_blanks(planted((14, 11), 2), 1 if kind == "all" else 0.8, noise=0.2)
    problem, weights = Problem.from_array(data), 1.0 * ~np.isnan(data)
    if kind == "weighted":
        weights *= rng.uniform(0.2, 2, data.shape)
        entries = WeightedEntries(problem.operator.pattern, weights[weights > 0])
        problem = Problem(entries, problem.measurements)
    state = AdaptiveState(problem, rng)
    state.add_columns(2)
    for _ in range(5):
        before = state.factors, state.variances, state.noise, state.stretch
        product, variances, noise = dense_sweep(np.nan_to_num(data), weights, *before)
        state.sweep(caution=1.0)
        assert_allclose(state.estimate.to_array(), product, atol=1e-9)
        assert_allclose(np.vstack(state.variances), np.vstack(variances))
        assert state.noise == pytest.approx(noise)
        assert state.error == pytest.approx(problem.misfit(state.estimate), rel=1e-9)


@pytest.mark.parametrize("rank", [None, 4])
@pytest.mark.parametrize("shift", [100, 1e4])
def test_a_shift_is_one_more_column(shift, rank):
    result = complete(with_blanks(TRUTH + shift, 0.3), rank)
    assert result.rank == 4 and error(result, TRUTH + shift) < 1e-4 and not result.unsure


@with_and_without_rank
@pytest.mark.parametrize("width", [10, 20])
@pytest.mark.parametrize("seed", range(2))
def test_a_band_in_any_order(seed, width, rank):
    truth, order = planted((150, 150), 3, seed), np.random.default_rng(seed).permutation(150)
    result = complete(np.where(abs(order[:, None] - np.arange(150)) <= width, truth, np.nan), rank)
    assert result.rank == 3 and error(result, truth) < 1e-4


@with_and_without_rank
@pytest.mark.parametrize(("noise", "most"), [(0, 1e-4), (0.1, 0.05)])
def test_only_the_positive_entries(noise, most, rank):
    result = complete(np.where(TRUTH > 0, with_blanks(TRUTH, 1, noise), np.nan), rank)
    assert result.rank == 3 and error(result, TRUTH) < most and not result.unsure


def test_an_exact_fit_of_a_narrow_band_keeps_no_spare_column():
    case = draw_case(800242)  # spiky, of rank 3, which a fit of rank 4 matches too
    result = complete(case.data)
    assert result.rank == 3 and case.error(result.to_array()) < 1e-4


def test_a_start_that_wins_the_contest_is_not_undone_by_the_first_fit():
    case = draw_case(700019)  # a noisy band of rank 1, on which one SVD starts in a trap
    assert case.error(complete(case.data).to_array()) < 0.1


def test_outliers_do_not_make_a_narrow_matrix_pass_for_a_real_table():
    case = draw_case(800054)  # the mixtures leave most of them out of their held-out error
    assert case.error(complete(case.data).to_array()) < 0.07


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("seed", range(2))
def test_the_blanks_tell_the_signs_that_samples_beyond_a_limit_leave_open(seed, side):
    truth = planted((50, 40), 1, seed)  # the samples fall into two blocks
    result = complete(np.where(side * truth > 0, truth, np.nan), 1)
    assert (np.sign(result.to_array()) == np.sign(truth)).all() and result.unsure


def test_outliers_among_samples_beyond_a_limit():
    truth = planted((70, 50), 3)
    result = complete(np.where(truth > 0, spoilt(with_blanks(truth, 1, 0.02), 0.03), np.nan))
    assert result.rank == 3 and error(result, truth) < 0.05


def test_holes_in_lopsided_data_are_not_taken_for_a_limit():
    rng, index = np.random.default_rng(0), np.arange(70)
    truth = rng.lognormal(0, 0.7, (70, 2)) @ rng.lognormal(0, 0.7, (2, 70))
    data = np.where(abs(index[:, None] - index) <= 15, with_blanks(truth, 1, 0.05), np.nan)
    assert error(complete(data), truth) < 0.1


@pytest.mark.parametrize("seed", range(6))
def test_a_tiny_table_that_is_mostly_blank_is_filled_in_each_columns_units(seed):
    rng = np.random.default_rng(seed)
    truth = [2000, 3, 0.5, 4e6, 70, 1e-3] * rng.normal(1, [0.002, 0, 0.2, 0.2, 0.1, 0.1], (10, 6))
    known = (rng.random(truth.shape) < 0.2) | np.eye(10, 6, dtype=bool)
    fills = complete(np.where(known, truth, np.nan)).to_array()
    assert (abs(fills - truth) <= 2 * np.ptp(truth, axis=0) + 1e-9).all()


def test_the_message_gives_no_one_error_for_columns_in_unlike_units():
    check = complete(with_blanks(TRUTH + 50, 0.4, noise=0.1) * np.geomspace(1, 1e4, 120)).held_out
    assert f"is {check.ratio:.2g} times that of column means" in str(check)


@pytest.mark.parametrize("rank", [None, 20])
def test_a_high_rank_with_everything_seen(rank):
    truth = planted((30, 30), 20)
    result = complete(truth, rank)
    assert result.rank == 20 and error(result, truth) < 1e-4


@pytest.mark.parametrize("seed", range(3))
def test_spiky_and_barely_sampled_matrices_with_the_rank_given(seed):
    spiky = Planted(rows=80, columns=70, rank=3, spikiness=0.8).draw(np.random.default_rng(seed))
    assert (
        error(complete(with_blanks(spiky.to_array(), 0.5, seed=seed), 3), spiky.to_array()) < 1e-4
    )
    even = planted((60, 60), 8, seed)
    assert error(complete(with_blanks(even, 1.5 * 8 * 112 / 3600, seed=seed), 8), even) < 1e-4


@pytest.mark.parametrize("seed", [3, 10])
def test_a_contest_on_too_few_samples_does_not_unseat_a_fit_that_is_nearly_exact(seed):
    truth = planted((100, 100), 3, seed)
    result = complete(with_blanks(truth, 1.3 * 3 * 197 / 100**2, seed=seed), 3, tol=1e-5)
    assert np.median(abs(result.to_array() - truth)) < 0.01 and result.unsure


@with_and_without_rank
@pytest.mark.parametrize("share", [0.02, 0.05])
@pytest.mark.parametrize(("noise", "most"), [(0, 1e-4), (0.05, 0.02)])
def test_gross_outliers(noise, most, share, rank):
    result = complete(spoilt(with_blanks(TRUTH, 0.3, noise), share), rank)
    assert result.rank == 3 and error(result, TRUTH) < most
    assert "outliers" in result.message and not result.unsure


@pytest.mark.parametrize("density", [0.5, 1])
def test_one_outlier_is_not_taken_for_one_more_column(density):
    data = with_blanks(TRUTH, density)
    data[7, 9] = -999
    result = complete(data)
    assert result.rank == 3 and error(result, TRUTH) < 1e-4


def test_robust_completion_joins_the_race_when_there_are_outliers():
    settings = {"noise": "outliers", "matrix.rows": 60, "matrix.rank": 2, "sampling.density": 0.8}
    race = run_scene("matrices", settings | {"max_iter": 150})
    errors = {label: each.history["relative_error"].iloc[-1] for label, each in race.items()}
    assert max(errors["Robust PCA"], errors["Adaptive ALS"]) < 1e-3 < 0.1 < errors["ALS"]


def test_robust_completion():
    result = complete(spoilt(with_blanks(TRUTH, 0.6), 0.05), solver="robust")
    assert result.rank == 3 and error(result, TRUTH) < 1e-4


@with_and_without_rank
def test_a_tenth_of_the_rows_much_noisier(rank):
    is_noisy = np.arange(150) % 10 == 0
    noise = np.random.default_rng(1).normal(size=TRUTH.shape) * np.where(is_noisy, 2, 0.1)[:, None]
    result = complete(with_blanks(TRUTH + noise, 0.3), rank)
    assert result.rank == 3 and (result.to_array() - TRUTH)[~is_noisy].std() < 0.06


def test_rows_whose_noise_drowns_the_signal_add_no_columns():
    truth, is_noisy = planted((60, 90), 8) / 8**0.5, np.arange(60) % 10 == 0
    noise = np.random.default_rng(1).normal(size=truth.shape) * np.where(is_noisy, 3, 0.3)[:, None]
    result = complete(with_blanks(truth + noise, 0.8))
    assert result.rank == 8 and error(result, truth) < 0.4


def test_samples_stored_twice_say_no_more_than_once():
    data = with_blanks(TRUTH, 0.3, noise=0.3)
    rows, cols = np.tile(np.nonzero(~np.isnan(data)), 2)
    twice = complete(sparse.coo_array((data[rows, cols], (rows, cols))))
    assert twice.rank == 3
    assert_allclose(twice.to_array(), complete(data).to_array(), atol=1e-3)


@pytest.mark.parametrize(("rank", "plenty"), [(5, 1.5), (10, 1.5), (5, 1.8)])
def test_noise_with_under_twice_the_degrees_of_freedom(rank, plenty):
    truth = planted((200, 200), rank)
    data = with_blanks(truth, plenty * rank * (400 - rank) / 200**2, noise=0.1 * rank**0.5)
    result = complete(data)
    assert result.rank == rank and error(result, truth) < error(complete(data, rank, "als"), truth)


@pytest.mark.parametrize("rank", [None, 4])
def test_columns_in_unlike_units(rank):
    units = np.geomspace(1e-3, 1e9, 120)
    truth = (TRUTH + 50) * units
    result = complete(with_blanks(TRUTH + 50, 0.4, noise=0.1) * units, rank)
    assert ((result.to_array() - truth) / units).std(axis=0).max() < 0.1


def test_large_columns_that_fit_exactly_do_not_vouch_for_small_ones():
    rng = np.random.default_rng(0)
    size, other = rng.normal(size=(2, 300, 1))
    truth = np.hstack(
        [[1e9, 3e8] * (5 + size), 0.1 * (size + other + rng.normal(0, 0.2, (300, 3)))]
    )
    hidden = (rng.random(truth.shape) < 0.1) & (np.arange(5) > 1)
    result = complete(np.where(hidden, np.nan, truth))
    assert ((result.to_array() - truth) / truth.std(axis=0))[hidden].std() < 0.35


def test_a_drawing_does_not_learn_salt_and_pepper():
    picture, rng = composition(0, 8)[::4, ::4].astype(float), np.random.default_rng(0)
    pixels = Uniform(density=0.5).draw(picture.shape[:2], rng)
    salted = SaltAndPepper().apply(picture[pixels], (0, 255), rng)
    result, truth = (
        complete(PictureProblem.from_pixels(*pixels, salted, picture.shape)),
        unfolded(picture),
    )
    assert result.rank <= np.linalg.matrix_rank(truth) + 1 and error(result, truth) < 0.1


@pytest.mark.parametrize("solver", ["auto", "als"])
def test_the_held_out_error_is_the_error_on_new_samples(solver):
    noisy = with_blanks(TRUTH, 1, noise=0.5)
    data = with_blanks(noisy, 0.3, seed=1)
    result, blank = complete(data, 3, solver), np.isnan(data)
    check = result.held_out
    assert_allclose(check.values, data[check.rows, check.cols])
    assert check.rmse == pytest.approx((result.to_array() - noisy)[blank].std(), rel=0.1)
    means_error = (np.nanmean(data, axis=0) - noisy)[blank].std()
    assert check.column_means_rmse == pytest.approx(means_error, rel=0.15)
    assert not result.unsure and (str(check) in result.message) == (solver == "auto")


def test_it_is_unsure_when_it_does_no_better_than_column_means():
    result = complete(with_blanks(np.full((60, 50), 7.0), 0.5, noise=1))
    assert result.unsure and "hardly better than column means" in result.message
    assert np.sqrt(np.mean((result.to_array() - 7) ** 2)) < 0.1


def test_two_blocks_that_share_a_row_and_a_column_do_not_fix_rank_3():
    truth, index = planted((60, 60), 3), np.arange(60)
    seen = np.outer(index <= 30, index <= 30) | np.outer(index >= 30, index >= 30)
    result = complete(np.where(seen, truth, np.nan))
    assert (result.undetermined(index[:, None], index) == ~seen).all()
    assert result.unsure and "too loosely" in result.warnings[0]
    seen[28:33] = True  # enough rows to tie the blocks together
    result = complete(np.where(seen, truth, np.nan))
    assert not result.undetermined(index[:, None], index).any() and error(result, truth) < 1e-4


def test_an_exact_fit_ends_the_search_at_once():
    result = complete(sampled(TRUTH), 3)
    assert len(result.history) < 15 and result.held_out.ratio < 1e-5


def test_a_run_that_is_cut_short_in_the_contest_keeps_its_first_fit():
    run = start(spoilt(with_blanks(TRUTH, 0.3), 0.05), 3)
    before = [(step.message, step.to_array()) for step in islice(run, 40)]
    during = [array for message, array in before if "held-out samples it is trying" in message]
    assert len(during) > 3 and all((array == during[0]).all() for array in during)


@pytest.mark.parametrize("solver", ["auto", "svp", "vb", "gibbs"])
def test_the_factors_multiply_to_the_estimate(solver):
    result = complete(with_blanks(planted(), noise=0.01), 2, solver, max_iter=80)
    left, right = result.factors
    assert left.shape == (40, 2) and abs(left[:, 0] @ left[:, 1]) < 1e-9
    assert_allclose(left @ right.T, result.to_array(), atol=1e-3)


def test_the_draws_average_to_the_estimate():
    result = complete(with_blanks(planted(), noise=0.1), 2, "gibbs", max_iter=70)
    assert len(result.draws) == 20 and isinstance(result.draws[0], LowRank)
    assert_allclose(np.mean([each.to_array() for each in result.draws], 0), result.to_array())
    with pytest.raises(InputError, match="such as gibbs"):
        complete(planted()).draws  # noqa: B018


def test_on_random_problems_it_keeps_up_with_the_others_or_says_that_it_is_unsure():
    rivals = "als", "icmc", "vb", "robust"
    verdicts = [judge(draw_case(seed, longest=60), rivals, 100) for seed in range(25)]
    behind = [each for each in verdicts if not each.keeps_up]
    assert len(behind) <= 1 and all(each.unsure for each in behind)
