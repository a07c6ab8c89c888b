import numpy as np
import pytest
from skimage import data

from core import InputError, restore
from core.api.pictures import restoring
from core.data.picture_details import Frame
from core.data.picture_file import Picture
from core.pictures import tiles
from core.solvers.patches import Patches

CAT = data.chelsea()[60:180, 100:260] / 255
SCRATCH = abs(np.indices(CAT.shape[:2])[0] - 60) < 2


def noisy(picture, sigma=0.1):
    return picture + sigma * np.random.default_rng(0).standard_normal(picture.shape)


def error(estimate, truth=CAT):
    return np.sqrt(np.mean((estimate - truth) ** 2))


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "TILE", 112)


def test_auto_beats_a_whole_picture_solver():
    whole = restore(noisy(CAT), solver="svp", rank=15)
    assert error(restore(noisy(CAT))) < 0.8 * error(whole) < 0.05


def test_a_solver_object_keeps_its_options():
    assert np.array_equal(
        restore(noisy(CAT), solver=Patches(sigma=51)), restore(noisy(CAT), sigma=0.2)
    )


@pytest.mark.parametrize("options", [{}, {"solver": "als", "rank": 5}])
def test_pixels_outside_the_mask_come_back_unchanged(options):
    result = restore(np.where(SCRATCH[..., None], 1, CAT), SCRATCH, **options)
    assert np.array_equal(result[~SCRATCH], CAT[~SCRATCH])
    assert options or error(result[SCRATCH], CAT[SCRATCH]) < 0.05


@pytest.mark.parametrize("name", ["chelsea", "rocket", "coins"])
def test_a_whole_clean_photograph_changes_only_under_its_mask(name):
    picture = getattr(data, name)()
    missing = np.zeros(picture.shape[:2], bool)
    missing[100:103, 50:90] = True
    assert np.array_equal(restore(picture, missing)[~missing], picture[~missing])


def test_nan_is_missing():
    holed = np.where(SCRATCH[..., None], np.nan, CAT)
    assert np.array_equal(restore(holed), restore(CAT, SCRATCH))


def test_grey_saved_as_colour_is_treated_as_grey():
    grey = noisy(CAT[..., 1])
    assert np.array_equal(
        restore(np.dstack([grey] * 3), sigma=0.1)[..., 2], restore(grey, sigma=0.1)
    )


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (1, 70), (70, 1, 3), (2, 3), (9, 40, 3)])
@pytest.mark.parametrize("sigma", [None, 0.1])
@pytest.mark.parametrize("solver", ["auto", "robust"])
def test_odd_sizes(shape, sigma, solver):
    missing = np.zeros(shape[:2], bool)
    missing.flat[1::5] = True
    for picture in (np.zeros(shape), np.full(shape, 0.4), noisy(np.full(shape, 0.4), 0.05)):
        for mask in (None, missing):
            result = restore(picture, mask, sigma, solver)
            assert result.shape == shape
            assert abs(result - picture).max() < (0.3 if solver == "auto" else 0.7)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"sigma": -0.1}, "sigma must"),
        ({"sigma": 25}, "from 0 to 1"),
        ({"sigma": np.nan}, "sigma must"),
        ({"sigma": "low"}, "sigma must"),
        ({"image": CAT[..., :2]}, "H x W"),
        ({"image": np.full((4, 4), np.inf)}, "infinite"),
        ({"missing": SCRATCH.T}, "mask has shape"),
        ({"missing": SCRATCH | True}, "Every pixel"),
        ({"solver": "magic"}, "no solver"),
        ({"power": 2}, "no option"),
    ],
)
def test_refusals(arguments, words):
    with pytest.raises(InputError, match=words):
        restore(**{"image": CAT} | arguments)


def test_tiles_leave_no_seams(monkeypatch):
    whole = restore(noisy(CAT))
    monkeypatch.setattr(tiles, "TILE", 112)
    assert len(tiles.tiles(CAT.shape)) == 4
    tiled = restore(noisy(CAT))
    assert error(tiled) < 1.02 * error(whole)
    for axis in (0, 1):  # no line of pixels stands out
        assert np.sqrt(((tiled - whole) ** 2).mean(axis=(axis, 2))).max() < 0.012


def test_a_hole_larger_than_a_tile(small_tiles):
    ramp = np.tile(np.linspace(0.3, 0.7, 400), (40, 1))
    missing = (ramp > 0.35) & (ramp < 0.65)
    result = restore(ramp, missing)
    assert np.array_equal(result[~missing], ramp[~missing])
    assert abs(result - ramp).max() < 0.12
    assert abs(np.diff(result)).max() < 0.02


@pytest.mark.parametrize("bits", [8, 16])
def test_restoring_reports_progress_and_keeps_depth_and_alpha(small_tiles, bits):
    truth, alpha = CAT[..., 0], np.full(CAT.shape[:2], 99, np.uint8)
    *earlier, last = restoring(Picture.from_values(noisy(truth), alpha, bits))
    shares = [report.share for report in earlier]
    assert shares == sorted(set(shares))
    assert (shares[0], last.share) == (0, 1) and {0.25, 0.5, 0.75} < set(shares)
    assert not any(report.picture for report in earlier)
    assert (last.solver, last.sigma) == ("patches", pytest.approx(25.5, rel=0.1))
    assert (last.picture.bits, last.picture.alpha is alpha) == (bits, True)
    assert error(last.picture.values(), truth) < 0.04


@pytest.mark.parametrize(
    ("black", "white", "kind"),
    [
        (0, 255, "u1"), (0, 65535, "u2"), (0, 4095, "u2"), (1000, 1400, "u2"), (-2000, 2000, "i2"),
        (0, 255, "i8"), (0, 255, "f8"), (-1, 1, "f4"), (101, 103, "f4"), (0, 1e-9, "f8"),
        (-1e7, 0, "f8"), (0, 4, "f8"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("told", [False, True])
def test_a_picture_comes_back_cleaner_in_its_own_type_and_units(black, white, kind, told):
    truth, scale = CAT[:64, :96, 0], white - black
    given = (black + scale * noisy(truth, 0.06).clip(0, 1)).astype(kind)
    result = restore(given, sigma=0.06 * scale if told else None)
    assert result.dtype == kind
    assert error((result.astype(float) - black) / scale, truth) < 0.035


def test_only_a_picture_from_0_to_1_is_clipped_to_that():
    step = np.repeat([[0.0, 1.0]], 32, axis=1).repeat(64, axis=0)
    result = restore(noisy(step, 0.2), sigma=0.2)
    assert (result.min(), result.max()) == (0, 1)
    wider = 1.3 * step - 0.1
    assert error(restore(noisy(wider, 0.02), sigma=0.02), wider) < 0.01


def test_a_bright_star_keeps_its_height_above_a_faint_sky():
    rows, cols = np.indices((96, 96))
    sky = 200 + 50_000 * np.exp(-((rows - 40) ** 2 + (cols - 50) ** 2) / 4)
    result = restore(noisy(sky, 40).round().astype("u2"))
    assert result.max() == pytest.approx(sky.max(), rel=0.01) and result[70:].std() < 15


def test_every_frame_of_a_stack_is_restored():
    truth = np.stack([CAT[:64, shift : shift + 64, 0] for shift in range(3)])
    given = np.random.default_rng(0).poisson(100 * truth).astype("u2")
    result = restore(given)
    assert all(
        error(result[at], 100 * truth[at]) < 0.55 * error(given, 100 * truth) for at in range(3)
    )
    *_, last = restoring(Picture(given[0], later=[Frame(each) for each in given[1:]]))
    assert np.array_equal([frame.tones for frame in last.picture.frames], result)
