"""Which layout a table of ratings has: the one that passes its checks, or else a question."""

from dataclasses import dataclass

import numpy as np

from .ratings_long import LongGuess, guess_long, is_scale, named_roles
from .ratings_report import Layout
from .ratings_wide import WideGuess, guess_wide
from .reading import RatingsReading
from .tables.columns import Chosen, chosen_roles, role_list
from .tables.names import role_of
from .tables.questions import AmbiguousInput, Answer, TableError
from .tables.table import Table, previewing

MOST_LONG_COLUMNS = 8  # with more columns of numbers than this, a table is taken to be wide


@dataclass(frozen=True)
class Arrangement:
    table: Table
    layout: Layout
    roles: Chosen  # a long table has at most one column of ratings, and a wide one has many


def arrange(table: Table, reading: RatingsReading) -> Arrangement:
    with previewing(table):
        chosen = chosen_roles(table, reading, "user", "item", "rating", "time")
        layout = reading.layout or _stated_layout(table, chosen)
        guess: LongGuess | WideGuess
        if layout == "long":
            if len(chosen.get("rating", [])) > 1:
                cause = "A table with a row for each rating has one column of ratings."
                raise TableError(cause, Answer("layout", "wide", "if each is an item"))
            guess = guess_long(table, chosen)
        else:
            guess = guess_wide(table, chosen, may_turn=reading.transpose is None)
            if layout is None:
                guess = _better(guess, chosen, table)
    with previewing(guess.table, role_list(table, guess.roles)):
        roles = guess.settle()
    return Arrangement(guess.table, "long" if isinstance(guess, LongGuess) else "wide", roles)


def _stated_layout(table: Table, chosen: Chosen) -> Layout | None:
    """What the user's choices or the headings leave no doubt of."""
    if len(chosen.get("rating", [])) > 1 or chosen.get("user") == []:
        return "wide"
    if chosen.get("item") or "rating" in chosen:
        return "long"
    named = named_roles(table, chosen)
    has_user = "user" in named or "label" in map(role_of, table.names)
    if "rating" not in named or (len(table.columns) > 2 and not ("item" in named and has_user)):
        return None
    # Among many columns of ratings, two may happen to be called Book and Stars.
    is_broad = (~table.sample.text_columns).sum() > MOST_LONG_COLUMNS
    return None if is_broad and is_scale(table, named["item"][0]) else "long"


def _better(wide: WideGuess, chosen: Chosen, table: Table) -> LongGuess | WideGuess:
    if len(wide.roles["rating"]) > MOST_LONG_COLUMNS:
        return wide
    try:
        long = guess_long(table, chosen)
    except TableError:  # too few columns could be ids
        return wide
    if long.passes and wide.passes:
        return long if _is_long(long, wide, named_roles(table, chosen)) else wide
    return wide if wide.passes else long


def _is_long(long: LongGuess, wide: WideGuess, named: Chosen) -> bool:
    """When both pass: a long table's users come again and again, and a wide one names each once."""
    table, has_one_rating = long.table, len(long.candidates) <= 1
    is_text = table.sample.text_columns
    names_rows = bool(wide.roles.get("user") or wide.roles.get("item"))
    has_text_ids = is_text[long.roles["user"][0]] and is_text[long.roles["item"][0]]
    if long.users_recur and {"user", "item"} <= named.keys():
        return True
    if long.has_rating and has_one_rating and table.header is None and not is_text[0]:
        return True  # the commonest file of all: three bare columns of numbers
    if long.users_recur and (has_one_rating or has_text_ids) and not names_rows:
        return True
    if names_rows and (not has_one_rating or (table.header and not long.users_recur)):
        return False
    if table.header and len(long.candidates) > 2 and long.roles["item"][0] in wide.roles["rating"]:
        return False
    if np.isnan(table.sample.numbers[:, wide.roles["rating"]]).mean() > 0.1:
        return False
    raise AmbiguousInput(
        "Each row could be one rating (user, item, rating) or all of one user's ratings.",
        Answer("layout", "long", "if it is one rating"),
        Answer("layout", "wide", "if it is one user"),
    )
