"""Ratings of items by users, held sparsely."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Flags, Floats, Indices, Shape
from ..capacity import ALONE, Capacity
from ..errors import InputError
from .ratings_report import Report
from .reading import RatingsReading
from .tables.limits import check_count
from .tables.questions import counted

if TYPE_CHECKING:  # pandas is slow to import, so all that needs it is imported where it is used
    import pandas as pd

    from .tables.table import Table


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
    implicit: bool = False  # only who chose what is known, and every value is 1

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

    def summary(self) -> str:
        (users, items), values = self.shape, self.values
        what = counted(len(self), "choice" if self.implicit else "rating")
        span = "" if self.implicit else f" from {values.min():g} to {values.max():g},"
        return (
            f"{what}{span} by {counted(users, 'user')} of {counted(items, 'item')}: "
            f"{len(self) / (users * items):.2%} of the matrix."
        )

    @classmethod
    def from_columns(
        cls,
        users: Any,
        items: Any,
        values: Any = None,
        times: Any = None,
        day_first: bool | None = None,
    ) -> Ratings:
        """From sequences of one length. Of a repeated pair the latest counts, or else the last.

        Without values, it is who chose what.
        """
        from .ids import encode_ids
        from .repeats import latest_of_each

        implicit = values is None
        try:
            values = np.ones(len(users)) if implicit else np.array(values, np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"Ratings must be numbers ({error}).") from error
        columns = [users, items] if times is None else [users, items, times]
        if any(values.shape != (len(column),) for column in columns):
            raise InputError("Users, items, ratings and times must be sequences of one length.")
        if not len(values):
            raise InputError("There are no ratings.")
        check_count(len(values), "ratings", ALONE)
        if not (finite := np.isfinite(values)).all():
            first = finite.argmin()
            raise InputError(f"Rating {first + 1} is {values[first]}, not a finite number.")

        rows, user_ids = encode_ids(users, "user")
        cols, item_ids = encode_ids(items, "item")
        keep = latest_of_each(rows.astype(np.int64) * len(item_ids) + cols, times, day_first)
        time = None if times is None else "time"
        report = Report(time=time, repeats=int((~keep).sum()), implicit=implicit)
        ratings = cls(rows, cols, values, user_ids, item_ids, report=report, implicit=implicit)
        return ratings.subset(keep) if report.repeats else ratings

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, **options: Any) -> Ratings:
        """From a long or wide frame, with the options of `RatingsReading`."""
        from .tables.reader import as_table, select_lines
        from .tables.stored import from_frame

        reading = RatingsReading.from_options(options)
        sheet = select_lines(from_frame(frame, with_index=True), reading)
        return cls.from_table(as_table(sheet, reading, ALONE), reading, ALONE)

    @classmethod
    def from_table(cls, table: Table, reading: RatingsReading, room: Capacity) -> Ratings:
        from .ratings_layout import arrange
        from .ratings_table import extract
        from .tables.columns import role_list
        from .tables.table import previewing

        if not len(table.lines):
            raise InputError("There are no ratings.")
        plan = arrange(table, reading)
        with previewing(plan.table, role_list(table, plan.roles)):
            users, items, values, times, titles, report = extract(plan, reading.implicit)
            check_count(len(users), "ratings", room)
            ratings = cls.from_columns(users, items, values, times, reading.day_first)
        report = replace(report, repeats=len(users) - len(ratings))
        return replace(ratings, titles=titles, report=report)
