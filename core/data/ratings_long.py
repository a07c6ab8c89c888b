"""Reads a table as a row for each rating, and checks whether that makes sense.

Headings settle what they can. For the rest, the leading columns are tried as user and item until
a pair passes the checks: few rows repeat a pair, and there are more than two users.
"""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from .reading import NONE
from .tables.columns import Chosen, distinct_share, holds_dates, is_counter
from .tables.names import role_of
from .tables.questions import AmbiguousInput, Answer, TableError, listed, quoted
from .tables.table import Table

EARLIEST_EPOCH = 1e8  # seconds since 1970; a number this large is not a rating
CHECKED_ROWS = 20_000
ENOUGH_ROWS = 20  # for a pattern among the users to be no accident
MOST_REPEATS = 0.25  # of the rows
MOST_ID_COLUMNS = 5  # that are tried as user and item
USUAL_TOP = 10  # no common scale of stars or points goes higher


@dataclass(frozen=True)
class LongGuess:
    table: Table
    roles: Chosen  # the user and item, and the rating and time if they are known
    candidates: list[int]  # else the columns that could hold the rating
    passes: bool
    is_only_way: bool  # no other columns could be the user and the item
    may_number_rows: bool  # the column that is guessed to hold users just counts 1, 2, 3

    @property
    def users_recur(self) -> bool:
        return recurs(self.table, self.roles["user"][0])

    @property
    def has_rating(self) -> bool:
        return bool(self.candidates or self.roles.get("rating"))

    def settle(self) -> Chosen:
        """Every role, or a question."""
        table, roles = self.table, self.roles
        if not self.passes and not self.is_only_way:
            raise AmbiguousInput(
                "Whichever columns are taken as user and item, many rows repeat a pair or there "
                "are only one or two users.",
                Answer("user", None),
                Answer("item", None),
            )
        if "rating" in roles:
            return roles
        if not self.candidates:
            if not self._is_plainly_choices():
                raise no_ratings(table)
            return roles | {"rating": []}
        column = self.candidates[0]
        if len(self.candidates) > 1:
            raise self._ask_rating(self.candidates)
        if _has_many_levels(table, column):
            ids = [*roles["user"], *roles["item"]]
            if scales := [at for at in ids if is_scale(table, at) and not _named(table, at)]:
                raise self._ask_rating([*scales, column])
        if _is_no_scale(table, column):
            raise AmbiguousInput(
                f"Column {quoted(table.names[column])} looks more like counts or ids than ratings.",
                Answer("rating", NONE, "to read only who chose what"),
                Answer("rating", table.names[column], "if they are ratings"),
            )
        if self.may_number_rows:
            users = table.names[roles["user"][0]]
            raise AmbiguousInput(
                f"Column {quoted(users)} counts the rows. As users, each would have one rating.",
                Answer("rating", NONE, "if the other columns say who chose what"),
                Answer("user", users, "if they are users"),
            )
        return roles | {"rating": [column]}

    def _is_plainly_choices(self) -> bool:
        """A user and an item by name, or else with no column beside them that could be opinions."""
        table, item = self.table, self.roles["item"][0]
        if _named(table, item) in ("item", "title"):
            return True
        used = {column for columns in self.roles.values() for column in columns}
        spare = set(range(table.has_blank_corner, len(table.columns))) - used
        return not spare and not is_scale(table, item)

    def _ask_rating(self, columns: list[int]) -> AmbiguousInput:
        answers = [Answer("rating", self.table.names[column]) for column in columns[:6]]
        return AmbiguousInput(
            "More than one column could hold the ratings.",
            *answers,
            Answer("rating", NONE, "to read only who chose what"),
        )


def named_roles(table: Table, chosen: Chosen) -> Chosen:
    """The user's choices, and for the other roles what the headings say."""
    taken = {column for columns in chosen.values() for column in columns}
    is_text, found = table.sample.text_columns, dict[str, list[int]]()
    for column in range(len(table.header or [])):
        if column not in taken and (role := _named(table, column)):
            found.setdefault(role, []).append(column)
    # Of two, such as `score` and `rating`, numbers win, and then the plainer name.
    ratings = sorted(
        found.get("rating", []), key=lambda at: (is_text[at], table.names[at].lower() != "rating")
    )
    counts = [column for column in found.get("count", []) if not is_text[column]]
    if (counts and not ratings) or (ratings and is_text[ratings[0]]):
        # A price, or a note in words, must not hide ratings that have an unusual heading.
        unnamed = (at for at in range(2, len(table.names)) if not _named(table, at))
        if any(
            at not in taken and _could_be_rating(table, at) and is_scale(table, at)
            for at in unnamed
        ):
            ratings, counts = [], []
    titles = [column for column in found.get("title", []) if is_text[column]]
    found |= {"rating": ratings or counts, "item": found.get("item", titles)}
    named = {
        role: found[role][:1] for role in ("user", "item", "rating", "time") if found.get(role)
    }
    return named | chosen


def guess_long(table: Table, chosen: Chosen) -> LongGuess:
    roles = named_roles(table, chosen)
    taken = {column for columns in roles.values() for column in columns}
    free = [column for column in range(len(table.columns)) if column not in taken]
    if times := [column for column in free if holds_times(table, column)]:
        roles.setdefault("time", times[:1])
    unknown = [role for role in ("user", "item") if not roles.get(role)]
    free = [column for column in free if column not in times]
    if _numbers_the_rows(table, free, len(unknown) + ("rating" not in roles)):
        free = free[1:]
    numeric = [at for at in free if _could_be_rating(table, at) and "rating" not in roles]
    ids = [column for column in free if _could_be_ids(table, column)][:MOST_ID_COLUMNS]

    pairs = list(combinations(ids, len(unknown)))
    pairs = [pair for pair in pairs if set(numeric) - set(pair)] or pairs[:1]
    if not pairs:
        names = listed(table.names)
        raise TableError(f"Ratings need a user, an item and a rating, but the columns are {names}.")
    guesses = []
    for pair in pairs:
        tried = roles | {role: [column] for role, column in zip(unknown, pair, strict=True)}
        candidates = [column for column in numeric if column not in pair]
        # People play a song many times, so among choices repeats say nothing.
        is_rating = candidates or any(not is_count(table, at) for at in tried.get("rating", []))
        passes = not unknown or not is_rating or _has_few_repeats(table, tried)
        if "user" in unknown:
            passes = passes and _holds_users(table, pair[0], must_recur=pair[0] != pairs[0][0])
        counts = (
            "user" in unknown and len(table.lines) >= ENOUGH_ROWS and is_counter(table, pair[0])
        )
        guesses.append(LongGuess(table, tried, candidates, passes, len(pairs) == 1, counts))
        if passes:
            return guesses[-1]
    return guesses[0]


def no_ratings(table: Table) -> TableError:
    return AmbiguousInput(
        f"Besides the ids, none of the columns {listed(table.names)} holds ratings, "
        "which must be numbers.",
        Answer("rating", NONE, "if each row is a user and an item that they chose"),
    )


def recurs(table: Table, column: int) -> bool:
    return distinct_share(table, column) <= 2 / 3


def is_count(table: Table, column: int) -> bool:
    return _named(table, column) == "count"


def _holds_users(table: Table, column: int, must_recur: bool) -> bool:
    is_few = len(table.lines) >= ENOUGH_ROWS and len(table.columns[column].unique()) <= 2
    return not is_few and (recurs(table, column) or not must_recur)


def _has_few_repeats(table: Table, roles: Chosen) -> bool:
    first = table.take(slice(CHECKED_ROWS))
    pairs = pd.DataFrame({at: first.text(at) for at in (*roles["user"], *roles["item"])})
    return int(pairs.duplicated().sum()) <= max(MOST_REPEATS * len(pairs), 1)


def _named(table: Table, column: int) -> str | None:
    return role_of(table.names[column])


def holds_times(table: Table, column: int) -> bool:
    """The first two of three columns are ids, whatever they look like."""
    if column > 1 and (table.sample.numbers[:, column] >= EARLIEST_EPOCH).all():
        return True
    return (column > 1 or len(table.columns) > 3) and holds_dates(table, column)


def _numbers_the_rows(table: Table, free: list[int], needed: int) -> bool:
    """Whether the first column is a row's own id, which the others can do without."""
    if not free or free[0] != 0:
        return False
    if table.has_blank_corner or table.names[0].casefold() in ("id", "index"):
        return len(free) >= needed + (needed < 3) and distinct_share(table, 0) == 1
    return len(free) > needed and is_counter(table, 0)


def _could_be_ids(table: Table, column: int) -> bool:
    """Fractions and frequent gaps belong to ratings; one blank id is only a slip."""
    numbers, is_text = table.sample.numbers[:, column], table.sample.is_text[:, column]
    if is_text.any():
        return bool((table.take(slice(len(numbers))).text(column) == "").mean() <= 1 / 4)
    return not (numbers % 1 > 0).any() and np.isnan(numbers).sum() <= len(numbers) / 4


def _could_be_rating(table: Table, column: int) -> bool:
    is_id = re.search(r"(\b|_)(id|ID)$|[a-z]I[dD]$", table.names[column])
    is_unheaded = column == 0 and (table.has_blank_corner or is_counter(table, 0))
    has_numbers = table.sample.is_number[:, column].any() and not table.sample.text_columns[column]
    return bool(has_numbers and not is_id and not is_unheaded)


def is_scale(table: Table, column: int) -> bool:
    """Whether it holds a few small numbers, as stars or points are."""
    numbers = table.sample.numbers[:, column]
    if table.sample.text_columns[column] or (np.abs(numbers) > USUAL_TOP).any():
        return False
    return len(table.columns[column].unique()) <= USUAL_TOP + 2  # with 0, and blank


def _has_many_levels(table: Table, column: int) -> bool:
    return _could_be_ids(table, column) and len(table.columns[column].unique()) > 2 * USUAL_TOP + 1


def _is_no_scale(table: Table, column: int) -> bool:
    """Whole numbers past 1000, or with a long tail, as counts have."""
    numbers = table.sample.numbers[:, column]
    numbers = numbers[~np.isnan(numbers)]
    is_whole = (numbers % 1 == 0).all() and numbers.min() >= 0
    return bool(is_whole and numbers.max() > min(1000, 20 * max(np.median(numbers), 1)))
