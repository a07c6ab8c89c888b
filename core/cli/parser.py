"""The subcommands, and the parsing of their arguments."""

import argparse
from typing import NoReturn

from ..errors import InputError
from ..version import __version__
from . import (
    complete,
    image,
    ratings,
    recommend,
    regress,
    reproduce,
    run,
    site,
    threshold,
    tomography,
    video,
)

COMMANDS = (
    complete,
    image,
    video,
    ratings,
    recommend,
    regress,
    tomography,
    threshold,
    reproduce,
    run,
    site,
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def dispatch(arguments: list[str]) -> None:
    parser = Parser(
        "lowrank-lab",
        description="With no command, starts the app: Streamlit's flags pass through, and --class "
        "serves a class on the local network.",
    )
    # For the help alone: both are dealt with before this module is imported.
    parser.add_argument("--version", action="version", version=f"lowrank-lab {__version__}")
    parser.add_argument(
        "--solvers", metavar="FILE.py", help="offer your own solvers, in the app or to a command"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.declare(command)
        command.set_defaults(execute=module.execute)
    parsed = parser.parse_args(arguments)
    parsed.execute(parsed)
