"""Recommending and regressing on the pages."""

import io

import pandas as pd
from playwright.sync_api import expect

from core import load_model
from tests.examples import clubs


def as_csv(ratings, columns=3):
    table = {"user": ratings.users[ratings.rows], "item": ratings.items[ratings.cols]}
    return pd.DataFrame(table).assign(rating=ratings.values).iloc[:, :columns].to_csv(index=False)


def downloaded(lab, button):
    return pd.read_csv(io.BytesIO(lab.download(button)))


def test_top_tens_are_judged_and_leave_out_the_test_file(lab, tmp_path):
    ratings = clubs(100, 100)
    lab.open("Ratings?data=upload&max_iter=30", playing=False)
    lab.upload("train.csv", as_csv(ratings.subset(slice(None, None, 2))).encode())
    lab.finish()
    lab.sidebar.get_by_text("Test file and titles").click()
    lab.upload("test.csv", as_csv(ratings).encode(), 1)
    lab.shows("are also in the training data")
    lab.finish()
    lab.shows("Each top ten is checked")
    everyone = downloaded(lab, "Everyone's top ten")
    rated = pd.read_csv(io.StringIO(as_csv(ratings)))
    assert len(everyone) == 1000 and everyone.merge(rated, on=["user", "item"]).empty
    assert "because you liked" in downloaded(lab, "Download these")
    lab.page.get_by_test_id("stRadio").get_by_text("Highest predicted rating").click()
    top = downloaded(lab, "Download these")
    assert top["prediction"].is_monotonic_decreasing and "chance" not in top
    (tmp_path / "model.npz").write_bytes(lab.download("The model"))
    again = load_model(tmp_path / "model.npz").recommend_all()
    assert list(again["item"].astype(int)) == list(everyone["item"])


def test_clicks_lead_straight_to_recommendations(lab):
    lab.open("Ratings?data=upload", playing=False)
    lab.upload("clicks.csv", as_csv(clubs(100, 100), 2).encode())
    lab.shows("Each top ten is checked")
    expect(lab.player).to_have_count(0)
    lab.page.get_by_text("Me", exact=True).click()
    lab.choose("I chose", "13")
    lab.page.keyboard.press("Escape")
    assert (downloaded(lab, "Download these")["item"] % 5 == 3).all()


def test_two_tables_are_matched_and_predicted_by_id(lab):
    x = pd.DataFrame({"id": [f"s{row}" for row in range(40)], "a": range(40), "b": [1, 5] * 20})
    y = x[["id"]].assign(cost=1000 * x["a"] + x["b"], rate=x["b"] / 100)[::-1]
    lab.open("Regression?data=tables", playing=False)
    lab.upload("x.csv", x.to_csv(index=False).encode())
    lab.shows("x.csv")
    lab.upload("y.csv", y.to_csv(index=False).encode(), 1)
    lab.finish()
    lab.shows("Matched 40 rows by")
    lab.details("Predictions")
    table = downloaded(lab, "Predictions for every row")
    assert list(table["id"]) == list(x["id"]) and table["held out"].sum() == 8
    assert (table["rate predicted"] - x["b"] / 100).abs().max() < 1e-6
