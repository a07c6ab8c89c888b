"""The reading options as the command has them."""

import shlex
from argparse import ArgumentParser

import pandas as pd
import pytest

from core import InputError, read_ratings
from core.cli.flags import add_reading_flags, read_as_flagged
from core.data.reading import RatingsReading


def read_both(first, second, flags=""):
    parser = ArgumentParser()
    add_reading_flags(parser, RatingsReading)
    add_reading_flags(parser, RatingsReading, "test")
    arguments = parser.parse_args(shlex.split(flags))
    train = read_as_flagged(read_ratings, first, arguments)
    return len(train), len(read_as_flagged(read_ratings, second, arguments, "test", first))


def test_each_file_has_its_own_flags_and_a_message_names_them(tmp_path):
    (wide := tmp_path / "wide.csv").write_text("user,a,b,c\nann,5,0,0\nbob,0,4,0\n")
    (long := tmp_path / "long.csv").write_text("user,item,rating\nann,b,0\nbob,a,-1\nbob,c,4\n")
    with pytest.raises(InputError, match="Set --missing 0 if it is, or --missing none if"):
        read_both(wide, long)
    with pytest.raises(InputError, match=r"^In the test file: .* Set --test-missing=-1 if"):
        read_both(wide, long, "--missing 0 --test-missing auto")
    assert read_both(wide, long, "--missing 0 --test-missing=-1") == (2, 2)
    assert read_both(wide, wide, "--missing 0 --transpose") == (2, 2)


def test_a_workbook_is_not_tested_on_the_sheet_that_it_was_trained_on(tmp_path):
    ratings = pd.DataFrame({"user": [*"aabbc"], "item": [*"xyxyx"], "rating": range(5)})
    with pd.ExcelWriter(book := tmp_path / "both.xlsx") as writer:
        ratings[:3].to_excel(writer, sheet_name="train", index=False)
        ratings[3:].to_excel(writer, sheet_name="to test ", index=False)
    with pytest.raises(InputError, match="--test-part train, or --test-part 'to test '"):
        read_both(book, book, "--part train")
    assert read_both(book, book, "--part train --test-part 'to test '") == (3, 2)
