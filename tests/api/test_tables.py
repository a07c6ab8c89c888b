"""A user's table comes back filled, and otherwise as it was."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import check_estimator

from core import InputError, LowRankImputer, Ratings, complete, fit_ratings, regress
from core.cli import main
from core.scenes.matrices import MatrixScene
from core.scenes.table_filling import TableScene
from core.scenes.upload import Upload
from core.tables.example import houses
from core.tables.rounding import Style
from tests.examples import planted


def hide(table, share=0.15, seed=0):
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


def sensors(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    readings = 10 + planted((rows, 8), 2, seed=seed) / 2 + rng.normal(0, 0.1, (rows, 8))
    return pd.DataFrame(readings.round(1)).add_prefix("s")


def by_command(tmp_path, text, *flags):
    (tmp_path / "in.csv").write_text(text, "utf-8")
    assert main(["complete", str(tmp_path / "in.csv"), str(tmp_path / "out.csv"), *flags]) == 0
    return (tmp_path / "out.csv").read_text("utf-8-sig")


@pytest.fixture(scope="module")
def example():
    truth = houses(np.random.default_rng(1), 400)
    holed = truth.copy()
    holed.iloc[:, 2:] = hide(truth.iloc[:, 2:])
    return truth, holed, complete(holed)


def test_only_the_gaps_change(example):
    _, holed, result = example
    before, filled = holed.copy(), result.to_frame()
    pd.testing.assert_frame_equal(filled.where(holed.notna()), holed)
    pd.testing.assert_frame_equal(holed, before)
    assert filled.notna().all(axis=None) and not result.warnings


def test_intervals_and_column_errors_hold_on_the_gaps(example):
    truth, holed, result = example
    fills = result.fills()
    true = np.array([truth.at[cell] for cell in zip(fills.row, fills.column, strict=True)])
    assert len(fills) == holed.isna().sum().sum()
    assert 0.86 < np.mean((fills.low <= true) & (true <= fills.high)) < 0.96
    assert ((fills.low <= fills.fill) & (fills.fill <= fills.high)).all()
    errors = result.column_errors()
    measured = ((fills.fill - true) ** 2).groupby(fills.column).mean() ** 0.5
    assert np.median(measured / errors.error) == pytest.approx(1, abs=0.2)
    assert (errors.error < errors.error_of_mean).all() and len(result.outliers()) <= 2
    low, high = result.interval(*np.nonzero(holed.iloc[:, 2:].isna().to_numpy()))
    assert_array_equal([low, high], [fills.low, fills.high])


def test_library_imputer_command_and_pages_give_the_same_numbers(example, tmp_path):
    _, holed, result = example
    expected, text = result.to_frame().iloc[:, 2:], holed.to_csv(index=False)
    assert_array_equal(LowRankImputer().fit_transform(holed.iloc[:, 2:]), expected)
    assert_array_equal(complete(holed.iloc[:, 2:].to_numpy()).to_frame(), expected)
    written = by_command(tmp_path, text)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), result.to_frame())
    for kind in TableScene, MatrixScene:
        scene = kind({"data": "upload"}, {"table": Upload("in.csv", text.encode())})
        (run,) = scene.runs().values()
        download = scene.filled_file(scene.filled_values(run.finish()))
        assert download.decode("utf-8-sig").splitlines() == written.splitlines()


def test_years_are_filled_with_years():
    table = sensors(40).iloc[:, :3] - 10
    table.insert(0, "year", np.random.default_rng(0).integers(2015, 2025, 40))
    years = complete(hide(table)).to_frame().year
    assert years.between(2015, 2024).all() and (years % 1 == 0).all()


@pytest.mark.parametrize("solver", ["auto", "als"])
def test_rain_is_never_negative(solver):
    rain = pd.DataFrame(np.maximum(10 * planted((40, 6), 2), 0).round(1))
    filled = complete(hide(rain), solver=solver).to_frame()
    assert filled.min(axis=None) == 0 and filled.equals(filled.round(1))


@pytest.mark.parametrize("wild", [-999, 9999])
@pytest.mark.parametrize("count", [1, 4])
def test_a_wild_value_is_pointed_out_and_spoils_nothing(wild, count):
    truth = sensors()
    holed, rows = hide(truth), [3, 17, 25, 40][:count]
    clean = (complete(holed).to_frame() - truth)[holed.isna()]
    holed.iloc[rows, 1] = wild
    result = complete(holed)
    spoilt = (result.to_frame() - truth)[holed.isna()]
    assert np.nanmean(spoilt**2) < 1.5 * np.nanmean(clean**2)
    assert result.outliers()[["row", "column"]].to_numpy().tolist() == [[row, "s1"] for row in rows]
    assert (result.to_frame().iloc[rows, 1] == wild).all()


def test_a_slip_within_its_columns_range_is_pointed_out(example):
    holed = example[1].copy()
    row = holed.dropna()["floor area"].idxmin()
    holed.loc[row, "floor area"] *= 5
    holed.loc[row, "price"] = np.nan
    result = complete(holed)
    assert [row, "floor area"] in result.outliers().iloc[:, :2].to_numpy().tolist()
    assert result.to_frame().price[row] == pytest.approx(example[0].price[row], rel=0.4)


@pytest.mark.parametrize(("wobble", "within"), [(0, 1e-3), (0.003, 0.02)])
def test_small_countries_are_filled_as_closely_as_large_ones(wobble, within):
    rng, sizes = np.random.default_rng(0), np.geomspace(1.4e9, 9000, 14)
    growth = 1.01 ** np.arange(6) * (1 + wobble * rng.normal(size=(14, 6)))
    truth = pd.DataFrame((sizes[:, None] * growth).round())
    holed = truth.copy()
    for row in (0, 5, 10, 11, 12, 13):
        holed.iloc[row, row % 6] = np.nan
    assert_allclose(complete(holed).to_frame(), truth, rtol=within)


def test_a_column_in_tiny_units_is_filled_beside_huge_ones():
    rng = np.random.default_rng(0)
    size, rate = rng.normal(size=(2, 200, 1))
    rates = 0.1 * (rate + 0.1 * rng.normal(size=(200, 3)))
    truth = pd.DataFrame(np.hstack([1e9 * (5 + size), 3e8 * (5 + size), rates]))
    holed = truth.copy()
    holed.iloc[::5, 2] = np.nan
    assert (complete(holed).to_frame() - truth).iloc[::5, 2].std() < 0.02


def test_an_empty_column_stays_blank_and_the_summary_says_so(tmp_path, capsys):
    written = by_command(tmp_path, "a,b,c\n11,22,\n12,24,\n13,,\n14,28,\n")
    assert written == "a,b,c\n11,22,\n12,24,\n13,26,\n14,28,\n"
    assert "A column with no values stays blank: “c”." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ('site,a,b,remarks\nn,1,3,"checked, twice"\ns,2,[6],\ne,3,9,redo\nw,5,15,\n', ()),
        ("Name,Code,2001,2002,2003\nA,007,50,100,150\nB,NA,20,[40],60\nC,7,30,60,90\n", ()),
        ("id;x;y\n007;-1,50;3,00\n010;-2,25;[4,50]\n7;-3,10;6,20\n9;[-0,75];1,50\n", ()),
        ("town,shop_id,x,y\na,9041,1,2\nb,,2,[4]\nc,77,3,6\nd,12,4,8\n", ()),
        ("visitors,sales\n10,30\n[20],60\n40,120\n15,45\n", ()),
        ("1,2,3\n2,[4],6\n,,\n3,6,9\n", ()),
        ("what,p,q,r,s\nx,1,2,3,5\ny,2,[4],6,10\n", ("--transpose",)),
    ],
    ids=["remarks", "years", "decimal commas", "ids", "counts", "bare", "transposed"],
)
def test_a_file_comes_back_as_it_was_typed(tmp_path, text, flags):
    """The cells in brackets are left blank."""
    blanked = "".join(part.split("]")[-1] for part in text.split("["))
    assert by_command(tmp_path, blanked, *flags) == text.replace("[", "").replace("]", "")


def test_the_command_lists_fills_and_defuses_formulas(tmp_path, capsys):
    table = hide(sensors())
    table.insert(0, "name", [f"={row}+1" for row in table.index])
    flags = "--json", "--fills", str(tmp_path / "fills.csv")
    assert "\n'=0+1," in by_command(tmp_path, table.to_csv(index=False), *flags)
    report, fills = json.loads(capsys.readouterr().out), pd.read_csv(tmp_path / "fills.csv")
    assert report["filled"] == len(fills) == table.isna().sum().sum()
    assert [column["column"] for column in report["columns"]] == list(table.columns[1:])


@pytest.mark.parametrize("flags", [("--level", "90"), ("--rank", "9"), ("--fills", "out.csv")])
def test_a_refused_command_leaves_the_old_output(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("a,b\n1,2\n2,\n3,6\n")
    Path("out.csv").write_text("old")
    assert main(["complete", "in.csv", "out.csv", *flags]) == 2
    assert Path("out.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("known", "guesses", "fills"),
    [
        ([1, 2, 7], [0.2, -3, 4.6], [1, 1, 5]),
        ([0, 1, 1], [0.2, -3, 0.6], [0, 0, 1]),
        ([0.5, 1.25, 3.0], [0.001234, 2.345678, -1], [0.0012, 2.35, 0.5]),
        ([-1.5, 2.5], [-0.0123, 1e-17], [-0.012, 0]),
        ([-3, -8], [2], [-1]),
        ([1] * 9 + [3] + [5] * 9, [7.2, 0.1], [5, 1]),
        ([2.5e-9, 4.1e-9], [3.14159e-9], [3.1e-9]),
    ],
)
def test_fills_are_rounded_like_their_neighbours(known, guesses, fills):
    assert Style.of(np.array(known, float)).tidy(np.array(guesses, float)).tolist() == fills


def test_a_frames_types_labels_and_ids_survive():
    numbers = np.arange(1.0, 7)
    frame = pd.DataFrame({
        "id": [900, 3, 41, 7, 8, 12],
        "day": pd.date_range("2024-01-01", periods=6),
        "count": pd.array([20, 40, None, 80, 100, 120], "Int64"),
        "small": pd.array([25, 50, 75, 100, 125, None], "Int8"),
        "single": np.where(numbers == 2, np.nan, numbers / 4).astype("float32"),
        "note": ["a", None, "c", "d", "e", "f"],
        "whole": numbers.astype(int),
    }, index=list("uuvwxy")).rename(columns={"whole": "count"})  # fmt: skip
    result, expected = complete(frame), frame.astype({"small": float})
    expected.iloc[2, 2], expected.iloc[5, 3], expected.iloc[1, 4] = 60, 150, 0.5
    pd.testing.assert_frame_equal(result.to_frame(), expected)
    assert result.to_array()[:, 0].tolist() == frame.id.tolist()
    assert result.predict(2, 1) == pytest.approx(60, rel=1e-4)
    with pytest.raises(InputError, match="'four'"):
        complete(pd.DataFrame({"a": [1, 2, "four"], "b": [1, 2, 3]}))


def test_polars_frames_come_back_as_polars():
    frame = pl.DataFrame({"name": [*"abcd"], "x": [1, 2, None, 4], "y": [1.5, np.nan, 4.5, 6.0]})
    frame = frame.with_columns(z=pl.Series([2, 4, 6, 8], dtype=pl.UInt8))
    filled = complete(frame).to_frame()
    assert filled.schema == frame.schema and frame["x"].null_count() == 1
    assert filled.rows()[1:3] == [("b", 2, 3.0, 4), ("c", 3, 4.5, 6)]
    x = pl.DataFrame(planted((30, 3), 3), schema=[*"abc"])
    y = x.select(u=pl.col("a") * 2, v=pl.col("b"))
    assert_allclose(regress(x, y).predict(x), y.to_numpy(), atol=1e-3)


def test_the_imputer_is_a_scikit_learn_estimator():
    check_estimator(LowRankImputer(), on_skip=None)


def test_the_imputer_fills_new_rows_whichever_model_won(example):
    truth = houses(np.random.default_rng(2), 100).iloc[:, 2:]
    imputer = LowRankImputer().fit(example[1].iloc[:, 2:]).set_output(transform="pandas")
    misses = ((imputer.transform(hide(truth)) - truth) / truth.std())[hide(truth).isna()]
    assert "mixtures" in imputer.message_ and np.nanmean(misses**2) < 0.5
    exact = pd.DataFrame(planted((120, 30), 3))
    imputer = LowRankImputer().fit(hide(exact[:80]))
    assert_allclose(imputer.transform(hide(exact[80:])), exact[80:], atol=1e-4)


def test_the_imputer_needs_no_scikit_learn():
    program = (
        "import sys; sys.modules['sklearn'] = None; from core import LowRankImputer; "
        "print(LowRankImputer().fit_transform([[1, 2], [2, None], [3, 6], [4, 8]])[1, 1])"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root).strip() == b"4.0"


def test_results_of_all_three_kinds_can_be_pickled(example):
    def copied(result):
        copy = pickle.loads(pickle.dumps(result))
        assert copy.message == result.message and copy.history.equals(result.history)
        return copy

    assert copied(example[2]).to_frame().equals(example[2].to_frame())
    x = planted((40, 4), 4)
    fitted = regress(x, x @ planted((4, 3), 1))
    assert_array_equal(copied(fitted).predict(x), fitted.predict(x))
    users, items = np.nonzero(np.random.default_rng(0).random((20, 15)) < 0.6)
    rated = fit_ratings(Ratings.from_columns(users, items, 1.0 + (users + items) % 5), max_iter=20)
    assert copied(rated).predict("3", "4") == rated.predict("3", "4")
    stopped = complete(hide(sensors()), 2, "gibbs", max_iter=30)
    assert_array_equal(copied(stopped).go_on().to_array(), stopped.go_on().to_array())
