import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core import InputError, Ratings, fit_ratings
from core.data.generated import example_ratings
from core.data.split import split
from core.running.scoring import rmse

TRAIN, TEST = split(
    example_ratings(np.random.default_rng(0), 250, 150), 0.2, np.random.default_rng(1)
)
PAIRS = TEST.users[TEST.rows], TEST.items[TEST.cols]


@pytest.fixture(scope="module")
def model():
    return fit_ratings(TRAIN)


def baseline_error(model, test):
    return rmse(model.training.biases.restore(*model.training.codes_of(test)) - test.values)


def test_auto_beats_the_biases_and_plain_als(model):
    error = rmse(model.predict(*PAIRS) - TEST.values)
    plain = rmse(fit_ratings(TRAIN, 4, "als").predict(*PAIRS) - TEST.values)
    assert model.solver == "gibbs-ratings"
    assert error < plain < baseline_error(model, TEST) - 0.03


def test_predictive_intervals_cover_what_they_say(model):
    low, high = model.interval(*PAIRS, 0.9)
    assert 0.87 < np.mean((low <= TEST.values) & (TEST.values <= high)) < 0.93


def test_not_even_the_held_out_ids_inform_the_fit():
    alone = Ratings.from_columns(TRAIN.users[TRAIN.rows], TRAIN.items[TRAIN.cols], TRAIN.values)
    among = replace(TRAIN, users=TRAIN.users.append(pd.Index(["only in the test set"])))
    assert_array_equal(*(fit_ratings(each, max_iter=15).predict(*PAIRS) for each in (alone, among)))


@pytest.mark.parametrize("solver", ["auto", "als", "vb"])
@pytest.mark.parametrize(("shift", "scale"), [(-1 / 9, 2 / 9), (0, 200)])
def test_rescaled_ratings_give_rescaled_predictions(solver, shift, scale):
    scaled = replace(TRAIN, values=shift + scale * TRAIN.values)
    plain, other = (
        fit_ratings(each, 3, solver, max_iter=15).predict(*PAIRS) for each in (TRAIN, scaled)
    )
    assert_allclose((other - shift) / scale, plain, atol=1e-6)


@pytest.mark.parametrize("biases", [True, False])
def test_a_stranger_gets_the_mean_and_the_known_bias(biases):
    model = fit_ratings(TRAIN, 2, "als", biases=biases)
    known, item = model.training.biases, model.training.ratings.items[0]
    assert model.predict(["new", "new"], [item, "new"]) == pytest.approx(
        [known.mean + known.item_biases[0], known.mean]
    )
    table = model.table(Ratings.from_columns(["new", "user 1"], [item, item], [1, 2]))
    assert table["basis"].tolist() == ["mean and known bias", "model"]


def test_clipping_can_be_switched_off():
    everything = np.repeat(TRAIN.users, 150), np.tile(TRAIN.items, 250)
    clipped, free = (
        fit_ratings(TRAIN, 4, "als", clip=clip).predict(*everything) for clip in (True, False)
    )
    assert clipped.max() == 5 < free.max()


def test_by_rating_the_best_unrated_items_come_first(model):
    top = model.recommend("user 7", by="rating")
    rated = set(TRAIN.items[TRAIN.cols[TRAIN.users[TRAIN.rows] == "user 7"]])
    others = [item for item in TRAIN.items if item not in rated | set(top["item"])]
    assert len(top) == 10 and not rated & set(top["item"])
    assert top["prediction"].min() >= model.predict("user 7", others).max()
    assert (top["low"] < top["prediction"]).all() and (top["prediction"] <= top["high"]).all()


def test_more_items_can_be_left_out(model):
    top = list(model.recommend("user 7")["item"])
    assert list(model.recommend("user 7", 8, without=[*top[:2], "unknown"])["item"]) == top[2:]


def test_a_newcomer_who_rates_as_a_user_did_is_predicted_as_that_user_is(model):
    row = np.bincount(TRAIN.rows).argmax()
    mine = TRAIN.subset(TRAIN.rows == row)
    table = model.recommend(dict(zip(mine.items[mine.cols], mine.values, strict=True)), count=150)
    assert len(table) == 150 - len(mine)
    assert (
        rmse(model.predict(TRAIN.users[row], table["item"]) - table["prediction"].to_numpy()) < 0.15
    )
    with pytest.raises(InputError, match="Nobody has rated the item nothing"):
        model.recommend({"nothing": 3})


def test_ids_are_text_and_numbers_find_them():
    frame = pd.DataFrame(
        {"user": [1, 1, 2, 2], "item": ["007", "7", "007", "7"], "rating": [5, 1, 5, 1]}
    )
    model = fit_ratings(frame)
    assert model.known([1, "1", 3], "7").tolist() == [True, True, False]
    assert model.predict(1, "007") > model.predict(1, 7)


@pytest.mark.parametrize("solver", ["auto", "als", "svp", "gibbs", "vb", "adaptive-als"])
@pytest.mark.parametrize(
    "values", [[3.3] * 6, [1, 2, 3, 4, 5, 5], [4]], ids=["equal", "one user", "one rating"]
)
def test_degenerate_ratings_give_something_sensible(solver, values):
    users = ["a", "b"] * 3 if values[0] == 3.3 else ["a"] * len(values)
    model = fit_ratings(
        Ratings.from_columns(users, list("uvwxyz")[: len(values)], values), solver=solver
    )
    predictions = model.predict(["a", "b", "a"], ["v", "u", "new"])
    assert ((min(values) <= predictions) & (predictions <= max(values))).all()


def test_users_with_about_one_rating_each_do_no_worse_than_the_biases():
    rng = np.random.default_rng(0)
    users, items = rng.integers(50_000, size=60_000), rng.integers(300, size=60_000)
    stars = (
        3
        + rng.normal(0, 0.4, 50_000)[users]
        + rng.normal(0, 0.5, 300)[items]
        + rng.normal(0, 0.8, 60_000)
    )
    train, test = split(Ratings.from_columns(users, items, stars.round().clip(1, 5)), 0.2, rng)
    model = fit_ratings(train)
    assert (
        rmse(model.table(test)["prediction"].to_numpy() - test.values)
        <= baseline_error(model, test) + 1e-9
    )
    low, high = model.interval(test.users[test.rows], test.items[test.cols])
    assert 0.85 < np.mean((low <= test.values) & (test.values <= high)) < 0.95
    assert len(model.recommend(train.users[train.rows[0]])) == 10


def test_a_top_ten_among_100000_users_stays_sparse():
    rng = np.random.default_rng(0)
    users, items = np.arange(300_000) // 3, rng.integers(20_000, size=300_000)
    model = fit_ratings(
        Ratings.from_columns(users, items, rng.integers(1, 6, 300_000)), max_iter=12
    )
    tracemalloc.start()
    best = model.recommend(7)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(best) == 10 and not set(best["item"]) & set(map(str, items[21:24])) and peak < 5e7


def test_a_forms_grid_gives_its_items_their_titles():
    survey = pd.DataFrame({"Name": ["a", "b"], "Rate [Up]": [1, 2], "Rate [Jaws [1975]]": [3, 5]})
    assert set(Ratings.from_frame(survey, layout="wide").titles.values()) == {"Up", "Jaws [1975]"}
