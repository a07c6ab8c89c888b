"""Two tables are matched by their ids, in the library, the command and the page alike."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from core import InputError, regress
from core.api.regression import RegressionResult
from core.cli import main
from core.scenes.regression import RegressionScene
from core.scenes.upload import Upload

RNG = np.random.default_rng(0)
B = np.array([[2.0, 1.0], [0.0, -1.0], [0.5, 0.0]])
X = pd.DataFrame(RNG.normal(size=(40, 3)).round(2), columns=["x0", "x1", "x2"])
Y = pd.DataFrame(X.to_numpy() @ B + RNG.normal(0, 0.01, (40, 2)), columns=["y0", "y1"]).round(3)
ORDER = RNG.permutation(40)
IDS = {
    "text": {"sample": [f"s{row:02}" for row in range(40)]},
    "zeros in front": {"id": [f"{7 * row:04}" for row in range(40)]},
    "numbers": {"Month": 196300 + 3 * np.arange(40)},
    "two columns": {"country": np.repeat(list("ABCD"), 10), "year": np.tile(range(2010, 2020), 4)},
}


def labelled(kind):
    ids = pd.DataFrame(IDS[kind])
    return ids.join(X), ids.join(Y).iloc[ORDER].reset_index(drop=True)


def scene_of(x, y=None, **settings):
    tables = {"table": x} if y is None else {"table": x, "responses": y}
    files = {role: Upload("t.csv", t.to_csv(index=False).encode()) for role, t in tables.items()}
    return RegressionScene(
        {"data": "table" if y is None else "tables", "rivals": [], **settings}, files
    )


def result_of(scene):
    (run,) = scene.runs().values()
    return RegressionResult(run.finish(), scene.study)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(x, y, flags="", code=0):
        x.to_csv("x.csv", index=False)
        y.to_csv("y.csv", index=False)
        assert main(f"regress x.csv y.csv --json {flags}".split()) == code
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("kind", IDS)
def test_rows_are_matched_by_id_and_all_three_agree(command, kind):
    x, y = labelled(kind)
    assert_allclose(regress(x, y).coef, B, atol=0.01)
    printed = command(x, y, "--out b.csv --predictions p.csv")
    assert "Matched 40 rows" in printed.err and json.loads(printed.out)["r2"] > 0.999
    assert json.loads(printed.out)["by_response"]["y1"]["r2"] > 0.999
    assert_allclose(pd.read_csv("b.csv", index_col=0)[1:], regress(x, y).coef)

    expected = regress(x, y, held_out=0.2).predictions()
    written = pd.read_csv("p.csv", dtype={0: str}).set_index(expected.index.name)
    assert_frame_equal(written, expected)
    assert_frame_equal(result_of(scene_of(x, y)).predictions(), expected)
    assert expected.index[0] == ", ".join(str(ids[0]) for ids in IDS[kind].values())
    assert expected["held out"].sum() == 8 and (expected["y0"].to_numpy() == Y["y0"]).all()


@pytest.mark.parametrize(
    "index", [range(40), IDS["text"]["sample"], pd.date_range("2020", periods=40)], ids=type
)
def test_frames_are_matched_by_their_index(index):
    x, y = X.set_axis(index), Y.set_axis(index).iloc[ORDER]
    assert_allclose(regress(x, y).coef, B, atol=0.01)
    assert_allclose(regress(x, y["y0"]).coef, B[:, :1], atol=0.01)
    assert_allclose(regress(x, y, id=False).coef, regress(X, y.to_numpy()).coef)


def test_id_columns_may_have_other_headings():
    x, y = labelled("text")
    assert_allclose(regress(x, y.rename(columns={"sample": "name"})).coef, B, atol=0.01)


def test_rows_without_a_partner_are_reported_and_still_predicted():
    x, y = labelled("text")
    result = regress(x[3:], y[y["sample"] < "s35"])
    assert "Matched 32 rows" in result.message and "Left out 3 rows" in result.message
    table = result.predictions().loc["s35":]
    assert table["y0"].isna().all() and not table["fitted"].any()
    assert_allclose(table["y0 predicted"], Y["y0"][35:], atol=0.05)


@pytest.mark.parametrize(
    ("ids", "words"),
    [([f"t{row}" for row in range(40)], "no id in common"), (["s01"] * 40, "two rows whose")],
)
def test_ids_that_cannot_be_matched_are_refused_with_a_way_out(command, ids, words):
    x, y = labelled("text")[0], pd.DataFrame({"sample": ids}).join(Y)
    message = command(x, y, code=2).err
    assert words in message and "set id to none" in message
    assert json.loads(command(x, y, "--id none").out)["r2"] > 0.999
    with pytest.raises(InputError, match=words):
        scene_of(x, y).runs()
    assert_allclose(result_of(scene_of(x, y, id="none")).coef, B, atol=0.01)


def test_columns_that_only_look_like_ids_are_fitted():
    dose = pd.DataFrame({"dose": np.arange(1, 41)})
    assert_allclose(regress(dose, 3 * dose).coef, [[3]])
    assert_allclose(result_of(scene_of(dose.assign(effect=0.3 * dose["dose"]))).coef, [[0.3]])


def test_a_column_is_never_taken_for_ids_in_silence():
    assert "Column index names the rows" in regress(X.assign(index=ORDER), Y).message
    with pytest.raises(InputError, match="Column share must hold real numbers"):
        regress(X.assign(share=[f"{row}%" for row in range(40)]), Y)
    x, y = X.assign(count=ORDER), Y.assign(count=ORDER + 35)
    with pytest.raises(InputError, match="matches only 5 rows"):
        regress(x, y)
    assert regress(x, y, id=False).coef.shape == (4, 3)
    assert "Matched 5 rows" in regress(x, y, id="count").message


def test_responses_in_unlike_units_are_each_fitted_and_scored_on_the_page():
    revenue = np.random.default_rng(1).normal(5e4, 1e4, 40)
    table = X.assign(revenue=revenue, rate=Y["y0"] / 100, score=Y["y1"])
    scene = scene_of(table, responses=["revenue", "rate", "score"])
    result = result_of(scene)
    assert (result.errors()["r2"][["rate", "score"]] > 0.99).all()
    errors = result.errors()["rmse"] / table[list(result.errors().index)][~scene.study.hidden].std(
        ddof=0
    )
    assert scene.unit == "standard deviations"
    assert result.history["held_out_rmse"].iloc[-1] == pytest.approx((errors**2).mean() ** 0.5)


def test_the_command_and_the_page_use_or_skip_gaps(command):
    x, y = X.mask(np.eye(40, 3) > 0), Y.mask(np.eye(40, 2, -10) > 0)
    assert json.loads(command(x, y).out)["rows"] == 40
    assert json.loads(command(x, y, "--gaps skip").out)["rows"] == 35
    result = result_of(scene_of(x, y, solver="gibbs", held_out=0.5))
    score = result.study.overall_errors(result.coef)["rmse"]
    assert result.history["held_out_rmse"].iloc[-1] == pytest.approx(score)
    assert scene_of(x, y, gaps="skip").study.used.sum() == 35
