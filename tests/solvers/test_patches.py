import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage import data

from core import InputError
from core.experiments.analyses.patch_group import patch_group
from core.linalg.threads import solving
from core.pictures.clipping import ClippedNoise, variance_left
from core.pictures.colours import to_opponent
from core.pictures.diagnosis import diagnose
from core.pictures.noise_model import DETAIL_SIZES, TONES
from core.problems.camera import photograph
from core.problems.picture import PictureProblem
from core.problems.problem import Problem
from core.running.run import Run, Status
from core.solvers.patches import Patches
from core.solvers.patches.matching import similar_patches
from core.solvers.patches.shrinkage import kept_share, noise_edge, shrink_groups
from core.solvers.robust import Robust

FACE = data.astronaut()[40:168, 160:288].astype(float)
ALL = np.ones(FACE.shape[:2], bool)


def random(shape=ALL.shape):
    return np.random.default_rng(0).random(shape)


def noisy(picture, sigma):
    return picture + sigma * np.random.default_rng(1).standard_normal(picture.shape)


def salted(picture, share):
    draws = random(picture.shape[:2])[..., None]
    return np.where(draws < share, np.where(draws < share / 2, 0, 255), picture)


def error(estimate, truth):
    return np.sqrt(np.mean((estimate.reshape(truth.shape) - truth) ** 2))


def solve(picture, known=None, solver=None):
    known = np.ones(picture.shape[:2], bool) if known is None else known
    run = Run(PictureProblem.from_picture(picture, known), solver or Patches()).finish()
    assert run.status is Status.CONVERGED
    return run.estimate.to_array().reshape(picture.shape)


def test_matching_finds_the_nearest_patches():
    guide = random((30, 34, 3)).astype(np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(guide, (5, 5, 3))[:, :, 0]
    distances = ((windows - windows[7, 9]) ** 2).sum(axis=(2, 3, 4))
    rows, cols = np.unravel_index(distances.argsort(axis=None)[:20], distances.shape)
    group = similar_patches(guide, np.array([7 * 34 + 9]), (5, 5), 20)[0]
    assert group[0] == 7 * 34 + 9
    assert sorted(group) == sorted(rows * 34 + cols)


@pytest.mark.parametrize("side", [3, 7])  # fewer values than patches, and more
def test_shrinkage_is_the_formula_on_the_svd(side):
    picture = noisy(FACE, 10).astype(np.float32)
    corners = [(row, col) for row in range(0, 120, 15) for col in range(0, 120, 20)]

    def stack(image):
        return np.array([image[r : r + side, c : c + side].ravel() for r, c in corners], float)

    mean = stack(picture).mean(axis=0)
    u, values, vt = np.linalg.svd(stack(picture) - mean, full_matrices=False)
    values *= [kept_share(x) for x in (values / (10 * noise_edge(len(u), len(mean)))) ** 2]
    groups = np.array([[128 * row + col for row, col in corners]], np.int32)
    result, rank = shrink_groups(picture, groups, (side, side), np.array([10.0]), 64)
    assert rank == np.count_nonzero(values) > 1
    assert stack(result) == pytest.approx(mean + (u * values) @ vt, abs=0.1)


def test_steps_improve_report_their_residual_and_end():
    problem = PictureProblem.from_picture(noisy(FACE, 25), ALL)
    steps = list(Run(problem, Patches()))
    errors = [error(step.estimate.to_array(), FACE) for step in steps]
    assert errors[-1] < 8 < errors[0] < 14
    assert steps[-1].finished and not steps[-2].finished
    estimate = steps[-1].estimate
    dense = estimate.to_array()
    assert steps[-1].residual == pytest.approx(np.linalg.norm(problem.measurements - dense.ravel()))
    assert estimate.svd().values[:5] == pytest.approx(np.linalg.svd(dense)[1][:5], rel=1e-3)
    dense[:] = 0
    assert estimate.to_array().any()


def test_threads_do_not_change_the_result():
    results = []
    for threads in (1, 3):
        with solving(threads):
            results.append(solve(noisy(data.camera()[:160, 150:400].astype(float), 20)))
    assert np.array_equal(*results)


@pytest.mark.parametrize(("share", "sigma", "most"), [(0.3, 0, 9), (0.3, 25, 13), (0.9, 25, 8)])
def test_missing_pixels_with_and_without_noise(share, sigma, most):
    assert error(solve(noisy(FACE, sigma), random() < share), FACE) < most


def test_an_edge_is_carried_through_a_band_that_crosses_the_picture():
    rows, cols = np.indices(ALL.shape)
    picture = np.where(2 * cols - rows > 60, 200.0, 40.0)
    known = abs(rows - 64) > 5
    assert error(solve(picture, known)[~known], picture[~known]) < 10


def test_a_picture_of_low_rank_is_completed_exactly():
    stripes = 120 * random(128)
    picture, known = stripes[:, None] + stripes, ALL.copy()
    known[20:50, 30:60] = False
    assert error(solve(picture, known, Patches(sigma=0)), picture) < 0.1


def test_repeated_pixels_are_averaged():
    rows, cols = np.array([0, 0, 1]), np.array([1, 1, 0])
    problem = PictureProblem.from_pixels(rows, cols, np.array([10.0, 20, 7]), (2, 2))
    picture, known = problem.pixels()
    assert picture[..., 0].tolist() == [[0, 15], [7, 0]]
    assert known.tolist() == [[False, True], [True, False]]


@pytest.mark.parametrize("sigma", [10, 25, 50])
@pytest.mark.parametrize("clipped", [False, True])
@pytest.mark.parametrize("share", [0.3, 1])
def test_noise_level(sigma, clipped, share):
    picture = noisy(data.astronaut()[:256].astype(float), sigma)
    picture = np.clip(picture, 0, 255).round() if clipped else picture
    found = diagnose(picture.astype(np.float32), random(picture.shape[:2]) < share)
    assert found.sigma == pytest.approx(sigma, rel=0.08)
    assert (found.noise.clipped, found.specks) == (clipped, False)


@pytest.mark.parametrize(
    "name", ["astronaut", "camera", "chelsea", "coffee", "page", "gravel", "checkerboard"]
)
def test_clean_pictures_are_left_alone(name):
    picture = getattr(data, name)().astype(float)
    assert np.array_equal(solve(picture), picture)


def test_a_dithered_picture_is_left_alone():
    picture = 255.0 * (FACE[..., 1] > 255 * random())
    assert np.array_equal(solve(picture), picture)


def test_clipping_formulas_match_a_simulation():
    seen = np.clip(noisy(np.full(200_000, 10.0), 30), 0, 255)
    model, mean = ClippedNoise(30), seen.mean(keepdims=True)
    assert model.true_tones(mean) == pytest.approx(10, abs=0.3)
    assert model.variance_shares(mean) == pytest.approx(seen.var() / 900, rel=0.02)
    assert variance_left(np.mean(seen == 0)) == pytest.approx(seen.var() / 900, rel=0.02)


def test_clipped_noise_does_not_turn_black_grey():
    picture = np.where(np.indices(ALL.shape)[1] < 64, 8.0, 245.0)
    result = solve(np.clip(noisy(picture, 40), 0, 255))
    assert [result[:, :60].mean(), result[:, 68:].mean()] == pytest.approx([8, 245], abs=2)


@pytest.mark.parametrize(("share", "sigma", "most"), [(0.02, 0, 2), (0.4, 0, 7), (0.05, 15, 7)])
def test_salt_and_pepper(share, sigma, most):
    assert error(solve(salted(np.clip(noisy(FACE, sigma), 0, 255), share)), FACE) < most


def test_dust_is_removed_unless_told_otherwise():
    truth = data.chelsea()[:200, :200].astype(float)
    dusty = truth.copy()
    for row, col in (197 * random((80, 2))).astype(int):
        dusty[row : row + 3, col : col + 3] = 240
    assert error(solve(dusty), truth) < error(dusty, truth) / 4
    assert np.array_equal(solve(dusty, solver=Patches(specks=False, sigma=0)), dusty)


def test_rank_caps_the_groups():
    run = Run(PictureProblem.from_picture(noisy(FACE, 5), ALL), Patches(rank=2, sigma=5))
    assert 1 < next(iter(run)).details["group_rank"] <= 2


@pytest.mark.parametrize("share", [1, 0.7])
def test_robust_pca_separates_low_rank_from_sparse(share):
    factors = random((2, 128, 3))
    truth = (80 * factors[0] @ factors[1].T)[..., None]
    known = np.random.default_rng(2).random(ALL.shape) < share
    assert error(solve(salted(truth, 0.1), known, Robust(sigma=0)), truth) < 0.5


def test_a_plain_matrix_is_declined():
    assert "pictures only" in Patches().declines(Problem.from_array(np.eye(4)))


def test_a_spots_group():
    picture = noisy(FACE, 20)
    group = patch_group(picture, 60, 127, sigma=20)
    assert group.positions[0].tolist() == [56, 120]
    assert np.allclose(group.patches, [picture[r : r + 8, c : c + 8] for r, c in group.positions])
    assert 0 < group.rank == np.count_nonzero(group.singular_values > group.cut) < 20
    truth = np.array([FACE[r : r + 8, c : c + 8] for r, c in group.positions])
    assert error(group.shrunk_patches, truth) < error(group.patches, truth) / 2
    with pytest.raises(InputError, match="outside"):
        patch_group(picture, 128, 0)


def measured(picture, known=None):
    tones = np.atleast_3d(picture).astype(np.float32)
    return diagnose(tones, np.ones(tones.shape[:2], bool) if known is None else known).noise


def shot(picture, photons):
    return 255 * photograph(picture / 255, photons, np.random.default_rng(0))


@pytest.mark.parametrize(("photons", "most"), [(300, 0.8), (30, 0.6)])
def test_a_cameras_noise_is_taken_out(photons, most):
    truth = data.rocket()[100:292, 200:392].astype(float)
    given = shot(truth, photons)
    assert error(solve(given), truth) < most * error(given, truth)


def test_faint_smoothed_noise_counts_in_a_soft_picture_and_not_in_a_sharp_one():
    sharp = data.rocket()[:300, 100:400].astype(float)
    grain = gaussian_filter(noisy(np.zeros((300, 300, 1)), 5), (1, 1, 0))
    assert measured(gaussian_filter(sharp, (2, 2, 0)) + grain).sigma > 1
    assert measured(sharp).sigma == 0


def test_the_spectrum_of_blotchy_noise():
    grain = gaussian_filter(noisy(np.zeros((200, 200)), 20), 0.8)
    expected = 20 * np.exp(-((0.8 * np.pi / DETAIL_SIZES) ** 2) / 2)
    assert measured(128 + grain).spectrum[0, 1:5] == pytest.approx(expected[1:5], rel=0.25)


def test_the_curve_of_photon_noise():
    counts = np.random.default_rng(0).poisson(np.tile(np.linspace(1, 50, 256), (200, 1)))
    assert measured(4 * counts).curve()[0, 2:12] == pytest.approx(2 * TONES[2:12] ** 0.5, rel=0.2)


def test_there_is_no_cliff_between_clean_and_noisy():
    found = [measured(noisy(FACE, sigma)).sigma for sigma in np.arange(0, 6.1, 0.5)]
    assert found[0] == 0 and found[-1] == pytest.approx(6, rel=0.15)
    assert np.abs(np.diff(found)).max() < 1.5


@pytest.mark.parametrize("rows", [4, 50])
def test_painting_changes_nothing_far_from_it(rows):
    given, known = shot(data.astronaut()[:160, 100:300], 300), np.ones((160, 200), bool)
    known[:rows, :180] = False
    plain, painted = solve(given)[70:], solve(given, known)[70:]
    assert error(painted, plain) < 0.2 * error(given[70:], plain)


def test_strengths():
    given = shot(FACE[:64, :64], 100)

    def removed(**options):
        return to_opponent(given - solve(given, solver=Patches(**options)))

    full = removed()
    assert np.abs(removed(strength=0)).max() < 1e-4
    assert removed(strength=0.5) == pytest.approx(full / 2, abs=1e-3)
    assert removed(colour_strength=0) == pytest.approx(full * [1, 0, 0], abs=1e-3)
    assert removed(strength=2).std() > 1.05 * full.std()


def test_neighbouring_frames_help_unless_they_are_copies():
    truths = np.array([data.gravel()[shift : shift + 64, :80] for shift in range(3)], float)
    before, frame, after = noisy(truths, 25)

    def left(*neighbours):
        problem = PictureProblem.from_picture(frame, np.ones(frame.shape, bool), neighbours)
        return error(Run(problem, Patches(sigma=25)).finish().estimate.to_array(), truths[1])

    assert left(before, after) < 0.9 * left()
    assert left(frame) == left()


def test_grain_is_found_after_it_has_been_through_a_jpeg():
    clean, file = data.astronaut().astype(float), io.BytesIO()
    Image.fromarray(noisy(clean, 10).clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=60)
    tones = np.asarray(Image.open(file), np.float32)
    assert 8 < measured(tones).spectrum[0, 2] < 15
