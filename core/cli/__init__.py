"""The `lowrank-lab` command."""

import atexit
import gc
import sys
from concurrent.futures import BrokenExecutor

from ..errors import InputError


def main(arguments: list[str] | None = None) -> int:
    """Exits 0 on success, and 2 with one plain line on bad input."""
    atexit.register(gc.freeze)  # or leaving takes 0.2 s, to collect what is about to vanish
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
            from .serve import serve

            return serve(arguments)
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


def _refuse(message: str) -> int:
    print("lowrank-lab:", *message.split(), file=sys.stderr)
    return 2
