"""The import view, on each page that takes a table."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

FILMS = ["*M*A*S*H*", "<b>Up</b>", *(f"Film {number}" for number in range(38))]


def form_export():
    """Each of 30 classmates has not seen 15 of the films."""
    rng = np.random.default_rng(0)
    stars = rng.integers(1, 6, (30, len(FILMS))).astype(object)
    stars[rng.permuted(np.tile(np.arange(len(FILMS)) < 15, (30, 1)), axis=1)] = "Haven't seen it"
    people = {"Timestamp": "2025/03/01 9:15:00", "Gender": ["F", "M"] * 15}
    people |= {"Your name": [f"Pupil {n}" for n in range(30)], "Age": rng.integers(18, 25, 30)}
    return pd.concat([pd.DataFrame(people), pd.DataFrame(stars, columns=FILMS)], axis=1)


def view(lab, prefix="file"):
    return lab.page.locator(f".st-key-import-{prefix}")


def give_role(lab, column, role):
    lab.page.get_by_role("combobox", name=f"Role of column {column}", exact=True).click()
    lab.page.get_by_role("option", name=role, exact=True).click()


def test_a_form_export_leads_to_a_classmates_top_ten(lab):
    form = form_export()
    lab.open("Ratings?data=upload", playing=False)
    lab.upload("form.csv", form.to_csv(index=False).encode())
    expect(view(lab)).to_contain_text("750 ratings from 1 to 5, by 30 users of 40 items")
    lab.page.get_by_role("combobox", name="User", exact=True).click()
    lab.page.get_by_role("option").filter(has_text="Pupil 2").first.click()
    expect(lab.page.get_by_role("combobox", name="User", exact=True)).to_have_value("User Pupil 2")
    top = pd.read_csv(io.BytesIO(lab.download("Download these")))
    assert len(top) == 10 and (form.loc[2, top["title"]] == "Haven't seen it").all()

    view(lab).get_by_text("How the file is read").click()
    expect(view(lab).locator(".cells").nth(6)).to_contain_text("<b>Up</b>")
    give_role(lab, 5, "left out")
    expect(view(lab)).to_contain_text("by 30 users of 39 items")


def test_roles_change_in_place_and_go_when_the_table_is_reshaped(lab):
    lines = "".join(f"u{n % 7},i{n % 5},{n % 4 + 1}\n" for n in range(35))
    lab.open("Ratings?data=upload", playing=False)
    lab.upload("plain.csv", lines.encode())
    expect(view(lab)).to_contain_text("by 7 users of 5 items")
    view(lab).get_by_text("How the file is read").click()
    give_role(lab, 2, "user")
    expect(view(lab)).to_contain_text("by 5 users of 7 items")
    lines_box = view(lab).get_by_role("textbox", name="Lines")
    lines_box.fill("1-30")
    lines_box.press("Enter")
    expect(view(lab)).to_contain_text("30 ratings from 1 to 4, by 7 users of 5 items")
    lab.press("Guess again")
    expect(view(lab)).to_contain_text("35 ratings")


def test_questions_are_answered_by_buttons_for_each_file(lab):
    zeros = pd.DataFrame([[f"u{n}", 0, 0, n % 5 + 1, n % 2 * 4] for n in range(12)])
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        zeros.to_excel(writer, sheet_name="_train_", index=False, header=["name", *"abcd"])
        test = pd.DataFrame({"user": ["u1", "u2"], "item": "a", "rating": [0, 3]})
        test.to_excel(writer, sheet_name="test", index=False)
    lab.open("Ratings?data=upload", playing=False)
    lab.upload("book.xlsx", book.getvalue())
    lab.press("Set “Sheet” to “_train_”")
    expect(lab.alert).to_contain_text("looks like a marker for missing")
    expect(view(lab).locator(".cells").nth(1)).to_contain_text("u0")
    lab.press("Set “Means missing” to “0”")
    expect(view(lab)).to_contain_text("18 ratings")
    lab.sidebar.get_by_text("Test file and titles").click()
    lab.upload("book.xlsx", book.getvalue(), place=1)
    lab.press("Set “Sheet” to “test”")
    expect(view(lab, "test")).to_contain_text("2 ratings from 0 to 3")


def test_a_matrix_is_turned_round_and_a_regression_loses_a_column(lab):
    values = np.random.default_rng(0).normal(size=(12, 4)).round(2)
    data = pd.DataFrame(values, columns=[*"abcd"]).add_prefix("row ", axis=0).to_csv().encode()
    lab.open("Matrices?data=upload", playing=False)
    lab.upload("table.csv", data)
    expect(view(lab)).to_contain_text("12 rows by 4 columns")
    view(lab).get_by_text("How the file is read").click()
    lab.choose("Transpose", "Yes")
    expect(view(lab)).to_contain_text("4 rows by 12 columns")

    lab.open("Regression?data=table", playing=False)
    lab.upload("table.csv", data)
    view(lab).get_by_text("How the file is read").click()
    give_role(lab, 2, "left out")
    expect(view(lab)).to_contain_text("12 rows by 3 columns")
    predictors = lab.sidebar.get_by_test_id("stMultiSelect").filter(
        has_text="Predictors", visible=True
    )
    expect(predictors.get_by_text("b", exact=True)).to_be_visible()
    expect(predictors.get_by_text("a", exact=True)).to_have_count(0)
