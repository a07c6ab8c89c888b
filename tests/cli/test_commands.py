import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import read_image
from core.catalogue.scene_file import SavedScene
from core.cli import main
from core.data.generated import PlantedRegression, example_ratings
from core.data.picture_file import Picture, read_picture
from core.scenes.upload import read_file

CLEAN = np.kron(np.random.default_rng(0).integers(60, 200, (4, 4, 3)), np.ones((12, 12, 1))) / 255


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOWRANK_LAB_CACHE", str(tmp_path))
    ratings = example_ratings(np.random.default_rng(0), 120, 80)
    table = pd.DataFrame(
        {
            "user": ratings.users[ratings.rows],
            "item": ratings.items[ratings.cols],
            "rating": ratings.values,
        }
    )
    table.to_csv("ratings.csv", index=False)
    table[:4].to_csv("few.csv", index=False)
    x, y, _ = PlantedRegression().draw(np.random.default_rng(0))
    x.join(y).assign(town="Leeds").to_csv("both.csv", index=False)
    x.to_csv("x.csv", index=False)
    y.to_csv("y.csv", index=False)
    Picture.from_values(CLEAN).save(Path("clean.png"))
    Picture.from_values(np.eye(48)).save(Path("mask.png"))
    Picture.from_values(np.eye(9)).save(Path("small.png"))


def report(capsys, command):
    assert main(command.split()) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("flags", ["--sigma 20", "", "--solver svp --rank 4 --step paper"])
def test_image_denoises(flags):
    Picture.from_values(CLEAN + np.random.default_rng(1).normal(0, 20 / 255, CLEAN.shape)).save(
        Path("noisy.png")
    )
    assert main(f"image noisy.png out.png {flags}".split()) == 0
    assert 255 * np.std(read_image("out.png") - CLEAN) < 10


def test_image_fills_only_what_the_mask_marks():
    Picture.from_values(np.maximum(CLEAN, np.eye(48)[..., None])).save(Path("scratched.png"))
    assert main(["image", "scratched.png", "out.png", "--missing", "mask.png"]) == 0
    errors = np.abs(read_image("out.png") - CLEAN).max(axis=2)
    assert not errors[~np.eye(48, dtype=bool)].any() and np.median(np.diag(errors)) < 0.02


def test_ratings_reports_counts_and_a_held_out_error(capsys):
    facts = report(capsys, "ratings ratings.csv --json --predictions out.csv")
    table, written = pd.read_csv("ratings.csv"), pd.read_csv("out.csv")
    assert [facts[key] for key in ("ratings", "users", "items")] == [len(table), 120, 80]
    assert facts["rmse"] == pytest.approx(
        np.sqrt(((written["prediction"] - written["rating"]) ** 2).mean())
    )
    assert facts["rmse"] < facts["baseline_rmse"] and facts["fit_seconds"] > 0


def test_ratings_takes_a_test_file_and_options(capsys):
    facts = report(
        capsys, "ratings ratings.csv --test few.csv --solver als --rank 3 --biases false --json"
    )
    assert (facts["held_out"], facts["solver"], facts["rank"]) == (4, "als", 3)


def test_too_few_ratings_give_a_null_error(capsys):
    assert report(capsys, "ratings few.csv --json")["rmse"] is None


def test_regress_takes_two_tables_or_one(capsys):
    two = report(capsys, "regress x.csv y.csv --json --out b.csv")
    names = [",".join(pd.read_csv(name)) for name in ("x.csv", "y.csv")]
    assert two == report(
        capsys, "regress both.csv --predictors {} --responses {} --json".format(*names)
    )
    assert two["rank"] == 3 and pd.read_csv("b.csv", index_col=0).shape == (31, 20)


def test_run_prints_each_ending_and_writes_curves(capsys):
    assert (
        main(["run", "matrices", "matrix.rows=40", "matrix.rank=2", "rivals=als", "--curves=c.csv"])
        == 0
    )
    assert "ALS: Converged" in capsys.readouterr().out
    assert set(pd.read_csv("c.csv")["algorithm"]) == {"SVP", "ALS"}


def test_threshold_states_its_cost_and_prints_the_boundary(capsys):
    assert (
        main(["threshold", "matrix.rows=30", "rows=1", "rivals=", "repeats=2", "--workers=1"]) == 0
    )
    printed = capsys.readouterr()
    assert (
        "trials: roughly" in printed.err
        and "C = " in printed.out
        and Path("threshold.csv").exists()
    )


def test_reproduce_skips_movielens_and_says_how_to_get_it(capsys):
    assert main(["reproduce", "3a", "completion-rate", "--out=points.csv"]) == 0
    assert "Skipped. This needs MovieLens" in capsys.readouterr().out
    assert set(pd.read_csv("points.csv")["figure"]) == {"completion-rate"}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("image nothing.png out.png", "No such file"),
        ("image ratings.csv out.png", "not a picture"),
        ("image clean.png out.pdf", "picture type"),
        ("image clean.png clean.png", "also an input"),
        ("image clean.png nowhere/out.png", "folder that exists"),
        ("image clean.png out.png --missing small.png", "mask is 9 x 9"),
        ("image clean.png out.png --sigma -3", "sigma must be"),
        ("image clean.png out.png --solver svp --rank 99", "rank at most 48"),
        ("image clean.png", "required: OUT"),
        ("ratings nothing.csv", "nothing.csv"),
        ("ratings clean.png", ""),
        ("ratings ratings.csv --solver magic", "no solver called magic"),
        ("ratings ratings.csv --ridge 2", "no option ridge"),
        ("regress both.csv --responses y1 --predictors x1,town", "Column town holds text"),
        ("regress both.csv", "--responses"),
        ("run ratings.csv", "not a scene file"),
        ("run matrices matrix.rank=900", "matrix.rank must be"),
        ("threshold rank", "looks like matrix.rank=5"),
        ("threshold --workers 0", "at least 1 worker"),
        ("reproduce 9z", "no figure 9z"),
        ("dance", "invalid choice"),
    ],
)
def test_bad_input_exits_2_with_one_plain_line(capsys, command, words):
    assert main(command.split()) == 2
    printed = capsys.readouterr()
    assert not printed.out and printed.err.count("\n") == 1 and words in printed.err


def test_transparency_is_kept_or_filled():
    hole = np.eye(48, dtype=bool)
    Picture.from_values(CLEAN * ~hole[..., None], np.uint8(255) * ~hole).save(Path("holed.png"))
    assert main(["image", "holed.png", "kept.png"]) == 0
    assert np.array_equal(read_picture("kept.png").transparent(), hole)
    assert main(["image", "holed.png", "filled.png", "--fill-transparent"]) == 0
    filled = read_picture("filled.png")
    assert filled.alpha is None and np.median(np.abs(filled.values() - CLEAN)[hole]) < 0.02


def test_a_stranger_in_the_test_file_counts_in_the_error(capsys):
    Path("train.csv").write_text("user,item,rating\na,x,3\na,y,3\nb,x,3\n")
    Path("test.csv").write_text("user,item,rating\nb,y,3\nnew,x,5\n")
    facts = report(capsys, "ratings train.csv --test test.csv --json")
    assert facts["rmse"] == pytest.approx(np.sqrt(2))


def test_run_takes_a_repair_or_a_sweep(capsys):
    Picture.from_values(np.maximum(CLEAN, np.eye(48)[..., None])).save(Path("scratched.png"))
    files = {"picture": read_file(Path("scratched.png")), "mask": read_file(Path("mask.png"))}
    Path("a.lowrank").write_bytes(SavedScene("repair", {"sigma": 0}, files).encode())
    assert main(["run", "a.lowrank"]) == 2 and "--out" in capsys.readouterr().err
    assert main(["run", "a.lowrank", "--out", "out.png"]) == 0
    assert np.median(np.diag(np.abs(read_image("out.png") - CLEAN).max(axis=2))) < 0.02
    settings = {"subject": "images", "picture": "upload", "densities": 2}
    Path("b.lowrank").write_bytes(SavedScene("thresholds", settings, files).encode())
    assert main(["run", "b.lowrank", "--out", "out.csv"]) == 0
    assert pd.read_csv("out.csv")["error"].diff().iloc[1] < 0
