"""Which layout a table of ratings has, and which column is which: by name, else by content."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .ratings import Layout
from .tables.cells import DATE
from .tables.limits import AmbiguousInput, listed, quoted
from .tables.names import heads_row_labels, role_of
from .tables.table import Table

EARLIEST_EPOCH = 1e8  # seconds since 1970; a number this large is not a rating
MAX_LONG_COLUMNS = 8  # with more columns of numbers than this, a table is taken to be wide
FAR_MARKERS = (99, 999, 9999, -9, -99, -999, -9999)
MARKERS = (*FAR_MARKERS, -1, 0)  # numbers that are often written for "not rated"

Roles = dict[str, int]  # from "user", "item", "rating" and "time" to a column's position


@dataclass(frozen=True)
class Arrangement:
    layout: Layout
    roles: Roles
    rating_columns: list[int]  # one in a long table; one for each item in a wide one


def arrange(table: Table, layout: str | None, chosen: Roles) -> Arrangement:
    if layout not in (None, "long", "wide"):
        raise InputError(f"layout must be 'long' or 'wide', not {quoted(layout)}.")
    if len(set(chosen.values())) < len(chosen):
        raise InputError("The user, item, rating and time must each have a column of their own.")
    guesses = _guess_roles(table)
    roles = {role: at for role, at in guesses.items() if at not in chosen.values()} | chosen
    if layout is None:
        is_named = {"item", "rating"} <= roles.keys() and {"user", "label"} & roles.keys()
        is_long = is_named or {"item", "rating"} & chosen.keys() or _looks_long(table, roles)
        layout = "long" if is_long else "wide"
    return _long(table, roles) if layout == "long" else _wide(table, roles, chosen)


def _guess_roles(table: Table) -> Roles:
    roles: Roles = {}
    text_columns = table.sample.text_columns
    for column, heading in enumerate(table.header or []):
        role = role_of(heading)
        if role == "rating" and role in roles and not text_columns[column]:
            # Of two, such as `score` and `rating`, the plainer name is the rating.
            if heading.casefold() == "rating" or text_columns[roles[role]]:
                roles[role] = column
        elif role:
            roles.setdefault(role, column)
    if "title" in roles and text_columns[roles["title"]]:
        roles.setdefault("item", roles["title"])
    if "time" not in roles:
        free = (column for column in range(len(table.names)) if column not in roles.values())
        times = [column for column in free if _holds_times(table, column)]
        if times and len(table.names) > 3:
            roles["time"] = times[0]
    return roles


def _holds_times(table: Table, column: int) -> bool:
    """Dates anywhere; large numbers only past the second column, where they are not ids."""
    if DATE.match(str(table.columns[column][0].as_py())):
        return True
    is_named = role_of(table.names[column]) == "time"
    if is_named and table.sample.is_text[:, column].any():
        return True
    is_large = (table.sample.numbers[:, column] >= EARLIEST_EPOCH).all()
    return bool(is_large and (column > 1 or is_named))


def _content_columns(table: Table, roles: Roles) -> list[int]:
    """All but the time and, if it only numbers the rows of three other columns, the first."""
    columns = [column for column in range(len(table.names)) if column != roles.get("time")]
    return columns[1:] if table.has_blank_corner and len(columns) > 3 else columns


def _looks_long(table: Table, roles: Roles) -> bool:
    """A long table starts with two columns of ids, which repeat, and has one of ratings."""
    columns = _content_columns(table, roles)
    is_text, numbers = table.sample.text_columns, table.sample.numbers
    numeric = [column for column in columns if not is_text[column]]
    if len(columns) < 3:  # too few for a long table, but perhaps meant as one
        return "rating" in roles
    if len(numeric) > MAX_LONG_COLUMNS:
        return False
    if len(numeric) <= 1 or {"user", "item"} <= roles.keys():
        return True
    first, second = columns[:2]
    two_ids = all(is_text[at] or (numbers[:, at] % 1 == 0).all() for at in (first, second))
    one_rating = len([column for column in numeric if column > second]) == 1
    share_distinct = len(table.columns[first].unique()) / len(table.lines)
    # A wide table names each user once, give or take a form that was sent twice.
    lists_users = share_distinct > 2 / 3 and (table.header is not None or is_text[first])
    could_be_wide = table.has_blank_corner or (lists_users and share_distinct == 1)
    if two_ids and one_rating and (not could_be_wide or "rating" in roles):
        return True
    if is_text[first] and is_text[second] and (not lists_users or "rating" in roles):
        return True
    if table.has_blank_corner and (first == 0 or is_text[0]):
        return False
    # Fractions and frequent gaps belong to ratings; one blank id is only a slip.
    leading = numbers[:, [at for at in columns[:2] if not is_text[at]]]
    not_ids = (leading % 1 > 0).any() or np.isnan(leading).sum() > leading.size / 4
    has_gaps = np.isnan(numbers[:, numeric]).mean() > 0.1
    if not_ids or (not one_rating and (lists_users or has_gaps)):
        return False
    if could_be_wide and not two_ids:
        return False
    raise AmbiguousInput(
        "Each row could be one rating (user, item, rating) or all of one user's ratings. "
        "Set layout to 'long' or 'wide'."
    )


def _long(table: Table, guesses: Roles) -> Arrangement:
    roles = {role: at for role, at in guesses.items() if role in ("user", "item", "rating", "time")}
    free = [column for column in _content_columns(table, roles) if column not in roles.values()]
    unknown_ids = [role for role in ("user", "item") if role not in roles]
    if len(free) < len(unknown_ids) + ("rating" not in roles):
        raise InputError(
            f"Ratings need a user, an item and a rating, but the columns are {listed(table.names)}."
        )
    if "rating" not in roles:
        numeric = [column for column in free if not table.sample.text_columns[column]]
        after_ids = free[len(unknown_ids) :]
        # With no numbers at all, the last column is read so that the message shows a cell.
        candidates = [column for column in numeric if column in after_ids] or numeric or free[-1:]
        if len(candidates) > 1:
            names = [table.names[column] for column in candidates]
            message = f"The ratings could be in any of the columns {listed(names)}. Set rating."
            raise AmbiguousInput(message)
        roles["rating"] = candidates[0]
        free.remove(candidates[0])
    # A column called `id` numbers the rows if there are enough others.
    others = [column for column in free if table.names[column].casefold() not in ("id", "index")]
    roles.update(
        zip(unknown_ids, others if len(others) >= len(unknown_ids) else free, strict=False)
    )
    return Arrangement("long", roles, [roles["rating"]])


def _wide(table: Table, guesses: Roles, chosen: Roles) -> Arrangement:
    is_text, numbers = table.sample.text_columns, table.sample.numbers
    roles = {role: at for role, at in chosen.items() if role in ("user", "time")}
    if "time" in guesses and _holds_times(table, guesses["time"]):  # and not a film called Time
        roles.setdefault("time", guesses["time"])
    free = [column for column in range(len(table.names)) if column not in roles.values()]
    # Ids and totals are numbers too, but not ratings.
    labels = [at for at in free[:2] if heads_row_labels(table.names[at])]
    first = numbers[:, 0]
    counts_up = (np.diff(first) > 0).all() and (first % 1 == 0).all() and len(first) > 2
    if table.has_blank_corner or (counts_up and not (numbers[:, 1:] >= first[-1]).any()):
        labels += [0] if 0 in free else []
    texts = [at for at in free if is_text[at] and not _holds_times(table, at)]
    items = [
        at
        for at in free
        if not is_text[at] and at not in labels and role_of(table.names[at]) != "summary"
    ]
    if not items:
        raise InputError(f"None of the columns {listed(table.names)} holds ratings.")
    if _first_counts_the_rest(numbers[:, items]):
        items = items[1:]
    # Text beside the ratings names the users only if every row has it: a comment does not.
    names = [at for at in texts if at < items[0] or table.sample.is_text[:, at].all()]
    named = [at for at in names if role_of(table.names[at]) in ("user", "label")]
    if candidates := named + [at for at in names if at < items[0]] + labels + names:
        roles.setdefault("user", candidates[0])
    return Arrangement("wide", roles, items)


def _first_counts_the_rest(numbers: Floats) -> bool:
    """Whether each row starts with the number of its ratings, as in the Jester files."""
    counts, rest = numbers[:, 0], numbers[:, 1:]
    for marker in (np.nan, *MARKERS):
        is_rated = ~np.isnan(rest) & (rest != marker)
        # A few ratings, or equal ones, can match the counts by chance.
        is_telling = len(counts) >= 5 and len(set(counts)) > 1
        is_off_scale = is_rated.any() and counts.max() > 2 * np.abs(rest[is_rated]).max()
        if (is_telling or is_off_scale) and (counts == is_rated.sum(axis=1)).mean() > 0.9:
            return True
    return False
