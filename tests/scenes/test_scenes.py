import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from core import InputError, run_scene
from core.capacity import CLASS
from core.catalogue.scene_file import SavedScene, decode
from core.data.picture_file import Picture
from core.scenes import SCENES
from core.scenes.matrices import MatrixScene
from core.scenes.pictures import PictureScene
from core.scenes.ratings import RatingsScene
from core.scenes.regression import RegressionScene
from core.scenes.repair import Repair
from core.scenes.upload import Upload
from tests.video.clips import small_clip

SAMPLE = Path(__file__).with_name("version-1.lowrank")
SMALL_PICTURE = Upload(
    "p.png", Picture.from_values(np.random.default_rng(0).random((20, 24, 3))).encode()
)
RATINGS = Upload(
    "r.csv",
    b"user,item,rating\n"
    + b"".join(b"u%d,i%d,%d\n" % (n % 9, n % 7, n % 5 + 1) for n in range(60)),
)
SMALL = {
    "images": ({"picture": "upload"}, {"picture": SMALL_PICTURE}),
    "ratings": ({"data": "upload"}, {"ratings": RATINGS}),
    "matrices": ({"matrix.rows": 20, "matrix.rank": 2}, {}),
    "video": ({"clip": "upload"}, {"clip": Upload("clip.gif", small_clip())}),
    "tables": ({"example.rows": 20}, {}),
    "quantum": ({"qubits": 2}, {}),
    "sensing": ({"target": "planted", "matrix.rows": 10, "matrix.rank": 2}, {}),
    "regression": ({"example.rows": 30, "example.predictors": 5, "example.responses": 4}, {}),
}


def words(scene, key):
    return scene.form.fields[key].words if key in scene.form.fields else [None]


@pytest.mark.parametrize("page", SCENES)
def test_every_solver_runs_with_every_sampling_scheme_and_noise(page):
    settings, files = SMALL[page]
    scheme_key = "measurements" if page == "sensing" else "sampling"
    first = SCENES[page](settings, files)
    for solver in words(first, "solver"):
        for scheme in words(first, scheme_key):
            for noise in words(first, "noise"):
                choice = {
                    "solver": solver,
                    scheme_key: scheme,
                    "noise": noise,
                    "rivals": [],
                    "rank": 2,
                }
                lighter = {
                    "max_iter": 3,
                    "sampling.count": 2,
                    "sampling.width": 1,
                    "sampling.lines": 2,
                }
                scene = SCENES[page](settings | choice | lighter, files)
                (run,) = scene.runs().values()
                assert run.finish().status != "diverged", choice
                assert np.isfinite(run.estimate.to_array()).all() and scene.ending(run), choice


@pytest.mark.parametrize("page", SCENES)
def test_a_link_gives_back_the_same_scene(page):
    settings, files = SMALL[page]
    scene = SCENES[page](settings | {"seed": 5, "rivals": [], "max_iter": 7}, files)
    link = {key: text[0] if len(text) == 1 else text for key, text in scene.form.as_link().items()}
    again = SCENES[page](link, files)
    assert again.identity == scene.identity and not again.form.complaints()


@pytest.mark.parametrize("page", SCENES)
def test_no_setting_can_crash_a_scene_or_pass_its_limits(page):
    junk = [
        "",
        "nan",
        "inf",
        "-1",
        "1e99",
        "x" * 999,
        "<b>",
        ["a", "b"],
        {},
        None,
        True,
        10**30,
        2.5,
    ]
    for key in SCENES[page]().form.fields:
        for value in junk:
            form = SCENES[page]({key: value}).form
            field, taken = form.fields[key], form.values[key]
            assert taken == field.default if key in form.refusals else field.check(taken) == taken
            assert all(len(complaint) < 500 for complaint in form.complaints())


def test_a_class_server_has_lower_limits():
    assert (
        "from 2 to 500" in MatrixScene({"matrix.rows": 2000}, capacity=CLASS).form.complaints()[0]
    )
    large = Upload("p.png", Picture(np.zeros((900, 900), np.uint8)).encode())
    scene = PictureScene({"picture": "upload"}, {"picture": large}, capacity=CLASS)
    assert scene.picture.size == (519, 519) and "Reduced from 900 × 900" in scene.reduction


def test_noise_and_sampling_touch_only_the_training_ratings():
    plain, spoilt = RatingsScene(), RatingsScene({"noise": "gaussian", "sampling": "uniform"})
    assert np.array_equal(plain.parts[1].values, spoilt.parts[1].values)
    assert len(spoilt.training.ratings) == len(plain.training.ratings) // 2
    assert (spoilt.training.ratings.values % 0.5 != 0).all()


def test_changing_the_noise_leaves_the_samples_alone():
    first, second = MatrixScene({"noise": "gaussian"}), MatrixScene({"noise": "bounded"})
    assert np.array_equal(first.entries, second.entries)


def test_a_table_is_completed_in_its_own_units_and_keeps_what_it_had():
    rows = [f"r{n},{n},{1e6 * n if n != 3 else ''},{n / 1e3}" for n in range(1, 9)]
    text = "\n".join(["name,a,b,c", *rows, "empty,NA,NA,NA"])
    scene = MatrixScene({"data": "upload"}, {"table": Upload("t.csv", text.encode())})
    (run,) = scene.runs().values()
    table = scene.completed(run.finish())
    assert table.loc["r3", "b"] == pytest.approx(3e6, rel=1e-4)
    assert table.loc["r4"].tolist() == [4, 4e6, 0.004] and table.loc["empty"].isna().all()


@pytest.mark.parametrize(("cell", "message"), [("lots", "'rain'"), ("inf", "rain")])
def test_regression_names_the_column_that_will_not_do(cell, message):
    rows = [f"town {n},{n},{cell if n == 7 else n * n},{2 * n}" for n in range(12)]
    upload = Upload("t.csv", "\n".join(["town,sun,rain,crop", *rows]).encode())
    with pytest.raises(InputError, match=message):
        RegressionScene({"data": "table"}, {"table": upload}).runs()


def test_the_sample_of_version_1_opens_and_runs():
    saved = decode(SAMPLE.read_bytes())
    assert (saved.page, saved.files["table"].name) == ("matrices", "times table.csv")
    (result,) = run_scene(SAMPLE).values()
    assert result.solver == "svp" and result.run.estimate.to_array()[1, 1] == pytest.approx(
        4, abs=1e-3
    )


def rewritten(**changes):
    with zipfile.ZipFile(SAMPLE) as sample, zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("scene.json", json.dumps(json.loads(sample.read("scene.json")) | changes))
        archive.writestr("files/table", sample.read("files/table"))
    return buffer.getvalue()


def test_a_newer_or_damaged_scene_file_gets_a_clear_message():
    with pytest.raises(InputError, match="format version 2"):
        decode(rewritten(version=2))
    whole = SAMPLE.read_bytes()
    for data in (
        b"",
        whole[:200],
        rewritten(page="no"),
        rewritten(settings=3),
        rewritten(version="1"),
    ):
        with pytest.raises(InputError, match="damaged"):
            decode(data)
    rng = np.random.default_rng(0)
    for _ in range(300):
        data = bytearray(whole)
        data[rng.integers(len(data))] = rng.integers(256)
        try:
            assert decode(bytes(data)).settings == decode(whole).settings
        except InputError:
            continue


def test_a_small_scene_file_that_unpacks_to_a_huge_one_is_refused():
    data = SavedScene("matrices", {}, {"table": Upload("t", bytes(30_000_000))}).encode()
    with pytest.raises(InputError, match="unpacks to more than the limit of 10 MB"):
        decode(data, CLASS)


def test_a_scene_packed_by_a_method_that_ignores_its_stated_size_is_refused():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("scene.json", zipfile.ZipFile(SAMPLE).read("scene.json"))
    with pytest.raises(InputError, match="damaged"):
        decode(buffer.getvalue())


def test_a_twelve_megapixel_photo_is_live_on_a_reduced_copy_or_a_crop():
    files = {"picture": Upload("p.jpg", Picture(np.zeros((3000, 4000, 3), "u1")).encode(".jpg"))}
    assert "from 4000 × 3000 to 1211 × 908" in PictureScene({"picture": "upload"}, files).reduction
    repair = Repair({}, files)
    window = repair.window([3900, 100])
    assert (window.rows, window.cols) == (slice(0, 640), slice(3360, 4000))
    assert repair.missing([]).shape == (3000, 4000)


@pytest.mark.parametrize("page", SCENES)
@pytest.mark.parametrize("solver", ["adaptive-als", "gibbs"])
def test_a_link_made_on_ones_own_server_opens_on_a_class_server(page, solver):
    scene = SCENES[page]({"solver": solver})
    link = {key: text[0] if len(text) == 1 else text for key, text in scene.form.as_link().items()}
    in_class = SCENES[page](link, capacity=CLASS)
    assert not in_class.form.complaints()
    assert in_class.identity == SCENES[page]({"solver": solver}, capacity=CLASS).identity


def test_a_transparent_picture_is_saved_as_it_is_shown():
    alpha = np.tile(np.linspace(0, 255, 24).astype("u1"), (20, 1))
    given = Picture(np.full((20, 24, 3), [200, 40, 90], "u1"), alpha)
    settings = {"picture": "upload", "noise": "none", "sampling": "everything"}
    scene = PictureScene(settings, {"picture": Upload("p.png", given.encode())})
    (run,) = scene.runs().values()
    saved = scene.as_picture(run.finish().estimate)
    assert np.array_equal(saved.alpha, alpha)
    assert np.abs(saved.on_white() - given.on_white()).max() < 1.5 / 255


def test_painting_marks_and_erasing_clears():
    repair = Repair({}, {"picture": SMALL_PICTURE})
    paint = {"points": [2.5, 10.5, 20.5, 10.5], "radius": 1.5, "erase": False}
    missing = repair.missing([paint, {"points": [12.5, 10.5], "radius": 3, "erase": True}])
    assert missing[10, [3, 12, 19]].tolist() == [True, False, True] and not missing[:7].any()


def test_an_upload_that_is_no_longer_in_use_stays_out_of_the_scene():
    for source, expected in (("example", []), ("upload", ["ratings"])):
        scene = RatingsScene({"data": source}, {"ratings": RATINGS})
        scene.runs()
        assert list(scene.used) == expected


def test_a_class_server_refuses_a_huge_table_before_making_it():
    header = b"%%MatrixMarket matrix coordinate real general\n7000 7000 1\n1 1 1\n"
    files = {"table": Upload("huge.mtx", header)}
    scene = MatrixScene({"data": "upload"}, files, capacity=CLASS)
    with pytest.raises(InputError, match="49,000,000 cells; the limit is 250,000"):
        assert scene.problem
