"""An account of how a table of ratings was read."""

from dataclasses import dataclass
from typing import Literal

from .tables.questions import Preview, counted, listed, quoted

Layout = Literal["long", "wide"]  # a row for each rating, or a row for each user


@dataclass(frozen=True)
class Report:
    """Columns go by name, or by position from 1 if unnamed."""

    layout: Layout = "long"
    columns: tuple[str, ...] = ()
    user: str | None = None
    item: str | None = None
    rating: str | None = None
    time: str | None = None
    ignored: tuple[str, ...] = ()
    repeats: int = 0  # earlier ratings dropped in favour of a later one
    skipped_rows: int = 0  # rows without a rating
    implicit: bool = False
    notes: tuple[str, ...] = ()  # whatever else was assumed
    preview: Preview | None = None

    def sentences(self) -> list[str]:
        said = [self._arrangement()] if self.columns else []
        if self.implicit:
            said.append("There are no ratings, so this is taken as who chose what.")
        said += self.notes
        if self.ignored:
            said.append(f"Columns not used: {listed(self.ignored)}.")
        if self.repeats and self.implicit:
            said.append(f"Merged {counted(self.repeats, 'repeated choice')}.")
        elif self.repeats:
            order = f"latest by {_column(self.time)}" if self.time else "last"
            said.append(f"Dropped {counted(self.repeats, 'repeated rating')}; the {order} counts.")
        if self.skipped_rows:
            lacking = "choice" if self.implicit else "rating"
            said.append(f"Skipped {counted(self.skipped_rows, 'row')} with no {lacking}.")
        return said

    def _arrangement(self) -> str:
        users, items = _column(self.user), _column(self.item)
        if self.layout == "wide" and self.item:
            return f"Read a row for each item, named in {items}, and a column for each user."
        if self.layout == "wide":
            named = f"named in {users}" if self.user else "numbered from 1"
            return f"Read a row for each user, {named}, and a column for each item."
        if self.implicit:
            return f"Read a row for each choice: users in {users} and items in {items}."
        return (
            f"Read a row for each rating: users in {users}, "
            f"items in {items} and ratings in {_column(self.rating)}."
        )


def _column(name: str | None) -> str:
    position = str(name).removeprefix("column ")
    return f"column {position if position.isdecimal() else quoted(name)}"
