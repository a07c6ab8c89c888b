"""Reads ratings, and the titles of their items, from a file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..capacity import ALONE, Capacity
from ..errors import InputError
from .ratings import Ratings
from .reading import RatingsReading, Reading
from .tables.archives import Source, packed_names, read_bytes, unzip
from .tables.questions import choose_part

if TYPE_CHECKING:  # pandas takes a quarter of a second to import, and pictures do without it
    from .tables.table import Table


def read_ratings(
    source: Source,
    *,
    titles: Source | Mapping[str, str] | None = None,
    capacity: Capacity = ALONE,
    **options: Any,
) -> Ratings:
    """Ratings from a path or a binary file.

    titles: a file of item ids and titles, or such a mapping. A MovieLens zip brings its own.
    options: those of `RatingsReading`, such as `missing=0`. The others are told from the file.
    """
    from .ids import id_text

    reading = RatingsReading.from_options(options)
    table, packed_titles = _read_table(source, reading, capacity)
    ratings = Ratings.from_table(table, reading, capacity)
    titles = packed_titles if titles is None else titles
    if titles is None:
        return ratings
    if not isinstance(titles, Mapping):
        titles = _read_titles(titles, reading.encoding, capacity)
    known = {id_text(each): id_text(title) for each, title in titles.items()}
    given = {each: known[each] for each in ratings.items if known.get(each)}
    return replace(ratings, titles={**ratings.titles, **given})


def _read_table(
    source: Source, reading: RatingsReading, room: Capacity
) -> tuple[Table, Source | None]:
    """The table, and the file of titles that a MovieLens zip keeps beside it."""
    from .published import from_netflix, is_netflix, movielens_ratings, movielens_titles
    from .tables.reader import as_table, read_sheet, reporting_damage

    titles = None
    with reporting_damage():
        data = read_bytes(source, room)
        if packed := packed_names(data, room):
            usual = movielens_ratings(packed) if reading.part is None else []
            name = choose_part(usual or packed, reading.part, "packed file")
            if beside := movielens_titles(packed, name):
                titles = unzip(data, beside, room)
            reading = replace(reading, part=name) if usual else reading
        sheet = read_sheet(data, reading, room)
        if is_netflix(sheet):
            sheet = from_netflix(sheet)
    return as_table(sheet, reading, room), titles


def _read_titles(source: Source, encoding: str | None, room: Capacity) -> dict[str, str]:
    """Ids in the first column, titles in the next that holds text. A header matches no item."""
    from .tables.reader import as_table, read_sheet

    reading = Reading(header=False, encoding=encoding)
    try:
        table = as_table(read_sheet(source, reading, room, has_free_text=True), reading, room)
    except InputError as error:
        raise InputError(f"In the file of titles: {getattr(error, 'cause', error)}") from error
    if len(table.columns) < 2:
        raise InputError("The file of titles needs two columns: the item's id, then its title.")
    column = 1 + int(table.sample.text_columns[1:].argmax())
    return dict(zip(table.text(0).tolist(), table.text(column).tolist(), strict=True))
