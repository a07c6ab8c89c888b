"""Lines or columns chosen by number, as in 1,4-9,12-."""

import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from ...arrays import Flags
from ..reading import NONE, split_list
from .questions import Answer, TableError, quoted


def parse_span(text: str, last: int) -> range | None:
    """The numbers up to `last` that 4, 4-9, 4- or -9 stands for; None for any other text."""
    if not (match := re.fullmatch(r"(\d{0,12}) *(-?) *(\d{0,12})", text)) or text == "-":
        return None
    start, dash, stop = match.groups()
    if not dash and stop:
        return None
    end = int(stop or last) if dash else int(start)
    return range(max(int(start or 1), 1), min(end, last) + 1)


def chosen_lines(text: str, last: int) -> Flags:
    """A flag for each line number from 0 to `last`."""
    flags = np.zeros(last + 1, bool)
    for entry in split_list(text):
        if (span := parse_span(entry, last)) is None:
            raise TableError(
                f"{quoted(entry)} is no range of lines.",
                Answer("lines", None, "to numbers such as 5-40 or 1,4-"),
            )
        flags[span.start : span.stop] = True
    if not flags.any():
        cause = f"The file ends at line {last:,}, so {quoted(text)} chooses nothing."
        raise TableError(cause, Answer("lines", None, "again"))
    return flags


def as_spans(numbers: Iterable[int]) -> str:
    """The shortest text for some rising numbers, so that a link stays short."""
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    return ",".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans) or NONE
