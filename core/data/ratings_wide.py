"""Reads a table as a row for each user, and checks whether that makes sense.

The items are the columns of numbers that share a scale. A column names the users only if it tells
the rows apart.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .ratings_long import USUAL_TOP, holds_times, no_ratings
from .reading import NONE
from .tables.columns import Chosen, holds_dates, is_counter, shared_words, taking_as_missing
from .tables.markers import FAR_MARKERS
from .tables.names import heads_a_name, heads_row_labels, role_of
from .tables.questions import AmbiguousInput, Answer, TableError, listed, quoted
from .tables.table import Table

SCALE_JUMP = 1.5  # a column that reaches this many times further than the others is off their scale


@dataclass(frozen=True)
class WideGuess:
    table: Table  # with notes on what was assumed
    roles: Chosen
    passes: bool
    doubt: TableError | None = None

    def settle(self) -> Chosen:
        if self.doubt:
            raise self.doubt
        return self.roles


def guess_wide(table: Table, chosen: Chosen, may_turn: bool) -> WideGuess:
    """With `may_turn`, a first column headed such as Film makes the rows items."""
    taken = {column for columns in chosen.values() for column in columns}
    free = [column for column in range(len(table.columns)) if column not in taken]
    times = [column for column in free if holds_dates(table, column)]
    if len(stamps := [column for column in free if holds_times(table, column)]) == 1:
        times = times or stamps  # several columns of large numbers would be values
    free = [column for column in free if column not in times]
    ids = [column for column in free[:2] if _holds_ids(table, column, column == free[0])]
    words, is_numeric = shared_words(table, chosen.get("rating", free))

    items, is_even = chosen.get("rating"), True
    if items is None:
        items = [at for at in free if is_numeric[at] and at not in ids]
        items = [at for at in items if not _is_bookkeeping(table, at)]
        off_scale, is_even = _off_scale(table, items)
        if off_scale:
            items = [column for column in items if column not in off_scale]
            names = listed(table.names[column] for column in off_scale)
            table = table.noting(f"Far off the scale of the ratings, so left out: {names}.")
            ids += [at for at in off_scale if at == 0 and _share_apart(table, [at]) == 1]
    # One word in many places is "Not seen". Several would be answers, such as Poor and Great.
    if len(words) == 1 and table.sample.is_text[:, items].sum() > 2:
        table = taking_as_missing(table, words.pop())

    roles = {"time": times[:1]} | chosen | {"rating": items}
    if not items:
        return WideGuess(table, roles, False, no_ratings(table))
    doubt = None
    if "user" not in chosen and not chosen.get("item"):
        texts = [at for at in free if not is_numeric[at] and at not in items]
        namers, doubt = _naming_columns(table, texts, ids, items[0])
        is_item = may_turn and namers and role_of(table.names[namers[0]]) in ("item", "title")
        roles["item" if is_item and not times else "user"] = namers
    return WideGuess(table, roles, len(items) > 1 and is_even, doubt)


def _holds_ids(table: Table, column: int, is_first: bool) -> bool:
    """Numbers that are headed as ids, or that count the rows, or rise to beyond any rating."""
    numbers = table.sample.numbers
    if table.sample.text_columns[column]:
        return False
    if heads_row_labels(table.names[column]) or (column == 0 and table.has_blank_corner):
        return True
    ids = numbers[:, column]
    if not is_first or len(ids) < 3 or not (np.diff(ids) > 0).all() or (ids % 1).any():
        return False
    counts = len(ids) > 3 and is_counter(table, column)
    return counts or not (numbers[:, column + 1 :] >= ids[-1]).any()


def _is_bookkeeping(table: Table, column: int) -> bool:
    """A total, an average, an empty column, or a survey's flag that is the same in every row."""
    if role_of(table.names[column]) == "summary":
        return True
    numbers = table.sample.numbers
    own = numbers[:, column]
    is_flag = len(own) >= 10 and any((own == flag).all() for flag in (0, 1)) and (numbers > 1).any()
    return bool(is_flag or np.isnan(own).all()) and len(table.columns[column].unique()) == 1


def _off_scale(table: Table, items: list[int]) -> tuple[list[int], bool]:
    """Columns such as Age that lie beyond most others, and whether the rest share one scale."""
    numbers = table.sample.numbers[:, items]
    sizes = np.ma.masked_invalid(np.abs(numbers))
    sizes[np.isin(numbers, [*FAR_MARKERS, *table.marker_numbers])] = np.ma.masked
    reaches = np.sort(sizes.max(axis=0).compressed()) if items else np.zeros(0)
    jumps = np.flatnonzero(reaches[1:] > np.maximum(SCALE_JUMP * reaches[:-1], USUAL_TOP))
    past_most = jumps[2 * (jumps + 1) >= len(reaches)]
    is_even = len(past_most) == len(jumps)
    if not len(past_most):
        return [], is_even
    top = reaches[past_most[0]]
    beyond = np.flatnonzero((sizes.max(axis=0).filled(0) > top) & (sizes.count(axis=0) > 2))
    return [items[at] for at in beyond if np.median(sizes[:, at].compressed()) > top], is_even


def _naming_columns(
    table: Table, texts: list[int], ids: list[int], first_item: int
) -> tuple[list[int], TableError | None]:
    """The columns that tell the rows apart; none if the rows are to be numbered."""
    is_filled = {at: (table.text(at) != "").mean() for at in (*texts, *ids)}
    texts = [at for at in texts if is_filled[at] > 0.5 and _varies(table, at)]
    names = [at for at in texts if heads_a_name(table.names[at])]
    names += [at for at in texts if at not in names and heads_row_labels(table.names[at])]
    # Two people may share a first name, so further names are joined on while they help.
    joined = names[:1]
    for column in names[1:]:
        if _share_apart(table, [*joined, column]) > _share_apart(table, joined):
            joined.append(column)
    if joined and _share_apart(table, joined) > 2 / 3:  # give or take a form that was sent twice
        return joined, None
    # Text beside the ratings names the users only if every row has it: a comment does not.
    others = [at for at in texts if at < first_item] + ids
    others += [at for at in texts if at > first_item and is_filled[at] == 1]
    for least in (1, 0.9):
        for column in others:
            if is_filled[column] > 0.5 and _share_apart(table, [column]) >= least:
                return [column], None
    for column in joined or [at for at in ids if role_of(table.names[at]) == "user"]:
        return [], AmbiguousInput(
            f"Many rows have the same {quoted(table.names[column])}.",
            Answer("user", table.names[column], "to merge them, so that the latest rating counts"),
            Answer("user", NONE, "if each row is another person"),
        )
    return [], None


def _varies(table: Table, column: int) -> bool:
    return len(table.lines) < 3 or len(table.columns[column].unique()) > 1


def _share_apart(table: Table, columns: list[int]) -> float:
    """The share of rows that do not repeat an earlier row's name. A blank repeats nothing."""
    names = pd.DataFrame({column: table.text(column) for column in columns})
    return 1 - float((names.duplicated() & (names != "").any(axis=1)).mean())
