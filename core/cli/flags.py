"""Flags made from the declared options, and progress on standard error."""

import filecmp
import shlex
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from ..data.reading import Reading
from ..data.tables.questions import Answer, TableError
from ..errors import InputError
from ..options import Configurable, Declared, declared
from ..progress import progress as progress
from ..running.run import Limits
from ..solvers.own_file import offered

Content = TypeVar("Content")


def add_solver_flags(parser: ArgumentParser, kinds: set[str], *more: type[Configurable]) -> None:
    solvers = [kind for kind in offered() if kinds & set(kind.handles)]
    names = ", ".join(["auto", *(kind.name for kind in solvers)])
    parser.add_argument("--solver", default="auto", metavar="NAME", help=names)
    parser.add_argument("--seed", type=int, default=0, help="decides every random choice")
    owners: list[type[Configurable]] = [*solvers, Limits, *more]
    fields = {
        # A user's option may be called anything, so its flag has the solver's name in front.
        f"--{kind.name}.{name}" if kind.is_own() else "--" + name.replace("_", "-"): field
        for kind in owners
        for name, field in declared(kind).items()
    }
    group = parser.add_argument_group("options, for the solvers that have them")
    for flag, field in fields.items():
        group.add_argument(flag, dest=f"option_{field.name}", metavar="X", help=describe(field))


def describe(field: Declared) -> str:
    return f"{field.option.help or field.option.label} ({field.allowed})".replace("%", "%%")


def given(arguments: Namespace, prefix: str = "option_") -> dict[str, Any]:
    """The flags of one group that were used. They are checked where they are declared."""
    flags = vars(arguments).items()
    return {k.removeprefix(prefix): v for k, v in flags if k.startswith(prefix) and v is not None}


def add_reading_flags(parser: ArgumentParser, kind: type[Reading], second: str = "") -> None:
    """A second file, such as "test", has the same flags with its name in front."""
    if second:
        note = f"Each flag above, as --{second}-part and so on. By default they are as above."
        group = parser.add_argument_group(f"how the {second} file is read", note)
    else:
        note = "Columns go by name, or by position as in 1,4-9."
        group = parser.add_argument_group("how the file is read, if not as it seems", note)
    for name, field in declared(kind).items():
        group.add_argument(
            _reading_flag(name, second),
            dest=f"{second or 'file'}_reads_{name}",
            help=SUPPRESS if second else field.option.help,
            metavar="true|false" if field.number is bool else "|".join(field.words) or "X",
            nargs="?" if field.number is bool else None,
            const="true" if field.number is bool else None,
        )


def read_as_flagged(
    reader: Callable[..., Content],
    path: Path,
    arguments: Namespace,
    second: str = "",
    first: Path | None = None,
    /,
    **more: Any,
) -> Content:
    """Reads a file as its flags say. A message then names flags, not keywords.

    A second file is read as the `first` is, except where its own flags say otherwise.
    """

    def as_flag(answer: Answer) -> str:
        flag, value = _reading_flag(answer.option, second), answer.value
        text = str(value).lower() if isinstance(value, bool) else str(value)
        joint = "=" if text.startswith("-") else " "
        return flag if value is None else flag + joint + shlex.quote(text)

    options = more | given(arguments, "file_reads_")
    if first and path.is_file() and filecmp.cmp(first, path, shallow=False):
        options |= {"part": None, "lines": None}  # or it would be the very same table again
    if second:
        options |= given(arguments, f"{second}_reads_")
    try:
        return reader(path, **options)
    except TableError as error:
        raise error.reworded(as_flag, f"In the {second} file: " if second else "") from error


def _reading_flag(option: str, second: str) -> str:
    return "--" + f"{second}_{option}".strip("_").replace("_", "-")


def pairs(texts: Iterable[str]) -> dict[str, Any]:
    """From KEY=VALUE arguments. The lists of a scene are separated by commas."""
    settings: dict[str, Any] = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"A setting looks like matrix.rank=5, not {text}.")
        settings[key] = value.split(",") if key in ("rivals", "predictors", "responses") else value
    return settings


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def as_lines(facts: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        return (
            "too few to tell"
            if value is None
            else f"{value:.4g}"
            if isinstance(value, float)
            else str(value)
        )

    width = max(map(len, facts)) + 2
    return "\n".join(
        f"{name.replace('_', ' '):{width}}{shown(value)}" for name, value in facts.items()
    )
