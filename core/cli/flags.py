"""Flags made from the declared options, and progress on standard error."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError
from ..options import Configurable, Declared, declared
from ..running.run import Limits
from ..solvers import SOLVERS


def add_solver_flags(parser: ArgumentParser, kinds: set[str], *more: type[Configurable]) -> None:
    solvers = [kind for kind in SOLVERS if kinds & set(kind.handles)]
    names = ", ".join(["auto", *(kind.name for kind in solvers)])
    parser.add_argument("--solver", default="auto", metavar="NAME", help=names)
    parser.add_argument("--seed", type=int, default=0, help="decides every random choice")
    fields = {name: f for kind in (*solvers, Limits, *more) for name, f in declared(kind).items()}
    group = parser.add_argument_group("options, for the solvers that have them")
    for name, field in fields.items():
        flag = "--" + name.replace("_", "-")
        group.add_argument(flag, dest=f"option_{name}", metavar="X", help=describe(field))


def describe(field: Declared) -> str:
    return f"{field.option.help or field.option.label} ({field.allowed})".replace("%", "%%")


def given(arguments: Namespace, prefix: str = "option_") -> dict[str, Any]:
    """The flags of one group that were used. They are checked where they are declared."""
    flags = vars(arguments).items()
    return {k.removeprefix(prefix): v for k, v in flags if k.startswith(prefix) and v is not None}


def add_table_flags(parser: ArgumentParser, *more: str) -> None:
    group = parser.add_argument_group("reading a file that is ambiguous")
    for name in ("decimal", "encoding", "part", *more):
        group.add_argument(f"--{name}", dest=f"file_{name}", metavar="X")
    group.add_argument("--header", dest="file_header", metavar="true|false", type=_truth)


def _truth(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(text)
    return text.lower() == "true"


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


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and nothing in a log."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)


def as_lines(facts: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        return (
            "too few to tell"
            if value is None
            else f"{value:.4g}"
            if isinstance(value, float)
            else str(value)
        )

    return "\n".join(f"{name.replace('_', ' '):14}{shown(value)}" for name, value in facts.items())
