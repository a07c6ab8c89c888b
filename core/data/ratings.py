"""Ratings of items by users, held sparsely, and an account of how they were read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..arrays import Flags, Floats, Indices, Shape
from ..errors import InputError
from .tables.limits import check_count, listed, quoted

if TYPE_CHECKING:
    import pandas as pd

Layout = Literal["long", "wide"]  # a row for each rating, or a row for each user


@dataclass(frozen=True)
class Report:
    """What the reader made of a table. Columns go by name, or by position from 1 if unnamed."""

    layout: Layout = "long"
    columns: tuple[str, ...] = ()
    user: str | None = None
    item: str | None = None
    rating: str | None = None
    time: str | None = None
    ignored: tuple[str, ...] = ()
    repeats: int = 0  # earlier ratings dropped in favour of a later one
    skipped_rows: int = 0  # rows without a rating, and rows of totals

    def sentences(self) -> list[str]:
        said = []
        if self.layout == "wide":
            users = f"named in {_column(self.user)}" if self.user else "numbered from 1"
            said.append(f"Read a row for each user, {users}, and a column for each item.")
        elif self.columns:
            said.append(
                f"Read a row for each rating: users in {_column(self.user)}, "
                f"items in {_column(self.item)} and ratings in {_column(self.rating)}."
            )
        if self.ignored:
            said.append(f"Columns not used: {listed(self.ignored)}.")
        if self.repeats:
            order = f"latest by {_column(self.time)}" if self.time else "last"
            dropped = _counted(self.repeats, "repeated rating")
            said.append(f"Dropped {dropped}; the {order} counts.")
        if self.skipped_rows:
            said.append(f"Skipped {_counted(self.skipped_rows, 'row')} with no user's rating.")
        return said


@dataclass(frozen=True, eq=False)
class Ratings:
    """User `users[rows[k]]` gave item `items[cols[k]]` the rating `values[k]`. No pair repeats."""

    rows: Indices
    cols: Indices
    values: Floats
    users: pd.Index[str]
    items: pd.Index[str]
    titles: Mapping[str, str] = field(default_factory=dict)  # by item id
    report: Report | None = None

    @property
    def shape(self) -> Shape:
        return len(self.users), len(self.items)

    def __len__(self) -> int:
        return len(self.values)

    def subset(self, which: Indices | Flags | slice) -> Ratings:
        """Some of the ratings. Users and items keep their codes, even those left with none."""
        return replace(
            self, rows=self.rows[which], cols=self.cols[which], values=self.values[which]
        )

    @classmethod
    def from_columns(cls, users: Any, items: Any, values: Any, times: Any = None) -> Ratings:
        """From sequences of one length. Of a repeated pair the latest counts, or else the last."""
        from .ids import encode_ids
        from .repeats import latest_of_each

        try:
            values = np.array(values, np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"Ratings must be numbers ({error}).") from error
        columns = [users, items] if times is None else [users, items, times]
        if any(values.shape != (len(column),) for column in columns):
            raise InputError("Users, items, ratings and times must be sequences of one length.")
        if not len(values):
            raise InputError("There are no ratings.")
        check_count(len(values), "ratings")
        if not (finite := np.isfinite(values)).all():
            first = finite.argmin()
            raise InputError(f"Rating {first + 1} is {values[first]}, not a finite number.")

        rows, user_ids = encode_ids(users, "user")
        cols, item_ids = encode_ids(items, "item")
        keep = latest_of_each(rows.astype(np.int64) * len(item_ids) + cols, times)
        report = Report(time=None if times is None else "time", repeats=int((~keep).sum()))
        ratings = cls(rows, cols, values, user_ids, item_ids, report=report)
        return ratings.subset(keep) if report.repeats else ratings

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, **choices: Any) -> Ratings:
        """From a long or wide frame, with `read_ratings`' layout, column and `missing` options."""
        from .ratings_table import ratings_from_table
        from .tables.stored import from_frame

        return ratings_from_table(from_frame(frame, with_index=True), **choices)


def _column(name: str | None) -> str:
    position = str(name).removeprefix("column ")
    return f"column {position if position.isdecimal() else quoted(name)}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
