"""Which row of the responses goes with each row of the predictors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Indices
from ..data.reading import NONE, join_list, split_list
from ..data.tables.questions import counted, listed, quoted
from ..errors import InputError
from ..options import Option
from .columns import Columns

ID = Option("Id", f"The column by which rows are matched, or {NONE} to pair them in order.")
IN_ORDER = f"To pair the rows in their order, set id to {NONE}."


@dataclass(frozen=True, eq=False)
class Match:
    ids: "pd.Index[str]"  # of the predictors' rows
    partners: Indices  # for each, its row of the responses, or -1
    keys: tuple[str, ...] = ()  # columns that served as ids, so are not to be fitted
    notes: tuple[str, ...] = ()


def match_rows(x: Columns, y: Columns, given: str | None) -> Match:
    """By ids if both tables have them, and otherwise in order. `given` names the id columns."""
    if given == NONE:
        return _in_order(x, y, _own_ids(x))
    keys = split_list(given) if given else _shared_keys(x, y) if x is not y else []
    for key in keys:
        x.check(key)
        y.check(key)
    if x is y:
        return _in_order(x, y, x.ids(keys) if keys else _own_ids(x), tuple(keys))
    if keys:
        match = _by_id(x.ids(keys), y.ids(keys), tuple(keys))
        # Two columns of counts under one heading share a few values by chance.
        is_doubtful = not given and not set(keys) <= {*x.labels, *y.labels}
        if is_doubtful and 2 * (found := int((match.partners >= 0).sum())) < min(len(x), len(y)):
            raise InputError(
                f"Both tables have {listed(keys)}, but it matches only {counted(found, 'row')}. "
                f"To match by it anyway, set id to {quoted(join_list(keys))}. {IN_ORDER}"
            )
        return match
    ours, theirs = _own_ids(x), _own_ids(y)
    if ours is not None and theirs is not None and _distinct(ours) and _distinct(theirs):
        return _by_id(ours, theirs)
    # A shuffled DataFrame beside one that still has its first index, 0, 1, 2...
    first, second = x.frame.index, y.frame.index
    if not first.equals(second) and first.is_unique and set(first) == set(second):
        return _by_id(x.ids([]), y.ids([]))
    return _in_order(x, y, theirs if ours is None else ours)


def _shared_keys(x: Columns, y: Columns) -> list[str]:
    """The labels that both tables have. If those repeat, whole numbers such as a year join them."""
    shared = [str(name) for name in x.frame if name in y.frame]
    labels = [name for name in shared if name in x.labels or name in y.labels]
    labels = labels or [name for name in shared if x.frame[name].dtype.kind not in "biuf"]
    # Where one table has no column of its own, the headings are only alike: x1, x2...
    if len(shared) == min(x.frame.shape[1], y.frame.shape[1]):
        return labels
    whole = [name for name in shared if name not in labels and _is_whole(x.frame[name])]
    for keys in (labels[:1], labels, [*labels, *whole[:1]], [*labels, *whole]):
        if keys and _distinct(x.ids(keys)) and _distinct(y.ids(keys)):
            return keys
    return labels


def _is_whole(column: "pd.Series[float]") -> bool:
    return column.dtype.kind in "iuf" and bool((column.dropna() % 1 == 0).all())


def _own_ids(table: Columns) -> "pd.Index[str] | None":
    if table.labels:
        return table.ids(list(table.labels)[:1])
    return None if isinstance(table.frame.index, pd.RangeIndex) else table.ids([])


def _distinct(ids: "pd.Index[str]") -> bool:
    return ids[ids != ""].is_unique


def _in_order(
    x: Columns, y: Columns, ids: "pd.Index[str] | None", keys: tuple[str, ...] = ()
) -> Match:
    if len(x) != len(y):
        raise InputError(
            f"The predictors have {len(x)} rows, but the responses {len(y)}, and there are no ids "
            "to match them by."
        )
    rows = np.arange(len(x))
    return Match(pd.Index((rows + 1).astype(str), name="row") if ids is None else ids, rows, keys)


def _by_id(ours: "pd.Index[str]", theirs: "pd.Index[str]", keys: tuple[str, ...] = ()) -> Match:
    if ours.equals(theirs):
        return Match(ours, np.arange(len(ours)), keys)
    for ids, noun in ((ours, "predictors"), (theirs, "responses")):
        if not _distinct(ids):
            twice = ids[ids.duplicated() & (ids != "")][0]
            raise InputError(
                f"The {noun} have two rows whose {ids.name} is {quoted(twice)}, so the tables "
                f"cannot be matched by it. {IN_ORDER}"
            )
    named = np.flatnonzero(theirs != "")
    partners = np.append(named, -1)[theirs[named].get_indexer(ours)]
    if not (found := int((partners >= 0).sum())):
        raise InputError(
            f"The tables have no id in common: the predictors start with {quoted(ours[0])}, and "
            f"the responses with {quoted(theirs[0])}. {IN_ORDER}"
        )
    notes = [f"Matched {counted(found, 'row')} by {quoted(str(ours.name))}."]
    if spare := len(theirs) - found:
        notes.append(f"Left out {counted(spare, 'row')} of responses with no predictors to match.")
    return Match(ours, partners, keys, tuple(notes))
