"""The `lowrank-lab` command."""

import atexit
import gc
import sys
from argparse import ArgumentError, ArgumentParser
from concurrent.futures import BrokenExecutor
from pathlib import Path

from ..errors import InputError
from ..version import __version__


def main(arguments: list[str] | None = None) -> int:
    """Exits 0 on success, and 2 with one plain line on bad input."""
    atexit.register(gc.freeze)  # or leaving takes 0.2 s, to collect what is about to vanish
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if "--version" in arguments[:1]:
            print(f"lowrank-lab {__version__}")
            return 0
        solvers, arguments = _solver_file(arguments)
        if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
            from .serve import serve

            return serve(arguments, solvers)
        if solvers:
            from ..solvers.own_file import watch

            if fault := watch(solvers).fault:
                raise InputError(fault)
        from .parser import dispatch

        dispatch(arguments)
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f"{error.filename or 'A file'}: {error.strerror or error}.")
    except (MemoryError, BrokenExecutor):
        return _refuse("The work, or one of its workers, ran out of memory or was killed.")
    except KeyboardInterrupt:
        return 130
    return 0


def _solver_file(arguments: list[str]) -> tuple[Path | None, list[str]]:
    """The file of --solvers, which goes with any command, and the other arguments."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--solvers", type=Path)
    try:
        known, rest = parser.parse_known_args(arguments)
    except ArgumentError:
        raise InputError("--solvers needs the name of a Python file.") from None
    if known.solvers and not (known.solvers.is_file() and known.solvers.suffix == ".py"):
        raise InputError(f"There is no Python file {known.solvers}.")
    return known.solvers, rest if known.solvers else arguments


def _refuse(message: str) -> int:
    print("lowrank-lab:", *message.split(), file=sys.stderr)
    return 2
