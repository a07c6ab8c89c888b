import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, shift
from skimage import data

from core import restore
from core.pictures.aligning import aligned
from core.pictures.diagnosis import diagnose
from core.pictures.noise_model import TONES
from core.solvers.patches.along_time import merged

GRAVEL = data.gravel()[:128, :128] / 255
MIDDLE = np.s_[..., 24:-24, 24:-24]
ALL = np.ones(GRAVEL[MIDDLE].shape, bool)


def stack(frames, drift=(0, 0), fading=1.0):
    moved = [fading**at * shift(GRAVEL, np.multiply(at, drift), order=5) for at in range(frames)]
    return np.array(moved)[MIDDLE].clip(0)


def counted(truths):
    return np.random.default_rng(0).poisson(truths).astype("u2")


def noise_left(truths):
    given = counted(truths)
    return np.linalg.norm(restore(given) - truths) / np.linalg.norm(given - truths)


@pytest.mark.parametrize(
    ("frames", "drift", "fading", "photons"),
    [(3, (0, 0), 1, 2), (3, (0.6, -1.3), 1, 20), (8, (0.6, -1.3), 0.95, 200), (9, (0, 0), 1, 5000)],
)
def test_a_finely_textured_stack_keeps_under_four_tenths_of_its_noise(
    frames, drift, fading, photons
):
    assert noise_left(photons * stack(frames, drift, fading)) < 0.4


def test_unlike_frames_do_each_other_no_harm():
    truths = 30 * np.array([GRAVEL, GRAVEL.T, GRAVEL[::-1]])[MIDDLE]
    assert noise_left(truths) < 1.05 * noise_left(truths[0])


def test_a_clean_stack_that_drifts_is_left_alone():
    given = np.rint(255 * stack(3, (1, 2))).astype("u1")
    assert np.array_equal(restore(given), given)


def test_a_drift_is_undone_to_a_fraction_of_a_pixel():
    frame, other = 255 * stack(2, (3.4, -5.7))[..., None].astype("f4")
    (moved,) = aligned(frame, [other, other, frame], ALL)  # the repeats are left out
    assert np.abs(moved - frame)[8:-8, 8:-8].mean() < np.abs(np.diff(frame, axis=0)).mean() / 5


def test_the_noise_is_measured_whatever_the_texture():
    frame, other = counted(255 * stack(2))[..., None].astype("f4")
    noise = diagnose(frame, ALL, neighbours=[other]).noise
    assert noise.curve()[0, 6:10] == pytest.approx(np.sqrt(TONES[6:10]), rel=0.1)


def test_merging_knows_what_noise_is_left_and_keeps_a_brief_spot():
    truths = 255 * stack(9)[..., None]
    spot = gaussian_filter(np.pad([[1.0]], [(40, 39)] * 2), 1.5)
    truths[0, ..., 0] += 30 * spot / spot.max()
    frames = (truths + np.random.default_rng(0).normal(0, 10, truths.shape)).astype("f4")
    result, left = merged(frames, np.full_like(frames[0], 100))
    errors = (result - truths[0])[..., 0]
    assert np.median(left) == pytest.approx(1 / 9, rel=0.1)
    assert np.mean(errors**2) == pytest.approx(100 * left.mean(), rel=0.15)
    assert abs(np.average(errors, weights=spot)) < 6


@pytest.mark.parametrize("shape", [(3, 1, 5), (2, 9, 40), (3, 17, 16, 3)])
@pytest.mark.parametrize("sigma", [None, 5])
def test_small_stacks_with_gaps(shape, sigma):
    given = counted(np.full(shape, 100)).astype(float)
    given[1, 0, 2] = np.nan
    assert np.abs(restore(given, sigma=sigma) - 100).max() < 50
