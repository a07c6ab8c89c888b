import gzip
import io

import numpy as np
import pandas as pd
import pyarrow.csv
import pytest
from numpy.testing import assert_array_equal

from core.capacity import Capacity
from core.data.matrix_file import read_columns, read_matrix
from core.data.ratings_file import read_ratings
from core.data.tables.questions import AmbiguousInput
from core.errors import InputError

MATRIX = np.array([[1.5, np.nan, -3], [np.nan, 1250, 6], [7, 0.125, 9]])
LABELLED = pd.DataFrame(MATRIX, ["p", "q", "r"], ["a", "b", "c"])


def file(text):
    return io.BytesIO(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "1.5,,-3\n,1250,6\n7,0.125,9\n",
        "1,5;;-3\n?;1 250;6\n7;0,125;9\n",
        "1,5;;-3\n?;1.250,0;6\n7;0,125;9\n",
        '1.5,NA,\N{MINUS SIGN}3\nNA,"1,250",6\n7,.125,+9',
        "# saved by NumPy\n1.5e0 nan -3e0\nnan 1.25e3 6\n7 1.25e-1 9\n",
        "1,5 NA -3\n? 1250 6\n7 0,125 9\n",
        "Readings\n\n1.5\t\t-3\n\t1250\t6\n7\t0.125\t9\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 7\n"
        "1 1 1.5\n1 3 -3\n2 2 1250\n2 3 6\n3 1 7\n3 2 0.125\n3 3 9\n",
    ],
)
def test_a_bare_matrix_has_no_labels(text):
    pd.testing.assert_frame_equal(read_matrix(file(text)), pd.DataFrame(MATRIX))


@pytest.mark.parametrize(
    "write",
    [
        LABELLED.to_csv,
        LABELLED.to_excel,
        LABELLED.to_parquet,
        lambda out: LABELLED.to_csv(out, sep=" ", na_rep="NA", index_label=False),
        lambda out: pd.concat([LABELLED, LABELLED.sum().to_frame("Total").T]).to_csv(out),
    ],
)
def test_labels_are_kept(write):
    out = io.BytesIO()
    write(out)
    pd.testing.assert_frame_equal(read_matrix(out), LABELLED)


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        (",0,1\n0,5,6\n1,7,8\n", ["0", "1"], ["0", "1"]),
        (",2019,2020\np,5,6\nq,7,8\n", ["p", "q"], ["2019", "2020"]),
        ("id,a,a\n01,5,6\n02,7,8\n", ["01", "02"], ["a", "a (column 3)"]),
        ("p,5,6\nTotal,7,8\n", ["p", "Total"], [0, 1]),
        ("x,a,b\np,5,6\nMean,7,8\n", ["p", "Mean"], ["a", "b"]),
        ("a,b,\n5,6,\n7,8,\n", [0, 1], ["a", "b"]),
    ],
)
def test_labels_are_told_from_data(text, rows, columns):
    frame = read_matrix(file(text))
    assert (list(frame.index), list(frame.columns)) == (rows, columns)
    assert_array_equal(frame, [[5, 6], [7, 8]])


def test_options_settle_what_the_file_cannot():
    numbered = "land,119,120\np,5,6\nq,7,8\n"
    with pytest.raises(AmbiguousInput, match="Set header"):
        read_matrix(file(numbered))
    assert read_matrix(file(numbered), header=True).shape == (2, 2)
    assert read_matrix(file(numbered), header=False).shape == (3, 2)
    months = read_matrix(file("month,a\n202401,5\n202402,6\n"), row_labels=True)
    assert months["a"].to_dict() == {"202401": 5, "202402": 6}


@pytest.mark.parametrize("reader", [read_matrix, read_columns])
@pytest.mark.parametrize(
    ("text", "with_comma", "with_point"),
    [("a;b\n1,234;2\n", 1.234, 1234), ("a;b\n1.234;2,5\n", 1234, 1.234)],
)
def test_a_mark_that_may_be_for_thousands_is_not_guessed(reader, text, with_comma, with_point):
    with pytest.raises(AmbiguousInput, match="Set decimal"):
        reader(file(text))
    assert reader(file(text), decimal=",").iloc[0, 0] == with_comma
    assert reader(file(text), decimal=".").iloc[0, 0] == with_point


def test_a_workbook_keeps_its_numbers_and_names_its_sheets():
    out = io.BytesIO()
    with pd.ExcelWriter(out) as book:
        pd.DataFrame(["Notes"]).to_excel(book, sheet_name="About", index=False)
        LABELLED.to_excel(book, sheet_name="Old")
        pd.DataFrame({"a": [1.234], "b": ["2,5"]}).to_excel(book, sheet_name="New", index=False)
    with pytest.raises(AmbiguousInput, match="part='Old', or part='New'"):
        read_matrix(out)
    assert_array_equal(read_matrix(out, part="New", decimal=","), [[1.234, 2.5]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n\n3,x\n5,6\n", "Line 4, column 'b': 'x'"),
        ("a,b\n1,2\nx,4\n5,6\n", "Line 3, column 'a': 'x'"),
        ("1,x,3\n4,5,6\n", "Line 1, column 2: 'x'"),
        ("1,2\n3,4,5\n6,7\n", "Line 2 has 3 cells where 2"),
        ("%%MatrixMarket matrix array real general\n1 1\n4,5\n", "decimal points"),
        ("a,b\nNA,NA\n", "no numbers"),
        ("%%MatrixMarket matrix coordinate real general\n99999 99999 1\n1 1 1\n", "limit"),
    ],
)
def test_a_bad_matrix_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_matrix(file(text))


def test_columns_are_numbers_or_text():
    frame = read_columns(file("town;rain;wind\nNA;1,5;3\nGraz;;calm\nBern;2;4\n"))
    assert frame["town"].tolist() == ["NA", "Graz", "Bern"]
    assert_array_equal(frame["rain"], [1.5, np.nan, 2])
    assert frame["wind"].tolist() == ["3", "calm", "4"]
    reason = "Line 3, column 'wind': 'calm' is not a finite number."
    assert frame.attrs["not_numbers"] == {"wind": reason}


@pytest.mark.parametrize("cell", ["12%", "(3)", "3-", "$1,200.50", "4,5 €"])
def test_numbers_with_signs_around_them_are_reported_and_dates_are_not(cell):
    frame = read_columns(file("day;x;y\n" + f"15.01.2024;{cell};1\n" * 3))
    reason = f"Line 2, column 'x': '{cell}' is not a finite number."
    assert frame.attrs["not_numbers"] == {"x": reason}


@pytest.mark.parametrize("reader", [read_matrix, read_columns])
@pytest.mark.parametrize(
    ("text", "blank_rows"),
    [
        ("1,2\n,\n3,4\n", [1]),
        (",\n1,2\n3,4\n", [0]),
        ("1\t2\r\n\t\r\n\t\r\n3\t4\r\n", [1, 2]),
        ("Readings,\n,\na,b\n,\n1,2\n3,4\n,\n", [0]),
        (",\na,b\n1,2\n\n  \n3,4\n", []),
    ],
)
def test_a_blank_row_keeps_its_place_and_an_empty_line_has_none(reader, text, blank_rows):
    frame = reader(file(text))
    assert list(frame.index[frame.isna().all(axis=1)]) == blank_rows
    assert_array_equal(frame.dropna(), [[1, 2], [3, 4]])


def test_among_labelled_rows_one_with_nothing_in_it_is_left_out():
    frame = read_matrix(file("id,a,b\n,-,-\np,1,2\n,,\nq,,\nr,3,4\n"))
    assert list(frame.index) == ["p", "q", "r"]
    assert_array_equal(frame, [[1, 2], [np.nan, np.nan], [3, 4]])


def test_a_long_row_of_spaced_numbers_with_a_gap_does_not_hang():
    assert_array_equal(read_matrix(file(("123 " * 60 + "NA 7\n") * 2))[61], [7, 7])


def test_matrix_market_may_end_in_a_space():
    text = "%%MatrixMarket matrix array real general\n2 1\n1.5\n2 "
    assert_array_equal(read_matrix(file(text)), [[1.5], [2]])


@pytest.mark.parametrize("text", ["yield\n4,5\n-2,25\n", "4,5\n-2,25\nNA\n", "4,5\n-2,25\n0,05\n"])
def test_one_column_with_decimal_commas_is_not_split(text):
    with pytest.raises(AmbiguousInput, match="Set decimal"):
        read_columns(file(text))
    assert_array_equal(read_columns(file(text), decimal=",")[:2], [[4.5], [-2.25]])
    assert_array_equal(read_columns(file(text), decimal=".")[:2], [[4, 5], [-2, 25]])


def test_a_tiny_row_called_total_is_kept_unless_it_is_one():
    assert len(read_matrix(file("id,a\np,1e-9\nq,2e-9\nTotal,7e-9\n"))) == 3
    assert len(read_matrix(file("id,a\np,1e-9\nq,2e-9\nTotal,3e-9\n"))) == 2


def test_a_row_called_mean_is_kept_above_true_totals():
    frame = read_matrix(file("id,a\np,1\nq,2\nMean,7\nTotal,10\nSource: us\n"))
    assert frame["a"].to_dict() == {"p": 1, "q": 2, "Mean": 7}


def test_a_packed_array_is_not_taken_for_one_long_line():
    out = io.BytesIO()
    np.save(out, np.ones((1_200_000, 2)))
    assert read_matrix(io.BytesIO(gzip.compress(out.getvalue(), 1))).shape == (1_200_000, 2)


@pytest.mark.parametrize("reader", [read_matrix, read_columns])
@pytest.mark.parametrize("row", ["1,2,3,4\n", '"p";1,5;;2\r\n', " 1  2  3  4\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_too_many_cells_are_refused_before_they_are_parsed(monkeypatch, reader, row, encoding):
    room = Capacity(values=4000)
    monkeypatch.delattr(pyarrow.csv, "read_csv")
    with pytest.raises(InputError, match="cells or more; the limit is 4,000"):
        reader(io.BytesIO((row * 1100).encode(encoding)), capacity=room)


@pytest.mark.parametrize(
    "text",
    [
        "Readings\n" * 20 + "id,a,b,c\n" + "p,1,2,3\n" * 1000 + "Total,1000,2000,3000\n",
        "1,2,3,4\n\n" * 1000,
        "1,2,3,4,,,\n" * 1000 + ",,,,,,\n" * 1000,
        "  1   2   3   4\n" * 1000,
        '"1,5","2,5","3,5","4,5"\n' * 1000,
        "a,b,c,remark\n" + "1,2,3,ok\n" * 500 + '1,2,3,"wet,\ncold"\n' * 500,
    ],
    ids=["margins", "empty lines", "empty cells", "aligned", "quoted commas", "quoted line ends"],
)
def test_a_table_at_the_limit_is_read_whatever_surrounds_its_cells(text):
    room = Capacity(values=4000)
    assert read_columns(file(text), capacity=room).shape == (1000, 4)


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_each_sheet_is_measured_from_its_first_value_to_its_last(engine):
    out = io.BytesIO()
    with pd.ExcelWriter(out, engine=engine) as book:
        LABELLED.to_excel(book, sheet_name="Near")
        pd.DataFrame(np.ones((4, 4))).to_excel(
            book, sheet_name="Far", header=False, index=False, startrow=50, startcol=24
        )
    room = Capacity(values=16)
    assert read_matrix(out, part="Far", capacity=room).shape == (4, 4)
    with pytest.raises(AmbiguousInput, match="Set part"):
        read_matrix(out, capacity=room)
    room = Capacity(values=15)
    with pytest.raises(InputError, match="has 16 cells"):
        read_matrix(out, capacity=room)


def test_a_large_file_is_not_misjudged_by_its_first_line():
    room = Capacity(values=2000)
    assert read_matrix(file("# saved by NumPy\n" + "4,5\n" * 1000), capacity=room).shape == (
        1000,
        2,
    )
    marked = io.BytesIO(("4,5\n" * 2000).encode("utf-8-sig"))
    assert read_matrix(marked, decimal=",", capacity=room).shape == (2000, 1)


def test_ratings_may_take_more_cells_than_a_matrix():
    room = Capacity(values=4000)
    text = "user,item,rating\n" + "".join(f"{user},x,3\n" for user in range(4000))
    assert len(read_ratings(file(text), capacity=room)) == 4000
