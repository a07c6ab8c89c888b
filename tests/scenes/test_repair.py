import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data

from core.data.picture_file import Picture
from core.scenes.repair import Repair
from core.scenes.upload import Upload

RNG = np.random.default_rng(0)
CAT = data.chelsea()[60:156, 100:228] / 255
DUST = RNG.random(CAT.shape[:2]) < 0.01
GIVEN = Picture.from_values(np.where(DUST[..., None], 1, RNG.normal(CAT, 0.05)))
FILES = {"picture": Upload("cat.png", GIVEN.encode())}
DAB = {"points": [20, 20], "radius": 3, "erase": False}


def result(scene, strokes=()):
    *_, last = scene.passes(strokes)
    return last.picture.tones


@pytest.mark.parametrize("settings", [{"strength": 0}, {"sigma": 0}])
def test_no_strength_changes_only_what_is_painted(settings):
    scene = Repair(settings, FILES)
    changed = (result(scene, [DAB]) != GIVEN.tones).any(axis=2)
    assert changed.any() and not (changed & ~scene.missing([DAB])).any()


@pytest.mark.parametrize(("strength", "colour"), [(0, 1), (0.5, 1), (0.6, 3), (1.5, 0.2)])
def test_a_mixed_preview_is_what_solving_would_give(strength, colour):
    scene = Repair({"strength": strength, "colour_strength": colour}, FILES)
    window = scene.window(None)
    *_, strong = scene.at_full_strength().drafts([], window)
    mixed = scene.weakened(strong, scene.missing([]), window).picture.tones
    assert np.abs(mixed - result(scene).astype(int)).mean() < (0.4 if strength else 1e-9)


def test_specks_are_reported_before_any_pass_and_the_eraser_spares_them():
    scene, eraser = Repair({}, FILES), {"points": [64, 48], "radius": 25, "erase": True}
    first = next(scene.drafts([], scene.window(None)))
    assert first.picture is None and first.progress.dust[DUST].mean() > 0.95
    spared = scene.spared([eraser])
    found = next(scene.drafts([eraser], scene.window(None))).progress.dust
    assert np.array_equal(found, first.progress.dust & ~spared) and (DUST & spared).any()


@pytest.mark.parametrize("grain", [0.04, 0.1])
def test_a_grainy_jpeg_is_denoised_with_or_without_a_dab(grain):
    clean, file = data.astronaut()[:224, 120:344], io.BytesIO()
    noise = ndimage.gaussian_filter(
        np.random.default_rng(1).normal(size=clean.shape), (0.7, 0.7, 0)
    )
    grainy = Picture.from_values(clean / 255 + grain * noise / noise.std()).tones
    Image.fromarray(grainy).save(file, "JPEG", quality=92)
    scene = Repair({}, {"picture": Upload("grainy.jpg", file.getvalue())})
    before, plain, painted = (
        np.std(tones - clean.astype(float))
        for tones in (scene.given.tones, result(scene), result(scene, [DAB]))
    )
    assert plain < 0.75 * before and painted == pytest.approx(plain, rel=0.03)
