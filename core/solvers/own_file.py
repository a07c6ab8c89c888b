"""Solvers from a file that was named on the command line, read again whenever it changes."""

import hashlib
import importlib
import sys
import threading
import traceback
from pathlib import Path
from types import ModuleType

from ..errors import InputError
from ..own_code import PACKAGE, is_ours, locate
from . import SOLVERS
from .base import Solver

MODULE = "lowrank_lab_solvers"
INSTALLED = "lowrank_lab.core"


class SolverFile:
    """While it is broken, `fault` says how, and its last working solvers stay on offer."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.solvers: tuple[type[Solver], ...] = ()
        self.fault = ""
        self.stamp = ""  # of the files as they were last read
        self.loaded = ""  # and as they were when they last worked
        self._helpers: dict[str, Path] = {}  # the modules beside it that it imports
        self._lock = threading.Lock()

    def refresh(self) -> None:
        with self._lock:
            if (stamp := self._stamp()) == self.stamp:
                return
            helpers = dict(self._helpers)
            try:
                self.solvers, self.fault = self._read(), ""
            except (Exception, SystemExit) as error:
                cause = error if isinstance(error, InputError) else locate(error)
                self.fault = f"{self.path.name} cannot be loaded. {cause}"
            # The stamp from before the reading, so that a save in the meantime is not missed.
            self.stamp = stamp if helpers == self._helpers else self._stamp()
            self.loaded = self.loaded if self.fault else self.stamp

    def _stamp(self) -> str:
        digest = hashlib.sha256()
        for path in self.path, *self._helpers.values():
            try:
                digest.update(path.read_bytes())
            except OSError as error:
                digest.update(str(error).encode())
        return digest.hexdigest()

    def _read(self) -> tuple[type[Solver], ...]:
        try:
            source = self.path.read_bytes()
        except OSError as error:
            raise InputError(f"{error.strerror}.") from error
        module = sys.modules[MODULE] = ModuleType(MODULE)
        module.__file__ = str(self.path)
        self._run(source, module)
        kinds = {
            each.name: each
            for each in vars(module).values()
            if isinstance(each, type) and issubclass(each, Solver) and each.is_own()
        }
        # A class that only holds what its subclasses share is no solver itself.
        found = [
            kind
            for kind in kinds.values()
            if kind.steps is not Solver.steps or not kind.__subclasses__()
        ]
        if not found:
            raise InputError("It has no solver. One begins: class MySolver(Solver):")
        for kind in found:
            kind.made(1)
        return tuple(found)

    def _run(self, source: bytes, module: ModuleType) -> None:
        folder = self.path.parent
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
        for name in self._helpers:
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        _answer_to_installed_name()
        before = set(sys.modules)
        try:
            exec(compile(source, self.path, "exec"), vars(module))
        except BaseException as error:  # a helper that cannot be imported must be watched too
            files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
            for file in map(Path, [*files, getattr(error, "filename", None) or ""]):
                if file.parent == folder and file.suffix == ".py" and file != self.path:
                    self._helpers[file.stem] = file
            raise
        finally:
            for name in set(sys.modules) - before:
                if getattr(sys.modules.get(name), "__file__", "") == str(folder / f"{name}.py"):
                    self._helpers[name] = folder / f"{name}.py"


def _answer_to_installed_name() -> None:
    """The file imports `lowrank_lab.core`, which must be this very core and not a second copy."""
    if PACKAGE == INSTALLED:
        return
    for name, module in list(sys.modules.items()):
        if is_ours(name):
            sys.modules[INSTALLED + name.removeprefix(PACKAGE)] = module
    parent = sys.modules.setdefault("lowrank_lab", ModuleType("lowrank_lab"))
    vars(parent)["core"] = sys.modules[PACKAGE]


_watched: SolverFile | None = None


def watch(path: str | Path) -> SolverFile:
    """From now on this file's solvers are on offer in this process."""
    global _watched
    _watched = SolverFile(Path(path))
    _watched.refresh()
    return _watched


def watched() -> SolverFile | None:
    return _watched


def from_file() -> tuple[type[Solver], ...]:
    return _watched.solvers if _watched else ()


def offered() -> tuple[type[Solver], ...]:
    """Every solver that can be asked for by name."""
    return *SOLVERS, *from_file()
