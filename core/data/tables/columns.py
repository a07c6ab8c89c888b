"""What a table's columns hold, and which columns the user has given a role."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Flags, Floats
from ...errors import InputError
from ..reading import LEFT_OUT, Reading, join_list
from .cells import ANNOTATED, DATE, joined
from .names import heads_row_labels, role_of
from .questions import quoted
from .table import SAMPLE_ROWS, Table

Chosen = dict[str, list[int]]  # from a role to its columns; empty if the user said "none"

ID_HEADING = re.compile(r"(^|[\W_])(?i:id)$|[a-z]I[Dd]$")
CODE_ROWS = 100  # are looked at for numbers such as 007
FEWEST_COUNTED = 20  # rows, before 1, 2, 3 and so on are taken for row numbers


def chosen_roles(table: Table, reading: Reading, *options: str) -> Chosen:
    chosen: Chosen = {}
    taken: set[int] = set()
    for option in (*options, "left_out"):
        if (columns := table.find(getattr(reading, option))) is not None:
            for column in taken.intersection(columns):
                raise InputError(f"Column {quoted(table.names[column])} can have only one role.")
            taken.update(columns)
            chosen[option.replace("_", " ")] = columns
    return chosen


def role_list(table: Table, roles: Chosen) -> list[str]:
    """Each column's role, in the table's order."""
    by_column = {column: role for role, columns in roles.items() for column in columns}
    return [by_column.get(column, LEFT_OUT) for column in range(len(table.columns))]


def names_rows(table: Table, column: int) -> bool:
    """Whether a column is text, or is headed as ids are."""
    is_unheaded = column == 0 and table.has_blank_corner
    is_text = bool(table.sample.text_columns[column])
    return (
        is_unheaded or is_text or is_id_column(table.names[column], table.sample.numbers[:, column])
    )


def is_id_column(name: str, values: Floats) -> bool:
    """Whether a table's first column of numbers names its rows: by its heading, or by counting."""
    counts = len(values) >= FEWEST_COUNTED and values[0] in (0, 1) and (np.diff(values) == 1).all()
    # A column of "visitors" that has gaps is a count of them.
    is_named = bool(ID_HEADING.search(name)) or (
        heads_row_labels(name) and not np.isnan(values).any()
    )
    return is_named or bool(counts and not name.isdecimal())


def are_codes(name: str, cells: Sequence[object]) -> bool:
    """Whether numbers in any column are ids: they are headed as `shop_id` is, or typed as 007."""
    typed = [cell for cell in cells if isinstance(cell, str) and cell[:1].isdecimal()]
    is_padded = any(len(cell) > 2 and cell[0] == "0" and cell.isdecimal() for cell in typed)
    return bool(ID_HEADING.search(name)) or (is_padded and all(map(str.isdecimal, typed)))


def holds_dates(table: Table, column: int) -> bool:
    if not table.sample.text_columns[column]:
        return False
    first = table.columns[column][int(table.sample.is_text[:, column].argmax())].as_py()
    return bool(DATE.match(str(first))) or role_of(table.names[column]) == "time"


def distinct_share(table: Table, column: int) -> float:
    return len(table.columns[column].unique()) / len(table.lines)


def shared_words(table: Table, columns: list[int]) -> tuple[set[str], Flags]:
    """Words such as "Not seen" that several columns have among their numbers.

    Also flags the columns that hold nothing but numbers and these words, and so are not text.
    """
    is_text, has_numbers = table.sample.is_text, table.sample.is_number.sum(axis=0) > 0
    words = {
        at: set(table.columns[at][:SAMPLE_ROWS].filter(is_text[:, at]).unique().to_pylist())
        for at in columns
        if is_text[:, at].any()
    }
    spread = Counter(word for at in words if has_numbers[at] for word in words[at])
    shared = {word for word, count in spread.items() if count > 1}
    is_numeric = ~table.sample.text_columns
    is_numeric[[at for at in words if words[at] <= shared]] = True
    return shared, is_numeric


def taking_as_missing(table: Table, word: str) -> Table:
    noted = table.noting(f"Took {quoted(word)} to mean missing.")
    return replace(noted, missing=join_list([*table.markers, word]))


def annotation_notes(table: Table, columns: list[int]) -> list[str]:
    cells = joined([table.columns[at] for at in columns if table.columns[at].type == pa.string()])
    cells = cells.unique()
    annotated = cells.filter(pc.match_substring_regex(cells, ANNOTATED))
    if not len(annotated):
        return []
    return [f"Read cells such as {quoted(annotated[0])} without what follows the number."]


def is_counter(table: Table, column: int) -> bool:
    """Whether a column only counts the rows: 1, 2, 3 and so on, or from 0."""
    numbers = table.sample.numbers[:, column]
    return bool(len(numbers) > 2 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())
