"""Reads ratings, and the titles of their items, from a file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from ..errors import InputError
from .ratings import Ratings

if TYPE_CHECKING:  # pandas takes a quarter of a second to import, and pictures do without it
    from .ratings_table import ColumnName, Missing
    from .tables.archives import Source


def read_ratings(
    source: Source,
    *,
    layout: str | None = None,
    user: ColumnName | None = None,
    item: ColumnName | None = None,
    rating: ColumnName | None = None,
    time: ColumnName | Literal[False] | None = None,
    missing: Missing | None = None,
    titles: Source | Mapping[str, str] | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    part: str | None = None,
) -> Ratings:
    """Ratings from a path or a binary file. Options left as None are told from the file.

    layout: "long" for a row per rating, "wide" for a row per user.
    user, item, rating, time: columns, by name or position from 1. With `time=False` the later
        line of a repeated pair counts, whatever its time.
    missing: the number or numbers that mean "not rated", or "none".
    titles: a file of item ids and titles, or such a mapping. A MovieLens zip brings its own.
    header, decimal, encoding, part: see `TableOptions`.
    """
    from .ids import id_text
    from .ratings_table import ratings_from_table
    from .tables.reader import TableOptions, read_with_titles

    table, packed_titles = read_with_titles(source, TableOptions(header, decimal, encoding, part))
    ratings = ratings_from_table(
        table, layout=layout, user=user, item=item, rating=rating, time=time, missing=missing
    )
    titles = packed_titles if titles is None else titles
    if titles is None:
        return ratings
    if not isinstance(titles, Mapping):
        titles = _read_titles(titles, encoding)
    known = {id_text(each): id_text(title) for each, title in titles.items()}
    given = {each: known[each] for each in ratings.items if known.get(each)}
    return replace(ratings, titles={**ratings.titles, **given})


def _read_titles(source: Source, encoding: str | None) -> dict[str, str]:
    """Ids in the first column, titles in the next that holds text. A header matches no item."""
    from .tables.reader import TableOptions, read_table

    try:
        table = read_table(source, TableOptions(header=False, encoding=encoding))
    except InputError as error:
        raise InputError(f"In the file of titles: {error}") from error
    if len(table.columns) < 2:
        raise InputError("The file of titles needs two columns: the item's id, then its title.")
    column = 1 + int(table.sample.text_columns[1:].argmax())
    return dict(zip(table.text(0).tolist(), table.text(column).tolist(), strict=True))
