"""Tables as statistics offices and laboratories publish them, and the choices that read them."""

import io
import pickle
import struct

import numpy as np
import pandas as pd
import pytest
import scipy.io
from numpy import nan
from numpy.testing import assert_array_equal

from core.data.matrix_file import read_columns, read_labelled, read_matrix
from core.data.tables.questions import AmbiguousInput, TableError
from core.errors import InputError

EXPECTED = [[840, 781, nan], [291, nan, 290], [324, 326, 327]]
PUBLISHED = {
    "years after text": "Land,Code,2001,2002,2003\nA,a,840,781,\nB,b,291,,290\nC,c,324,326,327\n",
    "details above years": '"Data Source","Indicators",\n\n"Last Updated","2024-06-28",\n\n'
    '"Country","Code","2001","2002","2003",\n"A","a","840","781","",\n"B","b","291","","290",\n'
    '"C","c","324","326","327",\n',
    "dots and footnotes": "Country,x,y,z\nA,840,781,..\nB,291,..,290\nC,324,326,327\n,,,\n,,,\n"
    "Data from a database,,,\nLast updated in June,,,\n",
    "colons and flags": "unit,geo\\time\t2012 \t2011 \t2010 \nA\t840 \t781 b\t: \n"
    "B\t291 \t: c\t290 ep\nC\t324 \t326 \t327 \n",
    "units": "Site,x,y,z\n,kg,kg,m\nA,840,781,\nB,291,,290\nC,324,326,327\n",
    "three rows of headings": "Id,Q1,Q2,Q3\nWho,Tea,Milk,Cocoa\n{id},{1},{2},{3}\n"
    "A,840,781,\nB,291,,290\nC,324,326,327\n",
    "remarks": "site,x,y,z,remarks\nA,840,781,,checked\nB,291,,290,\nC,324,326,327,redo\n",
    "labels last": "x,y,z,site\n840,781,,A\n291,,290,B\n324,326,327,C\n",
}


@pytest.mark.parametrize("kind", PUBLISHED)
def test_a_published_table_needs_no_option(kind):
    matrix = read_matrix(PUBLISHED[kind].encode())
    assert_array_equal(matrix, EXPECTED)
    assert list(matrix.index) == ["A", "B", "C"]


def test_every_cell_is_kept_as_typed_beside_its_role():
    table = read_labelled(b"id;a;note;b;empty\n007;1,50;wet;781 b;\n8;;;2;\n")
    assert table.roles == ["label", "value", "left out", "value", "value"]
    assert table.cells.iloc[0].tolist() == ["007", "1,50", "wet", "781 b", ""]
    assert (table.separator, table.decimal) == (";", ",")
    assert_array_equal(table.values, [[1.5, 781, nan], [nan, 2, nan]])
    assert table.summary() == "2 rows by 3 columns: 3 values from 1.5 to 781, and 3 missing."
    assert table.sentences() == [
        "Rows are named by 'id'.",
        "Columns not used: 'note'.",
        "Read cells such as '781 b' without what follows the number.",
    ]
    assert (table.columns.attrs["labels"], table.columns.attrs["left_out"]) == (["id"], ["note"])


@pytest.mark.parametrize(
    ("options", "roles"),
    [
        ({"label": "year"}, "label value value value"),
        ({"left_out": ["a, b", 4]}, "value out value out"),
        ({"left_out": "a, b"}, "value out value value"),
        ({"value": "3-", "label": 2}, "out label value value"),
    ],
)
def test_roles_are_chosen_by_name_position_or_span(options, roles):
    table = read_labelled(b'year,"a, b",c,d\n2020,1,2,3\n2023,4,5,6\n', **options)
    assert [role.split()[-1] for role in table.roles] == roles.split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": 1, "value": "1-2"}, "'a' can have only one role"),
        ({"value": "9"}, "no column '9'"),
        ({"lines": "top"}, "'top' is no range of lines"),
        ({"lines": "7-"}, "ends at line 2"),
        ({"layout": "wide"}, "no option layout"),
        ({"decimal": ";"}, "decimal must be point or comma"),
    ],
)
def test_a_choice_that_cannot_be_followed_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        read_matrix(b"a,b\n1,2\n", **options)


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        (
            "Notes\n\n,a,b\n1,2,3\n4,5,6\n\nYearly\n,a,b\n7,8,9\n\nBy us\n",
            [[[2, 3], [5, 6]], [[8, 9]]],
        ),
        ("a,b\n1,2\n3,4\n5,6\n\n\nc,d\n7,8\n", [[[1, 2], [3, 4], [5, 6]], [[7, 8]]]),
        ("2\n3\n1\t2\t3\n4\t5\t6\n", [[[1, 2, 3], [4, 5, 6]]]),
    ],
)
@pytest.mark.parametrize("reader", [read_matrix, read_columns])
def test_a_question_about_lines_has_answers_that_work(reader, text, tables):
    with pytest.raises(TableError, match="Set lines=") as caught:
        reader(text.encode())
    for answer, expected in zip(caught.value.answers, tables, strict=True):
        assert_array_equal(read_matrix(text.encode(), lines=answer.value), expected)


def test_lines_pick_the_headings_in_text_and_in_a_workbook():
    rows = pd.DataFrame([["Q1", "Q2"], ["Tea", "Milk"], [0, 0], [1, 2], [3, "x"], [5, 6]])
    book = io.BytesIO()
    rows.to_excel(book, header=False, index=False)
    for source in (book, rows.to_csv(header=False, index=False).encode()):
        assert read_matrix(source, lines="2,4,6-").to_dict("list") == {
            "Tea": [1, 5],
            "Milk": [2, 6],
        }
        with pytest.raises(InputError, match="5, column 'Milk': 'x'"):
            read_matrix(source, lines="2,4-")


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
def test_a_transposed_table_keeps_its_labels(header, index):
    frame = pd.DataFrame([[1.5, nan], [nan, nan], [3, 4]], ["p", "q", "r"], ["a", "b"])
    data = frame.to_csv(header=header, index=index, sep=";", decimal=",").encode()
    found = read_matrix(data, transpose=True)
    assert_array_equal(found, frame.T)
    assert not header or list(found.index) == ["a", "b"]
    assert not index or list(found.columns) == ["p", "q", "r"]


def test_a_column_that_counts_the_rows_labels_them_unless_it_stands_alone():
    frame = pd.DataFrame({"dose": range(1, 31), "effect": 0.5})
    assert read_labelled(frame.to_csv(index=False).encode()).roles == ["label", "value"]
    assert read_labelled(frame[["dose"]].to_csv(index=False).encode()).roles == ["value"]


def readings(marker):
    values = np.random.default_rng(0).normal(10, 1, (30, 3)).round(1)
    values[4, 1] = marker
    return pd.DataFrame(values, columns=[*"abc"]).to_csv(index=False).encode()


def test_minus_999_is_a_gap_and_is_pointed_out():
    table = read_labelled(readings(-999))
    assert np.argwhere(table.values.isna()).tolist() == [[4, 1]]
    assert table.sentences()[0].startswith("Line 6, column 'b': -999 is far from the other values")
    assert read_matrix(readings(-999), missing="none").iloc[4, 1] == -999


def test_minus_999_is_a_gap_among_incomes_and_in_a_small_table_but_not_among_profits():
    def gaps(*rows):
        return int(read_matrix("\n".join(["a,b", *rows]).encode()).isna().sum(axis=None))

    incomes = [f"{7000 * n},5" for n in range(2, 12)]
    assert gaps(*incomes, "-999,1") == gaps("1,2", "3,4", "5,6", "7,8", "-999,1") == 1
    assert gaps(*incomes, "-2500,1", "-999,1") == 0


def test_a_far_999_is_asked_about_with_the_rows_in_view():
    with pytest.raises(AmbiguousInput, match="Set missing=999 if it is") as caught:
        read_matrix(readings(999))
    error = pickle.loads(pickle.dumps(caught.value))  # as it comes back from a sweep's worker
    assert (str(error), error.preview.rows[4][1]) == (str(caught.value), "999.0")
    assert np.isnan(read_matrix(readings(999), missing=999).iloc[4, 1])


def test_a_column_of_mostly_one_word_is_not_dropped_as_text():
    data = b"a,b\n1,trace\ntrace,trace\n3,4\n"
    with pytest.raises(TableError, match="Set missing='trace'"):
        read_matrix(data)
    assert_array_equal(read_matrix(data, missing="trace"), [[1, nan], [nan, nan], [3, 4]])


@pytest.mark.parametrize("mark", ",.")
def test_millions_show_which_mark_is_for_thousands(mark):
    data = "a;b\n1_410_000;38_000\n".replace("_", mark).encode()
    assert_array_equal(read_matrix(data), [[1_410_000, 38_000]])


def element(kind, content):
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)


def test_a_mat_file_may_also_hold_text_and_objects():
    def saved(**variables):
        scipy.io.savemat(file := io.BytesIO(), variables)
        return file.getvalue()

    # MATLAB stores a string or a table as an opaque object, which SciPy cannot write.
    flags = element(6, struct.pack("<II", 17, 0))
    names = b"".join(element(1, name) for name in (b"label", b"MCOS", b"string"))
    opaque = element(14, flags + names + saved(x=np.ones((6, 1), np.uint32))[128:])
    assert_array_equal(read_matrix(saved(R=np.eye(2), note="hello") + opaque), np.eye(2))


def test_matrix_market_may_have_fortran_exponents():
    data = b"%%MatrixMarket matrix array real general\n2 1\n1.5D+02\n2d-1\n"
    assert_array_equal(read_matrix(data), [[150], [0.2]])
