"""The subcommands, and the parsing of their arguments."""

import argparse
from typing import NoReturn

from ..errors import InputError
from . import complete, image, ratings, recommend, regress, reproduce, run, threshold

COMMANDS = complete, image, ratings, recommend, regress, threshold, reproduce, run


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def dispatch(arguments: list[str]) -> None:
    parser = Parser(
        "lowrank-lab",
        description="With no command, starts the app: Streamlit's flags pass through, and --class "
        "serves a class on the local network.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.declare(command)
        command.set_defaults(execute=module.execute)
    parsed = parser.parse_args(arguments)
    parsed.execute(parsed)
