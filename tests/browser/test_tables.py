"""Filling a table on the Tables page."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from core import complete
from core.tables.example import houses


def test_the_example_is_filled_and_its_mistake_is_found(lab):
    lab.open("Tables")
    expect(lab.page.locator(".filled-grid .fill").first).to_contain_text(" to ")
    expect(lab.page.locator(".filled-grid .suspect").first).to_be_in_viewport()
    lab.details("Each column's error")
    errors = pd.read_csv(io.BytesIO(lab.download("Download these errors")))
    assert len(errors) == 7 and (errors.error < errors.error_of_mean).all()
    lab.details("Suspected outliers")
    assert "floor area" in lab.download("Download this list").decode()
    lab.details("The mathematics")
    lab.shows("each row comes from one of several groups")
    lab.finish()


def test_an_upload_comes_back_with_the_librarys_fills(lab):
    table = houses(np.random.default_rng(3), 250)
    table.iloc[::7, 3] = table.iloc[::5, 8] = np.nan
    table.loc[0, "home"] = "<b>*M*A*S*H*</b>"
    lab.open("Tables?data=upload", playing=False)
    lab.replace("homes.csv", table.to_csv(index=False).encode())
    expect(lab.page.locator(".filled-grid")).to_contain_text("<b>*M*A*S*H*</b>")
    filled = pd.read_csv(io.BytesIO(lab.download("Download the filled table")))
    pd.testing.assert_frame_equal(filled, complete(table).to_frame())
    lab.choose("Ranges", "50% ranges")
    fills = pd.read_csv(io.BytesIO(lab.download("Each fill and its range")))
    assert fills.high.tolist() == complete(table).fills(0.5).high.tolist()


def test_a_press_that_comes_with_a_change_gets_the_changed_table(lab):
    lab.open("Tables")
    first = lab.download("Download the filled table")
    lab.sidebar.get_by_text("More settings").click()
    lab.page.get_by_role("spinbutton", name="Seed").fill("3")  # and no Enter
    second = lab.download("Download the filled table")
    assert first != second == lab.download("Download the filled table")
