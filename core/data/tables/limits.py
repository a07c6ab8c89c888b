"""When the reader stops: a file is too large, or can be read in more than one way."""

from collections.abc import Iterable, Sequence

from ...capacity import capacity
from ...errors import InputError

MAX_VALUES = capacity().values  # ratings, or cells of a matrix
MAX_BYTES = capacity().unpacked_megabytes * 10**6  # of a file, and of what it unpacks to
MAX_LINE_BYTES = 1 << 24
MAX_COLUMNS = min(100_000, MAX_VALUES // 25)  # each costs kilobytes, however short it is


class AmbiguousInput(InputError):
    """A file that needs the user's word. The message names the option that settles it."""


def choose_part(names: Sequence[str], part: str | None, what: str) -> str:
    """Which sheet, variable or packed file to read."""
    if part is not None and part in names:
        return part
    if not names:
        raise InputError(f"The file has no {what} with a table in it.")
    if part is None and len(names) == 1:
        return names[0]
    cause = f"more than one {what}" if part is None else f"no {what} {quoted(part)}"
    raise AmbiguousInput(f"The file has {cause}. Set part to one of {listed(names)}.")


def damaged(cause: str) -> InputError:
    return InputError(f"The file is damaged or is not a table ({' '.join(cause.split())[:150]}).")


def wrong_length(line: int, found: int, expected: int) -> InputError:
    advice = "Put quotes around text that holds the separator, and mark gaps with NA."
    return InputError(f"Line {line} has {found} cells where {expected} are expected. {advice}")


def check_shape(rows: int, columns: int) -> None:
    """Ratings take several cells each, so cells are limited by the bytes that they will fill."""
    if columns > MAX_COLUMNS:
        raise InputError(f"This has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    check_bytes(8 * rows * columns)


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
