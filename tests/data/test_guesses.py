"""Ratings as forms, shops and spreadsheets export them: read rightly, or with one question."""

import io

import numpy as np
import pandas as pd
import pytest

from core import fit_ratings, read_ratings
from core.data.tables.questions import AmbiguousInput, TableError

RNG = np.random.default_rng(0)
PEOPLE = [f"Person {number}" for number in range(24)]
STAMPS = [f"2025/03/01 9:{minute:02}:00" for minute in range(24)]


def stars(films):
    """Each person has rated the first film, and the last film is one that few have seen."""
    values = RNG.integers(1, 6, (24, films)).astype(float)
    values[:, 1:][RNG.random((24, films - 1)) < 0.3] = np.nan
    values[3:, -1], values[0, -1] = np.nan, 4
    return pd.DataFrame(values, columns=["1917", *(f"Film {n}" for n in range(1, films))])


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "float_format": "%.12g"} | options).encode()


def beside(ratings, **columns):
    return pd.concat([pd.DataFrame(columns), ratings], axis=1)


def matrix(ratings):
    table = np.full(ratings.shape, np.nan)
    table[ratings.rows, ratings.cols] = ratings.values
    return pd.DataFrame(table, ratings.users, ratings.items)


def assert_holds(ratings, expected, users):
    assert list(ratings.users) == list(users)
    assert set(ratings.items) == set(expected.columns)
    np.testing.assert_array_equal(matrix(ratings)[expected.columns], expected)


NUMBERED = [str(number) for number in range(1, 25)]
FIRST, LAST = ["Ben", *PEOPLE[1:-1], "Ben"], [f"Family {n // 2}" for n in range(24)]
FORMS = {
    "no names": ({"Timestamp": STAMPS, "Gender": ["F", "M"] * 12, "Job": [*"abc"] * 8}, NUMBERED),
    "anonymous": (
        {"ID": range(1, 25), "Start time": STAMPS, "Completion time": STAMPS}
        | {"Email": "anonymous", "Name": "", "What is your name?": PEOPLE},
        PEOPLE,
    ),
    "two names": (
        {"First name": FIRST, "Last name": LAST},
        [f"{first} {last}" for first, last in zip(FIRST, LAST, strict=True)],
    ),
    "age": ({"Timestamp": STAMPS, "Name": PEOPLE, "Age": RNG.integers(18, 25, 24)}, PEOPLE),
    "age and year": ({"Who": PEOPLE, "Age": range(20, 44), "Born": range(1980, 2004)}, PEOPLE),
    "one zero off the scale": ({"name": PEOPLE, "years in post": range(24)}, PEOPLE),
    "a question left empty": ({"Name": PEOPLE, "Remarks": ""}, PEOPLE),
    "group before name": ({"Group": ["a", "b"] * 12, "Who": PEOPLE}, PEOPLE),
    "survey flags": ({"Status": 0, "Progress": 100, "Finished": 1, "Response": PEOPLE}, PEOPLE),
    "a name left blank": ({"Name": ["", *PEOPLE[1:]]}, ["(line 2)", *PEOPLE[1:]]),
}


@pytest.mark.parametrize("films", [4, 12])
@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_its_people_and_only_its_films(form, films):
    (columns, users), ratings = FORMS[form], stars(films)
    assert_holds(read_ratings(csv(beside(ratings, **columns))), ratings, users)


def test_a_column_off_the_scale_is_reported_and_can_be_brought_back():
    data = csv(beside(stars(4), Name=PEOPLE, Age=range(20, 44)))
    said = read_ratings(data).report.sentences()
    assert "Far off the scale of the ratings, so left out: 'Age'." in said
    assert "Age" in read_ratings(data, rating="2-").items


@pytest.mark.parametrize("scale", [0.2, 200])
def test_rescaled_ratings_are_read_alike(scale):
    ratings = stars(12) * scale
    found = read_ratings(csv(beside(ratings, Name=PEOPLE)))
    np.testing.assert_allclose(matrix(found)[ratings.columns], ratings)


def test_one_word_among_the_ratings_is_missing_and_two_are_asked_about():
    ratings = stars(5)
    form = beside(ratings, Timestamp=STAMPS, Name=PEOPLE)
    found = read_ratings(csv(form, na_rep="Haven't seen it"))
    assert_holds(found, ratings, PEOPLE)
    assert 'Took "Haven\'t seen it" to mean missing.' in found.report.sentences()

    data = csv(form, na_rep="No, never").replace(b'"No, never"', b"Forgot", 12)
    with pytest.raises(TableError, match="Set missing='Forgot'"):
        read_ratings(data)
    assert_holds(read_ratings(data, missing="Forgot"), ratings, PEOPLE)
    assert_holds(read_ratings(data, missing=["No, never", "forgot"]), ratings, PEOPLE)


def test_a_rating_with_its_meaning_after_it_is_that_rating():
    found = read_ratings(b"Name,A,B,C\nann,5 - Loved it,1 (awful),2\nbob,4 stars,,1 star\n")
    assert found.values.tolist() == [5, 1, 2, 4, 1]


def test_a_second_row_of_headings_gives_the_titles():
    text = 'Id,Q1,Q2\nResponse,Tea,Coffee\n"{""a"":1}","{""a"":2}","{""a"":3}"\nR_a,4,2\nR_b,3,\n'
    found = read_ratings(text.encode())
    assert (list(found.users), found.titles) == (["R_a", "R_b"], {"Q1": "Tea", "Q2": "Coffee"})


@pytest.mark.parametrize(("corner", "options"), [("Film", {}), ("", {"transpose": True})])
def test_films_may_be_the_rows(corner, options):
    ratings = stars(6)
    file = io.BytesIO()
    ratings.set_axis(PEOPLE).T.to_excel(file, index_label=corner)
    found = matrix(read_ratings(file, **options))
    np.testing.assert_array_equal(found.loc[PEOPLE, ratings.columns], ratings)


def test_a_form_sent_twice_is_merged_by_name_but_many_are_asked_about():
    ratings = stars(4)
    found = read_ratings(csv(beside(ratings, Name=FIRST)))
    assert matrix(found).loc["Ben", "1917"] == ratings["1917"].iloc[-1]
    assert "Merged the rows that share a name: 'Ben'." in found.report.sentences()
    data = csv(beside(stars(12), Name=PEOPLE[:6] * 4))
    with pytest.raises(AmbiguousInput, match="Many rows have the same 'Name'"):
        read_ratings(data)
    assert [len(read_ratings(data, user=user).users) for user in ("Name", "none")] == [6, 24]


def long_table(users=15, items=30):
    rows, cols = np.nonzero(RNG.random((users, items)) < 0.4)
    ratings = RNG.integers(1, 6, len(rows))
    return pd.DataFrame({"user": rows + 1, "item": cols + 101, "rating": ratings})


def assert_same(ratings, frame):
    assert ratings.users[ratings.rows].tolist() == frame["user"].astype(str).tolist()
    assert ratings.items[ratings.cols].tolist() == frame["item"].astype(str).tolist()
    assert ratings.values.tolist() == frame["rating"].tolist()


@pytest.mark.parametrize(
    "write",
    [
        lambda frame: csv(frame[["user", "rating", "item"]], header=False),
        lambda frame: csv(frame[["rating", "user", "item"]], header=False),
        lambda frame: csv(frame, header=False, index=True),
        lambda frame: csv(frame).replace(b",", b", "),
        lambda frame: frame.astype(float).to_csv(index=False).encode(),
        lambda frame: csv(frame[:20]) + csv(frame[20:]),
        lambda frame: csv(frame.assign(category_id=7, price=9.99)),
    ],
    ids=[
        "rating in the middle",
        "rating first",
        "row numbers",
        "spaces",
        "ids as floats",
        "two files",
        "other numbers",
    ],
)
def test_the_columns_that_pass_the_checks_are_taken(write):
    frame = long_table()
    assert_same(read_ratings(write(frame)), frame)


def test_a_rating_in_the_middle_that_no_repeat_betrays_is_asked_about():
    frame = long_table(300, 50).groupby("user").sample(1, random_state=0)
    data = csv(frame[["user", "rating", "item"]], header=False)
    with pytest.raises(AmbiguousInput, match="Set rating='2', or rating='3'"):
        read_ratings(data)
    assert_same(read_ratings(data, rating=2), frame)


def test_quoted_book_numbers_without_a_header_are_long():
    frame = long_table(2000, 30)
    frame["item"] = [f"0{item}54510{'X' if item % 9 == 0 else 4}" for item in frame["item"]]
    frame["rating"] = RNG.integers(0, 11, len(frame))
    assert_same(read_ratings(csv(frame, header=False, sep=";", quoting=1)), frame)


CHOICES = {
    "pairs": lambda frame: csv(frame[["user", "item"]]),
    "bare pairs": lambda frame: csv(frame[["user", "item"]], header=False),
    "clicks": lambda frame: csv(frame[["user", "item"]].assign(timestamp=1_600_000_000)),
    "bare clicks": lambda frame: csv(frame.assign(rating=1_600_000_000), header=False),
    "events": lambda frame: csv(frame[["user", "item"]].assign(event="view", order_id=5)),
    "plays": lambda frame: csv(frame.rename(columns={"rating": "play_count"})),
    "all ones": lambda frame: csv(frame.assign(rating=1)),
}


@pytest.mark.parametrize("kind", CHOICES)
def test_a_file_without_ratings_is_who_chose_what(kind):
    frame = long_table()
    found = read_ratings(CHOICES[kind](pd.concat([frame, frame[-9:]])))
    assert found.implicit
    assert_same(found, frame.assign(rating=1))
    assert "Merged 9 repeated choices." in found.report.sentences()


def test_names_under_unknown_headings_are_who_chose_what():
    frame = long_table(15, 8).assign(rating=1).map(lambda number: f"n{number}")
    found = read_ratings(csv(frame[["user", "item"]], header=["wer", "was"]))
    assert_same(found, frame.assign(rating=1))


def test_choices_can_be_asked_for_or_declined():
    data = b"user,item,clicked\na,x,1\na,y,0\nb,y,3\n"
    assert (len(read_ratings(data)), read_ratings(data).implicit) == (2, True)
    assert read_ratings(data, implicit=False).values.tolist() == [1, 0, 3]
    data = data.replace(b"clicked", b"rating")
    assert not read_ratings(data).implicit
    assert [len(read_ratings(data, **o)) for o in ({"implicit": True}, {"rating": False})] == [2, 3]


def test_unnamed_counts_are_not_fitted_as_ratings_in_silence():
    frame = long_table().assign(rating=lambda frame: 4 ** frame["rating"] + 1)
    with pytest.raises(AmbiguousInput, match="more like counts or ids"):
        read_ratings(csv(frame, header=False))


@pytest.mark.parametrize("marker", [-1, 99, 55])
def test_a_long_file_is_asked_about_a_number_off_its_scale(marker):
    frame = long_table()
    frame.loc[:3, "rating"] = marker
    with pytest.raises(AmbiguousInput, match=f"Set missing={marker} if it is"):
        read_ratings(csv(frame))
    assert_same(read_ratings(csv(frame), missing=marker), frame[4:])
    assert_same(read_ratings(csv(frame), missing="none"), frame)


def test_minus_one_is_a_rating_among_thumbs():
    frame = long_table().assign(rating=lambda frame: np.sign(frame["rating"] - 3))
    assert_same(read_ratings(csv(frame)), frame)


def test_a_frame_takes_the_reading_options():
    frame = stars(5).set_axis(PEOPLE)
    fitted = fit_ratings(frame.fillna(0), missing=0, rank=1, solver="als", max_iter=1)
    assert len(fitted.training.ratings) == frame.count().sum()


def test_a_marker_for_missing_may_also_be_an_id_or_a_heading():
    found = read_ratings(b",0,1,2\n0,5,0,0.99\n1,99,4,0\n", missing=[0, 99])
    assert (list(found.users), list(found.items)) == (["0", "1"], ["0", "2", "1"])
    assert found.values.tolist() == [5, 0.99, 4]


def test_someone_who_has_seen_nothing_is_no_row_of_headings():
    rows = ["Name,A,B,C,Remark", "ann,no,no,no,", 'bob,1,2,no,"two\nlines"', "cy,no,no,no,"]
    found = read_ratings("\n".join([*rows, "di,3,4,5,", "ed,1,2,3,", "flo,2,2,2,"]).encode())
    assert (len(found), found.report.skipped_rows) == (11, 2)


def test_an_item_that_only_late_users_rate_is_kept():
    rows = ["user,a,b", *(f"u{n},{n % 5 + 1},0" for n in range(1200)), "last,0,4"]
    assert list(read_ratings("\n".join(rows).encode(), missing=0).items) == ["a", "b"]


def test_items_may_have_the_headings_of_a_long_table():
    ratings = stars(12).rename(columns={"Film 1": "Book", "Film 2": "Stars"})
    assert_holds(read_ratings(csv(beside(ratings, Name=PEOPLE))), ratings, PEOPLE)


def test_a_price_or_a_note_does_not_hide_the_ratings():
    frame = long_table()
    odd = frame.rename(columns={"rating": "liking"})
    assert_same(read_ratings(csv(odd.assign(note="fine"))), frame)
    with pytest.raises(AmbiguousInput, match="Set rating='liking', or rating='price'"):
        read_ratings(csv(odd.assign(price=frame["item"] / 7)))


def test_a_bare_file_of_one_user_is_not_read_with_its_items_as_users():
    frame = long_table(1, 90)
    with pytest.raises(AmbiguousInput):
        read_ratings(csv(frame, header=False))
    assert_same(read_ratings(csv(frame, header=False), user=1), frame)


def test_every_kind_of_space_is_one_space():
    text = "user,item,rating\nAnna Berg,x,4\nAnna\N{NO-BREAK SPACE}Berg,y,3\nBen,x,2\n"
    assert list(read_ratings(text.encode()).users) == ["Anna Berg", "Ben"]


def test_the_order_of_day_and_month_is_told_by_any_row_or_asked():
    data = b"user,item,rating,date\na,x,1,01/02/2024\na,x,5,02/01/2024\n"
    assert [read_ratings(data, day_first=first).values[0] for first in (True, False)] == [1, 5]
    assert read_ratings(data + b"b,y,3,25/01/2024\n").values.tolist() == [1, 3]


def test_titles_may_have_commas_without_quotes():
    titles = b'1,2003,Planet\n2,NULL,At Home, A Stranger\n3,1997,Up\n4,1994,The "Best", Part 2\n'
    found = read_ratings(b"user,item,rating\na,1,4\na,2,3\nb,4,1\n", titles=titles)
    assert found.titles == {"1": "Planet", "2": "At Home, A Stranger", "4": 'The "Best", Part 2'}


def test_clicks_under_a_row_number_do_not_pass_for_ratings():
    text = "".join(f"{n},{n % 9 + 1},{n % 7 + 1}\n" for n in range(60)).encode()
    with pytest.raises(AmbiguousInput, match="counts the rows"):
        read_ratings(text)
    assert read_ratings(text, rating="none").shape == (9, 7)
    assert read_ratings(text, user="1").shape == (60, 9)
