"""Code that a user wrote: telling it from a library's, and saying where it went wrong."""

import sys
import sysconfig
import traceback
from pathlib import Path
from types import CodeType

PACKAGE = __name__.rpartition(".")[0]  # `core`, or `lowrank_lab.core`
_STANDARD = Path(sysconfig.get_path("stdlib"))


def is_ours(module: str) -> bool:
    return f"{module}.".startswith(f"{PACKAGE}.")


def is_own_module(name: str | None) -> bool:
    """Whether it is a script, a notebook or a file beside them, and not an installed library."""
    if name is None or name == "__main__" or name not in sys.modules:
        return True
    file = Path(getattr(sys.modules[name], "__file__", None) or "")
    installed = {"site-packages", "dist-packages"} & set(file.parts) or _STANDARD in file.parents
    return file.suffix == ".py" and not installed and not is_ours(name)


def is_generated(code: CodeType) -> bool:
    """Whether `dataclass` wrote it into a user's class."""
    return code.co_qualname.startswith("__create_fn__")


def locate(error: BaseException) -> str:
    """The error in Python's words, after the user's last line that led to it."""
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_own_module(frame.f_globals.get("__name__")) and not is_generated(frame.f_code)
    ]
    words = str(error)
    if isinstance(error, SyntaxError):
        places, words = [(error.filename or "", error.lineno or 1)], error.msg
    what = f"{type(error).__name__}: {words}".rstrip(":. ")
    if not places:
        return f"{what}."
    file, line = places[-1]
    name = "its cell" if Path(file).parent.name.startswith("ipykernel_") else Path(file).name
    return f"{what} (line {line} of {name})."
