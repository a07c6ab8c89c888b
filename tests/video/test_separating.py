import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from core import InputError, separate
from core.data.clips.drawn import TROUBLES, street
from core.problems.clip import ClipProblem
from core.running.run import Run
from core.solvers.clips.altproj import AltProj
from core.solvers.clips.pursuit import PCP
from core.video.detection import f_measure
from core.video.regions import blur, tidy
from tests.examples import planted
from tests.video.clips import passing_square


def noisy(frames, level=3):
    noise = np.random.default_rng(1).normal(0, level, frames.shape)
    return np.rint(frames + noise).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("troubles", [*([each] for each in TROUBLES), list(TROUBLES)], ids=" ".join)
def test_the_drawn_street_comes_apart_whatever_its_troubles(troubles):
    drawn = street(troubles, 30, (180, 240), np.random.default_rng(2))
    assert f_measure(separate(noisy(drawn.frames)).mask, drawn.masks) > 0.88


def test_someone_who_stands_for_most_of_the_clip_is_not_in_the_empty_scene():
    drawn = street(["standing"], 30, (120, 160), np.random.default_rng(0))
    spot = drawn.masks.mean(axis=0) > 0.6
    errors = np.abs(separate(noisy(drawn.frames)).background - 1.0 * drawn.backgrounds[0])
    assert spot.sum() > 100 and errors[spot].mean() < 4


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [("uint8", 1, 0), ("float32", 1 / 255, 0), ("uint16", 4, 9000), ("float64", 1e-9, -1e-7)],
)
@pytest.mark.parametrize("channels", [np.s_[:], 0])
def test_the_background_has_the_frames_type_and_units(dtype, scale, offset, channels):
    frames, scene, masks = passing_square(20, (48, 64))
    result = separate((frames[..., channels] * float(scale) + offset).astype(dtype))
    assert result.background.dtype == dtype and result.mask.dtype == bool and result.rank == 1
    assert_allclose((result.background - float(offset)) / scale, scene[..., channels], atol=2)
    assert f_measure(result.mask, masks) > 0.95


def test_a_large_clip_keeps_its_size_and_its_detail():
    frames, _, masks = passing_square(10, (401, 603))
    grain = np.random.default_rng(0).integers(0, 20, (401, 603, 1), np.uint8)
    scene = passing_square(10, (401, 603))[1] + grain
    result = separate(np.where(masks[..., None], frames, scene))
    assert f_measure(result.mask, masks) > 0.97
    assert np.abs(result.background - 1.0 * scene).mean() < 1


def test_a_grey_object_on_grey_ground_is_no_shadow_and_a_flat_scene_is_not_shaking():
    _, _, masks = passing_square(20, (96, 128))
    frames = np.where(masks[..., None], 0.7, 1) * [170, 160, 140]
    assert f_measure(separate(noisy(frames)).mask, masks) > 0.95


@pytest.mark.parametrize("level", [0, 3, 25])
@pytest.mark.parametrize("brightness", [0, 1])
def test_nothing_is_found_where_nothing_moves(level, brightness):
    frames = noisy(np.stack([brightness * passing_square(3, (64, 80))[1]] * 15), level)
    assert separate(frames).mask.mean() < 1e-3


def test_a_lamp_that_lights_part_of_the_scene_is_background():
    frames, _, masks = passing_square(40, (96, 128))
    rows, cols = np.ogrid[:96, :128]
    lit = frames.astype(float)
    lit[25:] *= 1 + 0.5 * np.exp(-((rows - 10) ** 2 + (cols - 30) ** 2) / 1500)[..., None]
    assert f_measure(separate(noisy(lit)).mask, masks) > 0.93


@pytest.mark.parametrize("pace", [3, 12])
def test_a_panning_camera_is_refused(pace):
    wide = street([], 1, (360, 480), np.random.default_rng(0)).frames[0]
    with pytest.raises(InputError, match="camera pans"):
        separate([wide[100:220, left : left + 160] for left in range(0, 26 * pace, pace)])


@pytest.mark.parametrize(
    ("frames", "words"),
    [
        (np.zeros((30, 40, 3)), "single frame"),
        (np.zeros((1, 30, 40)), "single frame"),
        ([], "T x H x W"),
        (np.zeros((0, 30, 40)), "0 frames"),
        (np.zeros((5, 3, 30, 40)), "T x H x W"),
        ([np.zeros((30, 40)), np.zeros((30, 41))], "one size"),
        (np.full((5, 30, 40), np.nan), "undefined"),
        (np.zeros((5, 2, 40)), "from 8 x 8"),
        (np.broadcast_to(np.uint8(0), (200_000, 8, 8)), "too long"),
        (np.broadcast_to(np.uint8(0), (2000, 1080, 1920)), "The command"),
    ],
)
def test_what_is_no_clip_is_refused(frames, words):
    with pytest.raises(InputError, match=words):
        separate(frames)


@pytest.mark.parametrize("solver", [PCP(), AltProj(rank=2)], ids=lambda solver: solver.name)
def test_the_textbook_methods_split_a_planted_sum_exactly(solver):
    rng, low = np.random.default_rng(0), planted((3 * 10 * 20, 60), 2)
    spoilt = low + (rng.random(low.shape) < 0.03) * rng.normal(0, 3 * low.std(), low.shape)
    run = Run(ClipProblem.from_frames(spoilt.T.reshape(60, 3, 10, 20)), solver).finish()
    assert run.status == "converged"
    assert np.linalg.norm(run.estimate.to_array() - low) < 1e-4 * np.linalg.norm(low)


def test_the_kernels_agree_with_scipy():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((37, 53), np.float32)
    assert_allclose(blur(values, 2), ndimage.uniform_filter(values, 5, mode="nearest"), atol=1e-5)
    mask = values > 0.1
    labels, _ = ndimage.label(mask)
    large = mask & (np.bincount(labels.ravel())[labels] >= 6)
    tidy(mask, np.where(mask, np.float32(1), np.float32(-1)), 6.0, 0.0)
    assert_array_equal(mask, large)
