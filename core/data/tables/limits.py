"""Refuses a table that is larger than the capacity which the reader was given."""

from ...capacity import Capacity
from ...errors import InputError

MAX_LINE_BYTES = 1 << 24


def most_bytes(room: Capacity) -> int:
    """Of a file, and of what it unpacks to."""
    return int(room.unpacked_megabytes * 10**6)


def check_shape(rows: int, columns: int, room: Capacity) -> None:
    """Ratings take several cells each, so cells are limited by the bytes that they will fill."""
    most_columns = min(100_000, max(room.values // 25, 100))  # each costs kilobytes, however short
    if columns > most_columns:
        raise InputError(f"This has {columns:,} columns; the limit is {most_columns:,}.")
    check_bytes(8 * rows * columns, room)


def check_count(count: int, what: str, room: Capacity) -> None:
    if count > room.values:
        raise InputError(f"This has {count:,} {what}; the limit is {room.values:,}.")


def check_bytes(size: int, room: Capacity) -> None:
    if size > (most := most_bytes(room)):
        raise InputError(f"The file is, or unpacks to, more than the limit of {most:,} bytes.")
