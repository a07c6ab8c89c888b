import numpy as np
import pytest
import tifffile
from skimage import data

from core import read_image
from core.cli import main
from core.data.picture_file import Picture

CAT = data.chelsea()[100:164, 140:204] / 255
GRAINY = Picture.from_values(CAT + np.random.default_rng(0).normal(0, 0.06, CAT.shape))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    GRAINY.save(tmp_path / "in" / "cat.PNG")
    return tmp_path / "in"


def test_a_bad_file_does_not_stop_the_rest(folder, capsys):
    (folder / "a.jpg").write_bytes(GRAINY.encode(".jpg")[:900])
    (folder / "cat.jpg").write_bytes(GRAINY.encode(".png"))
    (folder / "notes.txt").write_text("no picture")
    tifffile.imwrite(folder / "heights.tif", (101 + 2 * GRAINY.values()[..., 0]).astype("f4"))
    out = folder.parent / "out"
    assert main(["image", str(folder), str(out)]) == 2
    said = capsys.readouterr().err
    assert "a.jpg: The picture cannot be read" in said and "1 of 4 pictures" in said
    assert "notes.txt" in said
    assert {path.name for path in out.iterdir()} == {"cat.PNG", "cat 2.png", "heights.tif"}
    assert np.std(read_image(out / "cat.PNG") - CAT) < 0.04
    heights = tifffile.imread(out / "heights.tif")
    assert heights.dtype == "f4" and np.abs((heights - 101) / 2 - CAT[..., 0]).mean() < 0.03


def test_the_originals_are_never_replaced(folder, capsys):
    assert main(["image", str(folder), str(folder)]) == 2
    assert "holds the originals" in capsys.readouterr().err


def test_strength_0_changes_nothing(folder):
    out = folder.parent / "new" / "out"
    assert main(["image", str(folder), str(out), "--strength", "0"]) == 0
    assert np.array_equal(read_image(out / "cat.PNG"), GRAINY.values())
