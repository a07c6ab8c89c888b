import numpy as np
import pytest
from skimage import data

from core import restore
from core.api.pictures import restoring
from core.data.picture_file import Picture

SKY = data.camera()[:224, 128:448] / 255
ROWS, COLS = np.indices(SKY.shape)


def dusty(picture, tones=(0.05, 0.3)):
    rng = np.random.default_rng(0)
    for row, col in rng.uniform(0, SKY.shape, (40, 2)):
        cover = np.exp(-((ROWS - row) ** 2 + (COLS - col) ** 2) / 2 / rng.uniform(1, 2.5) ** 2)
        picture = picture + 0.8 * cover * (rng.choice(tones) - picture)
    return picture


def test_soft_dust_is_found_and_filled():
    given = dusty(SKY)
    assert np.std(restore(given) - SKY) < 0.7 * np.std(given - SKY)


@pytest.mark.parametrize(
    "picture",
    [SKY, dusty(0.9 + 0 * SKY), dusty(0.15 * SKY, [1]), data.coffee() / 255, data.moon() / 255],
    ids=["clean", "beads on a slide", "stars", "crumbs and glints", "craters"],
)
def test_spots_that_belong_are_left(picture):
    assert not next(restoring(Picture.from_values(picture))).specks


def test_one_wide_faint_spot_is_found_on_request():
    given = SKY * (1 - 0.2 * np.exp(-((ROWS - 50) ** 2 + (COLS - 260) ** 2) / 2 / 7**2))
    dust = next(restoring(Picture.from_values(given), specks=True)).dust
    assert dust[40:60, 250:270].all()
