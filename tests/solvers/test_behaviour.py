"""What particular solvers promise."""

import numpy as np
import pytest

from core import complete
from core.data.gallery import composition, tartan
from core.data.generated import Planted
from core.problems.damage import Blocks
from core.problems.sampling import PowerLaw, Uniform
from core.running.scoring import rmse
from core.scenes.matrices.tiny import parse_grid
from core.solvers.one_step import marchenko_pastur_median
from tests.examples import planted, relative_error, sampled, with_blanks


def test_the_papers_step_diverges_on_few_samples_and_the_safeguard_recovers():
    truth = planted((150, 150), 3)
    data = with_blanks(truth, 0.12)
    paper, guarded = (complete(data, 3, "svp", step=step) for step in ("paper", "safeguarded"))
    assert paper.status == "diverged" and "overshoot" in paper.message
    assert np.abs(paper.to_array()).max() < 100  # the best iterate, not the last
    assert guarded.status == "converged" and relative_error(guarded, truth) < 1e-4
    assert guarded.history["observed_rmse"].is_monotonic_decreasing


def test_svt_stops_at_the_noise_level_and_otherwise_fits_the_noise():
    data = with_blanks(planted((80, 80), 2), 0.5, noise=0.2)
    told, untold = (
        complete(data, solver="svt", sigma=sigma, max_iter=150) for sigma in (0.2, None)
    )
    assert told.status == "converged" and told.rank <= 4
    assert untold.rank > 12


@pytest.mark.parametrize("solver", ["svt", "soft-impute"])
@pytest.mark.parametrize("rank", [1, 3, 6])
def test_a_threshold_is_found_that_gives_the_rank(solver, rank):
    data = with_blanks(planted((60, 50), 3), 0.6, noise=0.3)
    result = complete(data, rank, solver, sigma=0.3, max_iter=400)
    assert result.rank == rank


def test_icmc_says_what_its_cascade_never_reached():
    result = complete(with_blanks(planted((200, 200), 5), 0.08), 5, "icmc")
    assert result.status == "stalled"
    assert "never reached 195 rows and 200 columns" in result.message


def test_auto_recovers_from_barely_more_samples_than_unknowns():
    truth = planted((200, 200), 10)
    problem = sampled(truth, Uniform(density=1.3 * 10 * 390 / 200**2), seed=1)
    assert min(degrees.min() for degrees in problem.operator.degrees) > 10
    assert relative_error(complete(problem, 10), truth) < 1e-4


@pytest.mark.parametrize("rank", [None, 6])
def test_auto_copes_with_ill_conditioning_and_power_law_sampling(rank):
    u, _, vt = np.linalg.svd(planted((200, 160), 6))
    truth = u[:, :6] * np.geomspace(1, 1e-4, 6) @ vt[:6]
    result = complete(sampled(truth, PowerLaw(density=0.3)), rank)
    assert result.rank == 6 and relative_error(result, truth) < 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_auto_finds_the_rank_of_a_spiky_matrix_and_not_just_an_exact_fit(seed):
    kind = Planted(rows=300, columns=300, rank=8, condition=5, spikiness=0.5)
    truth = kind.draw(np.random.default_rng(seed)).to_array()
    result = complete(with_blanks(truth, 0.21, seed=seed))
    assert result.rank == 8 and relative_error(result, truth) < 1e-4


def test_auto_gives_a_drawing_with_holes_its_own_rank():
    truth = tartan().reshape(512, -1) / 255
    assert complete(sampled(truth, Blocks()), tol=1e-5).rank == np.linalg.matrix_rank(truth)


def test_auto_does_no_worse_for_a_rank_that_the_samples_cannot_pay_for():
    truth = composition(0, 8)[::2, ::2, 0] / 255
    data = with_blanks(truth, 0.04)
    given, free = (relative_error(complete(data, rank, tol=1e-5), truth) for rank in (8, None))
    assert given < 1.01 * free


@pytest.mark.parametrize("rank", [None, 8])
@pytest.mark.parametrize("seed", range(3))
def test_auto_fills_wide_holes_far_better_than_the_mean_would(rank, seed):
    truth = composition(seed, 24)[::2, ::2].reshape(256, -1) / 255
    problem = sampled(truth, Blocks(), seed=seed)
    holes = np.ones(truth.shape, bool)
    holes[problem.operator.pattern.rows, problem.operator.pattern.cols] = False
    errors = complete(problem, rank, max_iter=100).to_array() - truth
    assert rmse(errors[holes]) < 0.75 * rmse(truth[holes] - problem.measurements.mean())


@pytest.mark.parametrize("rank", [0, 1, 4, 13])
def test_auto_finds_the_rank_and_the_noise_and_says_so(rank):
    result = complete(with_blanks(planted((150, 120), rank), 0.6, noise=0.3))
    assert (result.solver, result.rank) == ("adaptive-als", rank)
    assert result.history["sigma"].iloc[-1] == pytest.approx(0.3, rel=0.05)
    assert f"chose rank {rank}" in result.message


def test_auto_completes_the_smallest_puzzle():
    assert complete([[1, 2], [2, np.nan]], 1).predict(1, 1) == pytest.approx(4, abs=1e-3)


def test_shrinkage_beats_the_truncated_svd_even_at_the_true_rank():
    truth = planted((150, 100), 5)
    data = with_blanks(truth, 1, noise=4)
    shrunk, truncated = complete(data, solver="shrinkage"), complete(data, 5, "pca")
    assert relative_error(shrunk, truth) < 0.97 * relative_error(truncated, truth)
    assert shrunk.history["sigma"][0] == pytest.approx(4, rel=0.06)
    u, values, vt = np.linalg.svd(data)
    assert relative_error(truncated, u[:, :5] * values[:5] @ vt[:5]) < 1e-3


@pytest.mark.parametrize("rows", [100, 300, 600])
def test_the_median_of_noise_is_as_simulation_has_it(rows):
    values = np.linalg.svd(np.random.default_rng(0).standard_normal((rows, 600)), compute_uv=False)
    assert np.median(values) ** 2 / 600 == pytest.approx(
        marchenko_pastur_median(rows / 600), rel=0.02
    )


@pytest.mark.parametrize(
    ("rows", "blanks"),
    [
        ("1 2 ?;2 4 6;3 ? 9", [3, 6]),
        ("1 2;2 ?", [4]),
        ("1 -2 ?;-2 4 6;3 ? -9", [-3, -6]),
        ("1 2 3 4;2 3 ? 5;3 ? 5 6;4 5 6 ?", [4, 4, 7]),
    ],
)
def test_auto_fills_a_tiny_table_without_being_told_its_rank(rows, blanks):
    table = parse_grid(rows)
    result = complete(table)
    assert result.status == "converged"
    assert result.to_array()[np.isnan(table)] == pytest.approx(blanks, abs=1e-3)


def test_auto_follows_the_two_tastes_of_a_tiny_noisy_table_and_is_unsure():
    table = parse_grid("5 4 ? 1;4 ? 1 1;1 1 ? 5;1 ? 5 4;? 1 5 4")
    result = complete(table)
    assert result.to_array()[np.isnan(table)] == pytest.approx([1, 4, 5, 1, 1], abs=1)
    assert result.unsure
