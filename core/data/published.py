"""The layouts in which MovieLens and the Netflix Prize published their ratings."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow.compute as pc

from .tables.table import Table

MOVIELENS_FILES = {"ratings.csv": "movies.csv", "ratings.dat": "movies.dat", "u.data": "u.item"}


def movielens_ratings(packed: list[str]) -> list[str]:
    return [name for name in packed if PurePosixPath(name).name in MOVIELENS_FILES]


def movielens_titles(packed: list[str], ratings: str) -> str | None:
    """The file of titles that lies beside a file of ratings in a zip."""
    beside = (str(PurePosixPath(ratings).with_name(name)) for name in MOVIELENS_FILES.values())
    return next((name for name in beside if name in packed and name != ratings), None)


def is_netflix(sheet: Table) -> bool:
    if not sheet.is_raw or len(sheet.columns) not in (2, 3):
        return False
    first, *others = (column[0].as_py() for column in sheet.columns)
    return not any(others) and bool(re.fullmatch(r"\d+:", first or ""))


def from_netflix(sheet: Table) -> Table:
    """A line `12:` heads the lines `user,rating,date` of film 12."""
    users = sheet.columns[0]
    is_heading = pc.ends_with(users, ":")
    films = pc.fill_null_forward(pc.if_else(is_heading, pc.utf8_rtrim(users, ":"), None))
    header = ["movie", "user", "rating", "date"][: len(sheet.columns) + 1]
    table = replace(sheet, columns=[films, *sheet.columns], header=header, is_raw=False)
    return table.take(~np.asarray(is_heading) & np.asarray(pc.not_equal(users, "")))
