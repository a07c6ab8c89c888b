import base64
import io
import json
import subprocess
import sys
import zlib

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from core import InputError, LowRank, complete, fit_ratings, regress, run_scene, start, to_html
from core.catalogue.scene_file import SavedScene
from core.cli import main
from core.course.reading import FOLDER_VARIABLE
from core.display.factors import Factoring
from core.display.frames import early_ones_first
from core.display.stage import Stage
from core.export.link import Link
from core.export.packs import PLAYER, SIBLING
from core.export.recording import endings_of, record
from core.export.single import one_file
from core.export.studio import Studio
from core.paths import ROOT
from core.scenes import SCENES
from core.scenes.upload import Upload
from tests.export.reading import COURSE, HOSTILE, PACK, inflated, parts_of, product

SMALL = {"matrix.rows": 60, "matrix.rank": 2, "sampling.density": 0.5, "rivals": []}


def lanes_of(html):
    return parts_of(html)[0]["data"]["recording"]["lanes"]


def everything_in(html):
    return html + json.dumps([part["data"] for part in parts_of(html)], ensure_ascii=False)


def test_the_default_picture_has_every_iterate_in_under_10_megabytes():
    html = to_html("images")
    (lane,) = lanes_of(html)
    iterations = [row["iteration"] for row in lane["news"]["rows"]]
    assert [frame["iteration"] for frame in lane["frames"]] == iterations
    assert lane["news"]["status"] == "converged" and len(html.encode()) < 10**7


@pytest.mark.parametrize("spike", [0, 1, 300])
def test_rounded_factors_give_the_iterate_to_within_a_shade(spike):
    scene, rng = SCENES["matrices"](SMALL), np.random.default_rng(0)
    matrix = LowRank(rng.normal(size=(60, 7)) * np.sign(spike), rng.normal(size=(60, 7)))
    matrix.left[3] *= spike
    factoring = Factoring(Stage(scene.preview(), ""), matrix.shape)
    errors = product(factoring.panels(matrix)[0]["factors"]) - matrix.to_array()
    assert np.abs(errors).max() < 2 * factoring.basis["shade"]


def test_an_iterate_too_large_to_round_goes_as_a_picture():
    scene = SCENES["matrices"](SMALL)
    huge = LowRank(np.full((60, 1), 1e12), np.ones((60, 1)))
    assert Factoring(Stage(scene.preview(), ""), huge.shape).panels(huge) is None


def test_a_long_run_is_thinned_to_its_bytes_and_keeps_its_first_and_last_iterates():
    scene = SCENES["matrices"](SMALL | {"solver": "gibbs", "max_iter": 200})
    runs = {label: run.finish() for label, run in scene.runs(replay=True).items()}
    script = record(scene, endings_of(scene, runs), 1_000_000).script
    (lane,) = json.loads(inflated(PACK.search(script)[2]))["recording"]["lanes"]
    kept = [frame["iteration"] for frame in lane["frames"]]
    assert kept[:3] == [1, 2, 3] and kept[-1] == 200 and 20 < len(kept) < 200
    assert len(zlib.compress(json.dumps(lane["frames"]).encode())) <= 1_000_000
    assert len(lane["news"]["rows"]) == 200 and "go on" not in lane["news"]["message"]


@pytest.mark.parametrize("count", [-1, 0, 2, 30, 99, 100, 101])
def test_thinning_keeps_both_ends_and_no_more_than_asked(count):
    kept = early_ones_first(range(100), count)
    assert len(set(kept)) == len(kept) == np.clip(count, 0, 100)
    assert count < 2 or (kept[0], kept[-1]) == (0, 99)


def test_a_diverged_run_ends_on_its_best_iterate():
    settings = {"svp.step": "paper", "sampling.density": 0.2, "rank": 4, "rivals": []}
    (lane,), (outcome,) = (
        lanes_of(to_html("matrices", settings)),
        run_scene("matrices", settings).values(),
    )
    best = outcome.run.estimate.to_array()[:100, :100]
    assert lane["news"]["status"] == "diverged"
    assert np.allclose(product(lane["best"]["panels"][0]["factors"]), best, atol=0.01)


def test_a_result_of_the_library_is_shown_with_its_own_scores_and_every_iterate():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(70, 2)) @ rng.normal(size=(2, 70))
    data[rng.random(data.shape) < 0.4] = np.nan
    result = complete(data, 2, "als")
    (lane,) = lanes_of(to_html(result))
    rows = pd.DataFrame(lane["news"]["rows"])
    assert np.allclose(rows["seconds"], result.history["seconds"], rtol=1e-5)
    assert len(lane["frames"]) == len(rows) and lane["frames"][0]["bars"]["singular_values"]
    assert np.allclose(
        product(lane["frames"][-1]["panels"][0]["factors"]), result.to_array(), atol=0.1
    )
    assert lanes_of(to_html(start(data, 2, "als")))[0]["news"]["status"] == "stopped"
    assert len(lanes_of(to_html({"one": complete(data, 1, "als"), "two": result}))) == 2
    with pytest.raises(InputError, match="same data"):
        to_html({"one": result, "other": complete(2 * data, 2, "als")})
    with pytest.raises(InputError, match="fitting function"):
        to_html(data)


def test_a_regression_is_shown_as_its_coefficients():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(50, 4))
    result = regress(x, 10 * x @ rng.normal(size=(4, 3)) + rng.normal(size=(50, 3)))
    shown = lanes_of(to_html(result))[0]["frames"][-1]["panels"][0]["values"]
    assert np.allclose(shown, result.coef, rtol=1e-3)


def test_ratings_give_away_only_the_users_and_items_on_show(tmp_path):
    rows = [(f"user{u:02}", f"item{i:02}", 1 + (u + i) % 5) for u in range(50) for i in range(50)]
    rows += [("quiet-user", "item00", 5), ("user00", "rare-item", 1)]
    table = pd.DataFrame(rows, columns=["private-who", "item", "rating"])
    table.to_csv(tmp_path / "private-name.csv", index=False)
    settings = {"data": "upload", "solver": "als", "rank": 2, "max_iter": 2}
    from_file = to_html("ratings", settings, {"ratings": tmp_path / "private-name.csv"})
    for html in from_file, to_html(fit_ratings(table, 2, "als", max_iter=2)):
        text, panel = everything_in(html), lanes_of(html)[0]["frames"][0]["panels"][0]
        assert {user for user in table["private-who"] if user in text} == set(panel["rows"])
        assert not any(secret in text for secret in ("quiet-user", "rare-item", "private-"))


def test_a_photograph_loses_its_name_and_its_tags(tmp_path):
    tags, file = Image.Exif(), io.BytesIO()
    tags[0x010E] = "private-place"
    tones = np.random.default_rng(0).integers(90, 110, (40, 48, 3), np.uint8)
    Image.fromarray(tones).save(file, "JPEG", exif=tags, comment="private-note")
    files = {"picture": Upload("private-name.jpg", file.getvalue())}
    for page, settings in ("images", {"picture": "upload", "max_iter": 2}), ("repair", {}):
        (tmp_path / "it.lowrank").write_bytes(SavedScene(page, settings, files).encode())
        assert main(["run", str(tmp_path / "it.lowrank"), "--html", str(tmp_path / "it.html")]) == 0
        text = everything_in((tmp_path / "it.html").read_text("utf-8"))
        pictures = [each.partition('"')[0] for each in text.split('"data:image/')[2:]]
        decoded = [
            base64.b64decode(each.partition(",")[2]) for each in pictures if "base64," in each
        ]
        assert len(decoded) >= 2 and not any(b"private" in each for each in decoded)
        assert "private-" not in text


def test_the_command_takes_a_lessons_words_and_a_pin(tmp_path, monkeypatch):
    (tmp_path / "mine.toml").write_text(COURSE)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    file = tmp_path / "run.html"
    assert (
        main(["run", "matrices", "lesson=mine", "rank=2", "pin.rank=1", "--html", str(file)]) == 0
    )
    html = file.read_text("utf-8")
    (part,) = parts_of(html)
    assert "Now it fits." in html and "<math" in html and HOSTILE not in html
    assert part["data"]["paused"] and part["pinned"]["data"]["changes"] == ["Rank: 1 → 2"]
    assert main(["run", "matrices", "--html", str(tmp_path / "run.csv")]) == 2


def test_a_sweep_gives_its_figures():
    grid = {"matrix.rows": 30, "rows": 2, "densities": 4, "repeats": 1, "rank.to": 2}
    plan = SavedScene("thresholds", grid | {"solver": "als", "max_iter": 10}, {}).open()
    diagram, summary, tally = parts_of(one_file(Link(plan), Studio(workers=1).parts(Link(plan))))
    assert diagram["data"]["figure"]["data"][0]["type"] == "heatmap" and summary["half"]
    assert "trials" in tally["data"]["html"]


def test_exporting_needs_no_streamlit():
    code = "import sys, core.export.site, core.cli.parser; print('streamlit' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert printed.stdout == "False\n"


def test_the_modules_name_one_another_in_the_way_that_is_rewritten():
    for path in PLAYER.glob("*.js"):
        imports = [
            line
            for line in path.read_text("utf-8").splitlines()
            if ' from "' in line and "import" in line
        ]
        assert all(SIBLING.search(line) for line in imports), path.name
