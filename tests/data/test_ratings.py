import numpy as np
import pandas as pd
import pytest

from core.data.ratings import Ratings
from core.errors import InputError


def test_ids_become_text_and_codes_follow_first_appearance():
    ratings = Ratings.from_columns([9, 3, "9"], [2.0, 2.0, 1.0], [1, 2, 3])
    assert (list(ratings.users), list(ratings.items)) == (["9", "3"], ["2", "1"])
    assert (ratings.rows.tolist(), ratings.cols.tolist()) == ([0, 1, 0], [0, 0, 1])
    assert ratings.rows.dtype == ratings.cols.dtype == np.int32
    assert (ratings.shape, len(ratings)) == ((2, 2), 3)


def test_a_subset_keeps_every_user_and_item():
    ratings = Ratings.from_columns(["a", "b", "c"], ["x", "y", "z"], [1, 2, 3])
    for which in (np.array([2]), ratings.values > 2):
        subset = ratings.subset(which)
        assert (subset.shape, subset.rows.tolist(), subset.values.tolist()) == ((3, 3), [2], [3])


@pytest.mark.parametrize(
    ("times", "kept"),
    [
        (None, 3),
        ([7, 7, 7], 3),
        (["9", "100", "20"], 2),
        (["2024-02-01", "2024-01-03", ""], 1),
        (["01/02/2024", "13/01/2024", "02/01/2024"], 1),
        (["01/02/2024", "01/13/2024", "02/01/2024"], 3),
        (["2024/01/01 1:00:00 PM", "2024/01/01 9:00:00 AM", "2024/01/01 11:00:00 AM"], 1),
        (pd.to_datetime(["2020", "2022", "2021"]), 2),
    ],
)
def test_the_latest_repeat_counts(times, kept):
    ratings = Ratings.from_columns(["a"] * 3, ["x"] * 3, [1, 2, 3], times)
    assert (ratings.values.tolist(), ratings.report.repeats) == ([kept], 2)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ((["a"], ["x"], [np.nan]), "Rating 1 is nan"),
        ((["a"], ["x"], [np.inf]), "Rating 1 is inf"),
        ((["a"], ["x"], ["good"]), "must be numbers"),
        ((["a", "b"], ["x"], [1]), "one length"),
        (([None], ["x"], [1]), "needs its user"),
        (([], [], []), "no ratings"),
        ((["a", "a"], ["x", "x"], [1, 2], ["soon", "later"]), "'soon'"),
    ],
)
def test_bad_columns_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        Ratings.from_columns(*columns)


def test_a_frame_may_be_long_or_wide():
    long = pd.DataFrame({"who": [7, 7, 8], "what": [10, 20, 30], "liking": [1.0, 2.0, 3.0]})
    usual = long.set_axis(["userId", "movieId", "rating"], axis=1)
    for ratings in (
        Ratings.from_frame(usual),
        Ratings.from_frame(usual.set_index(["userId", "movieId"])),
        Ratings.from_frame(long, layout="long"),
        Ratings.from_frame(long.iloc[:, ::-1], user="who", item="what", rating="liking"),
        Ratings.from_frame(long.pivot(index="who", columns="what", values="liking")),
    ):
        assert (list(ratings.users), list(ratings.items)) == (["7", "8"], ["10", "20", "30"])
        assert ratings.values.tolist() == [1, 2, 3]
