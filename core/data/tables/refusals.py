"""When the reader stops: a file is too large, or can be read in more than one way."""

from collections.abc import Iterable, Sequence

from ...capacity import capacity
from ...errors import InputError

MAX_VALUES = capacity().values  # ratings, or cells of a matrix
MAX_BYTES = capacity().unpacked_megabytes * 10**6  # of a file, and of what it unpacks to


class AmbiguousInput(InputError):
    """A file that needs the user's word: one of `choices` for the keyword `option`."""

    def __init__(self, message: str, option: str = "", choices: Sequence[object] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)


def check_count(count: int, what: str) -> None:
    if count > MAX_VALUES:
        raise InputError(f"This has {count:,} {what}; the limit is {MAX_VALUES:,}.")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is, or unpacks to, more than the limit of {MAX_BYTES:,} bytes.")


def quoted(text: object) -> str:
    """A user's text, cut to fit in a message of one line."""
    whole = str(text)
    return repr(whole if len(whole) <= 40 else whole[:40] + "...")


def listed(names: Iterable[object]) -> str:
    shown = [quoted(name) for name in names]
    return ", ".join(shown[:8]) + (f" and {len(shown) - 8:,} more" if len(shown) > 8 else "")
