"""A role that is changed in the import view is the role that the column then has."""

import pytest

from core import read_ratings
from core.data.matrix_file import read_labelled
from core.data.roles import matrix_options, ratings_options

LONG = b"user,item,rating,mood\n1,7,4,2\n1,8,3,1\n2,7,5,1\n"
WIDE = b"Name,Mail,A,B,C\nann,a@x,1,2,3\nbob,b@x,4,5,1\n"


@pytest.mark.parametrize(
    ("data", "column", "role", "expected"),
    [
        (LONG, 1, "user", "item user rating out"),
        (LONG, 3, "rating", "user item out rating"),
        (LONG, 2, "left out", "user item out out"),
        (LONG, 3, "time", "user item rating time"),
        (WIDE, 1, "user", "out user rating rating rating"),
        (WIDE, 2, "user", "out out user rating rating"),
        (WIDE, 0, "left out", "out out rating rating rating"),
        (WIDE, 0, "item", "item out rating rating rating"),
        (WIDE, 3, "left out", "user out rating out rating"),
    ],
)
def test_in_ratings(data, column, role, expected):
    options = ratings_options(read_ratings(data).report.preview.roles, column, role)
    roles = read_ratings(data, **options).report.preview.roles
    assert [each.split()[-1] for each in roles] == expected.split()


def test_in_a_matrix_of_many_columns_the_options_stay_short():
    data = b"\n".join([b",".join([b"1.5"] * 500)] * 2)
    options = matrix_options(read_labelled(data).roles, 99, "left out")
    assert (options["value"], options["left_out"]) == ("1-99,101-500", "100")
    assert read_labelled(data, **options).values.shape == (2, 499)
