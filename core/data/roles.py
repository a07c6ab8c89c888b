"""Turns a change of one column's role into the reading options that bring it about."""

from collections.abc import Sequence

from .reading import LEFT_OUT
from .tables.spans import as_spans

MATRIX_ROLES = ("value", "label", LEFT_OUT)
RATINGS_ROLES = ("user", "item", "rating", "time", LEFT_OUT)
ROLE_OPTIONS = ("user", "item", "rating", "time", "label", "value", "left_out", "row_labels")

Options = dict[str, str | None]


def matrix_options(roles: Sequence[str], column: int, role: str) -> Options:
    changed = [role if at == column else each for at, each in enumerate(roles)]
    return _spelt_out(changed, MATRIX_ROLES) | {"row_labels": None}


def ratings_options(roles: Sequence[str], column: int, role: str) -> Options:
    """A role that only one column can have is swapped with the column that had it."""
    was_long = "user" in roles and "item" in roles
    is_single = role in ("user", "item", "time") or (role == "rating" and was_long)
    # In a wide table a column of names makes no item, so there it is left out instead.
    in_return = roles[column] if was_long else LEFT_OUT
    changed = [in_return if is_single and each == role else each for each in roles]
    changed[column] = role
    options = _spelt_out(changed, RATINGS_ROLES) | {"layout": None}
    if was_long:  # it needs a user and an item, so the reader looks for one that is now lacking
        options |= {each: None for each in ("user", "item") if each not in changed}
    elif "user" in changed and "item" in changed:  # it has become long, with the rating to be found
        options |= {"rating": None, "layout": "long"}
    else:
        options["layout"] = "wide"
    return options


def _spelt_out(roles: Sequence[str], every: Sequence[str]) -> Options:
    return {
        role.replace(" ", "_"): as_spans(at + 1 for at, each in enumerate(roles) if each == role)
        for role in every
    }
