import io
import json
import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from core import InputError, Ratings, fit_ratings, load_model
from core.cli import main
from core.data.split import split
from core.ratings import choices
from core.ratings.histories import Histories
from tests.examples import clubs

ORDERS = "choice", "rating", "most-liked"


def pairs(ratings):
    return set(zip(ratings.users[ratings.rows], ratings.items[ratings.cols], strict=True))


def listed(table):
    return set(zip(table["user"], table["item"], strict=True))


ALL = clubs()
TRAIN, TEST = split(ALL, 0.2, np.random.default_rng(1))


@pytest.fixture(scope="module")
def model():
    return fit_ratings(TRAIN, max_iter=30)


@pytest.mark.parametrize(
    "user", ["3", {"8": 5, "18": 4, "13": 2}, ["8", "18", "28"]], ids=["member", "rated", "liked"]
)
def test_the_default_is_what_someone_would_both_choose_and_like(model, user):
    top = model.recommend(user, 5)
    assert (top["item"].astype(int) % 10 == 8).all()  # of club 3, and good
    assert top["chance"].is_monotonic_decreasing and 0 < top["chance"].sum() < 1
    assert (top["because you liked"].str.removeprefix("Film ").astype(int) % 10 == 8).all()


def test_that_beats_both_the_most_liked_and_the_highest_rating(model):
    ours, *others = (model.ranking_quality(TEST, by) for by in ORDERS)
    for other in others:
        assert ours["ndcg"] > 2.5 * other["ndcg"] and ours["recall"] > 2.5 * other["recall"]


@pytest.mark.parametrize("by", ORDERS)
def test_ndcg_and_recall_follow_their_definitions(model, by):
    table, gains, shares = model.table(TEST), [], []
    lists = model.recommend_all(by=by).groupby("user")["item"].agg(list)
    for user, liked in table[table["rating"] >= 4].groupby("user")["item"].agg(set).items():
        places = [place for place, item in enumerate(lists[user], 1) if item in liked]
        best = range(1, min(len(liked), 10) + 1)
        gains.append(sum(1 / np.log2(np.add(places, 1))) / sum(1 / np.log2(np.add(best, 1))))
        shares.append(len(places) / len(liked))
    expected = {"ndcg": np.mean(gains), "recall": np.mean(shares), "users": len(gains)}
    assert model.ranking_quality(TEST, by) == pytest.approx(expected)


@pytest.mark.parametrize("by", ORDERS)
def test_nothing_rated_anywhere_is_recommended(by):
    test = Ratings.from_columns(*zip(*sorted(pairs(TEST) | {("new", "0")}), strict=True))
    model = fit_ratings(TRAIN, max_iter=12, also_rated=test)
    table = model.recommend_all(by=by)
    assert len(table) == 3010 and not listed(table) & (pairs(TRAIN) | pairs(test))
    for user in ("7", "new"):
        alone = model.recommend(user, by=by)
        assert list(alone["item"]) == list(table["item"][table["user"] == user])
    assert len(model.recommend("new", 500, by=by)) == 199


def test_clicks_need_no_ratings():
    train, test = (Ratings.from_columns(r.users[r.rows], r.items[r.cols]) for r in (TRAIN, TEST))
    model = fit_ratings(train)
    top = model.recommend(["8", "13"])
    assert (top["item"].astype(int) % 5 == 3).all() and "prediction" not in top
    quality, plain = (model.ranking_quality(test, by)["ndcg"] for by in ("choice", "most-liked"))
    assert quality > 3 * plain
    with pytest.raises(InputError, match="only who chose what"):
        model.recommend("3", by="rating")


def test_where_everyone_rates_nearly_everything_taste_decides():
    rng = np.random.default_rng(0)
    stars = 3 + 1.5 * np.outer(np.resize([1, -1], 30), np.resize([1, -1], 16))
    stars = np.where(rng.random(stars.shape) < 0.7, stars + rng.normal(0, 0.4, stars.shape), np.nan)
    rows, cols = np.nonzero(~np.isnan(stars))
    table = fit_ratings(Ratings.from_columns(rows, cols, stars[rows, cols])).recommend_all(1)
    users, items = (table[name].astype(int).to_numpy() for name in ("user", "item"))
    could = [np.isnan(stars[user, user % 2 :: 2]).any() for user in users]
    assert ((users % 2 == items % 2) == could).all()


@pytest.mark.parametrize("by", ORDERS)
@pytest.mark.parametrize(
    ("users", "items", "left"), [("a", "x", 0), ("aabb", "xyxy", 0), ("abc", "xyz", 6)]
)
def test_the_smallest_data_give_what_is_left(users, items, left, by):
    model = fit_ratings(Ratings.from_columns(list(users), list(items), range(len(users))))
    table = model.recommend_all(by=by)
    assert len(table) == left and table.notna().all(axis=None)
    assert len(model.recommend({}, by=by)) == len(set(items))


@pytest.mark.parametrize(
    ("values", "liked"),
    [
        (range(1, 6), 4),
        (np.arange(1, 11) / 2, 4),
        (range(11), 8),
        ([0, 1], 1),
        ([1, 1, 2, 3, 900], 3),
    ],
)
def test_what_counts_as_liked(values, liked):
    ratings = Ratings.from_columns(range(len(values)), range(len(values)), values)
    assert fit_ratings(ratings).training.liked_from == liked
    assert fit_ratings(ratings, liked=0.5).training.liked_from == 0.5


def test_rescaled_ratings_give_the_same_list(model):
    scaled = fit_ratings(replace(TRAIN, values=(TRAIN.values - 1) / 4 * 0.7), max_iter=30)
    assert list(scaled.recommend("3")["item"]) == list(model.recommend("3")["item"])


def test_the_walks_match_dense_products():
    x = np.random.default_rng(0).random((30, 20)) < 0.3
    everyone = Histories.of(*x.nonzero(), np.ones(x.sum(), bool), x.shape)
    found = choices.Choices.fit(everyone, np.random.default_rng(0))
    x, weights = x * 1.0, 1 / (x.sum(axis=1) + x.sum() / 30)
    rare = x / (x.sum(axis=0) + 1) @ x.T * weights
    expected = np.dstack([x @ x.T * weights @ x, rare @ x, rare**2 @ x])
    assert_allclose(found._walks(everyone.chosen), expected, rtol=1e-5)
    assert_allclose(found.strengths, np.linalg.eigvalsh(x.T * weights @ x)[::-1], rtol=1e-3)


def test_a_sample_of_neighbours_does_about_as_well(model, monkeypatch):
    full = model.ranking_quality(TEST)["ndcg"]
    monkeypatch.setattr(choices, "LONGEST_WALK", 1500)
    sampled = fit_ratings(TRAIN, max_iter=30)
    assert len(sampled.choice_model.choices.neighbours) < 120
    assert sampled.ranking_quality(TEST)["ndcg"] > 0.9 * full


def test_everyones_list_stays_sparse():
    rng = np.random.default_rng(0)
    model = fit_ratings(Ratings.from_columns(np.arange(9000) // 3, rng.integers(12_000, size=9000)))
    tracemalloc.start()
    table = model.recommend_all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(table) == 30_000 and peak < 8 * np.prod(model.training.ratings.shape) / 2


@pytest.mark.parametrize("solver", ["auto", "vb", "als"])
def test_a_saved_model_answers_as_before(tmp_path, solver):
    model = fit_ratings(TRAIN, 3, solver, max_iter=20, also_rated=TEST)
    model.save(tmp_path / "model.npz")
    for copy in (
        load_model(tmp_path / "model.npz"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert (copy.solver, copy.rank) == (model.solver, model.rank)
        assert_frame_equal(copy.table(TEST), model.table(TEST))
        assert_frame_equal(copy.recommend_all(), model.recommend_all())
        assert_frame_equal(copy.recommend({"8": 5}), model.recommend({"8": 5}))


def test_fewer_draws_make_a_smaller_file(model):
    assert len(model.to_bytes(most_draws=5)) < 0.4 * len(model.to_bytes())


class Trap:
    def __reduce__(self):
        return pytest.fail, ("loading ran code",)


def test_a_file_that_is_not_a_sound_model_is_refused(model, tmp_path):
    data, path = model.to_bytes(2), tmp_path / "model.npz"
    arrays = dict(np.load(io.BytesIO(data)))
    for change in (
        {"weights": np.array([Trap()])},
        {"left": arrays["left"][:, :5]},
        {"right": arrays["right"][..., :1]},
        {"neighbours": arrays["neighbours"] + 1},
        {"ratings.cols": arrays["ratings.cols"] + 1},
        {"tastes": arrays["tastes"] * np.nan},
    ):
        np.savez(path, **arrays | change)
        with pytest.raises(InputError, match="not a saved ratings model"):
            load_model(path)
    for content in (b"", data[:5000], b"user,item\n", pickle.dumps(Trap())):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a saved ratings model"):
            load_model(path)
    header = json.loads(arrays["header"].tobytes()) | {"version": 2}
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    with pytest.raises(InputError, match="of version 2"):
        load_model(path)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    overlapping = ALL.subset(slice(40))
    for name, r in {"all": ALL, "train": TRAIN, "test": TEST, "mixed": overlapping}.items():
        table = pd.DataFrame({"user": r.users[r.rows], "item": r.items[r.cols], "rating": r.values})
        table.to_csv(f"{name}.csv", index=False)
        table[["user", "item"]].to_csv(f"{name}-clicks.csv", index=False)

    def run(line, code=0):
        assert main(line.split()) == code
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("files", ["all.csv", "train.csv --test test.csv", "all-clicks.csv"])
def test_the_command_scores_writes_and_saves(command, files):
    printed = command(f"ratings {files} --max-iter 15 --top top.csv --save model.npz --json")
    facts, top = json.loads(printed.out), pd.read_csv("top.csv", dtype=str)
    assert facts["ndcg"] > 2 * facts["most_liked_ndcg"] and facts["overlap"] == 0
    assert facts["recall"] > 2 * facts["most_liked_recall"]
    assert (facts["rmse"] is None) == ("clicks" in files)
    assert len(top) == 3000 and not listed(top) & pairs(ALL)
    command("recommend model.npz --out again.csv")
    assert_frame_equal(pd.read_csv("again.csv", dtype=str), top)
    lines = command("recommend model.npz --user 3 --count 2").out.splitlines()
    assert [line.split()[0] for line in lines[1:]] == list(top["item"][top["user"] == "3"][:2])
    assert "no ratings by nobody" in command("recommend model.npz --user nobody").err
    assert "because you liked" in command("recommend model.npz --likes 8 18").out


def test_the_command_reports_a_test_file_that_overlaps(command):
    printed = command("ratings train.csv --test mixed.csv --max-iter 2 --json")
    overlap = len(pairs(ALL.subset(slice(40))) & pairs(TRAIN))
    assert json.loads(printed.out)["overlap"] == overlap > 0
    assert f"Of the 40 test ratings, {overlap} are" in printed.err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ratings all.csv --count 0", "whole number from 1"),
        ("ratings all.csv --liked 9 --max-iter 1", "No rating is as high as 9"),
        ("ratings all.csv --top a.csv --predictions a.csv", "a file of its own"),
        ("ratings all-clicks.csv --predictions p.csv", "no ratings to predict"),
        ("recommend all.csv --user 1", "not a saved ratings model"),
    ],
)
def test_the_command_names_what_is_wrong(command, line, words):
    assert words in command(line, 2).err
