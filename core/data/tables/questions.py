"""What the reader says when it stops: the cause, and the choices that would let it go on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from ...errors import InputError


class Answer(NamedTuple):
    """Give `option` this `value`, or one of the user's own if it is None."""

    option: str
    value: str | bool | int | float | None
    reason: str = ""  # ends the sentence: "if it is a rating"


Naming = Callable[[Answer], str]  # how one interface spells a choice


def as_keyword(answer: Answer) -> str:
    return answer.option if answer.value is None else f"{answer.option}={answer.value!r}"


@dataclass(frozen=True)
class Preview:
    """The first rows as they were read, and each column's role if the reader got that far."""

    names: Sequence[str]
    lines: Sequence[int]
    rows: Sequence[Sequence[str]]
    roles: Sequence[str] | None = None


class TableError(InputError):
    """A table that could not be read. A page or the command rewords it in its own terms."""

    def __init__(self, cause: str, *answers: Answer) -> None:
        super().__init__(cause, *answers)
        self.cause, self.answers = cause, answers
        self.naming: Naming = as_keyword
        self.preview: Preview | None = None

    def __str__(self) -> str:
        ways = [f"{self.naming(answer)} {answer.reason}".strip() for answer in self.answers]
        return f"{self.cause} Set {', or '.join(ways)}." if ways else self.cause

    def reworded(self, naming: Naming, opening: str = "") -> Self:
        error = type(self)(opening + self.cause, *self.answers)
        error.naming, error.preview = naming, self.preview
        return error


class AmbiguousInput(TableError):
    """A file that can be read in more than one way, and needs the user's word."""


def choose_part(names: Sequence[str], part: str | None, what: str) -> str:
    """Which sheet, variable or packed file to read."""
    if not names:
        raise InputError(f"The file has no {what} with a table in it.")
    for name in names:
        if name.strip() == part or (part is None and len(names) == 1):
            return name
    cause = f"more than one {what}" if part is None else f"no {what} {quoted(part)}"
    answers = [Answer("part", name) for name in names[:8]]
    if len(names) > len(answers):
        answers.append(Answer("part", None, f"to one of the {len(names) - 8:,} others"))
    raise AmbiguousInput(f"The file has {cause}.", *answers)


def damaged(cause: str) -> InputError:
    return InputError(f"The file is damaged or is not a table ({' '.join(cause.split())[:150]}).")


def wrong_length(line: int, found: int, expected: int) -> TableError:
    return TableError(
        f"Line {line} has {counted(found, 'cell')} where {expected} are expected. "
        "Put quotes around text that holds the separator, and mark gaps with NA.",
        Answer("lines", None, "if that line is no part of the table"),
    )


def quoted(text: object) -> str:
    """A user's text, cut to fit in a message of one line."""
    whole = str(text)
    return repr(whole if len(whole) <= 40 else whole[:40] + "...")


def listed(names: Iterable[object]) -> str:
    shown = [quoted(name) for name in names]
    return ", ".join(shown[:8]) + (f" and {len(shown) - 8:,} more" if len(shown) > 8 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
