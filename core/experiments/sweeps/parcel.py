"""A user's code on its way to the workers, with a fingerprint that changes whenever it does."""

import dis
import hashlib
import inspect
import io
import pickle
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, Generic, TypeVar

import cloudpickle

from ...errors import InputError
from ...own_code import is_generated, is_ours, is_own_module

Contents = TypeVar("Contents")
_packing = threading.Lock()  # cloudpickle has one list of the modules that go by value


class Parcel(Generic[Contents]):
    """The user's modules travel whole: a worker may lack them, or hold an older version."""

    def __init__(self, contents: Contents) -> None:
        self._contents: Contents | None = contents
        reader = _Fingerprint()
        self.fingerprint, self._modules = reader.of(contents), reader.own_modules

    def open(self) -> Contents:
        contents: Contents = self._contents or pickle.loads(self._bytes)
        return contents

    def __getstate__(self) -> dict[str, Any]:
        return {"fingerprint": self.fingerprint, "_contents": None, "_bytes": self._bytes}

    def pack(self) -> None:
        """Now, so that a fault is met before any trial is sent."""
        self._bytes  # noqa: B018

    @cached_property
    def _bytes(self) -> bytes:
        with _packing, ExitStack() as stack:
            for name in self._modules & sys.modules.keys():
                if name not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(sys.modules[name])
                    stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            try:
                return bytes(cloudpickle.dumps(self._contents))
            except (pickle.PicklingError, TypeError) as error:
                raise InputError(
                    f"Your code uses something that cannot be sent to the workers ({error}). Make "
                    "it inside your function, or run with workers=1."
                ) from error


@cache
def our_fingerprint() -> str:
    """Of this package's source, since a version number does not change with every edit."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class _Fingerprint(pickle.Pickler):
    """Pickles a user's classes and functions as their code and all the values that it names.

    Comments, line numbers and the order in which cells were run are left out.
    """

    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer, 5)
        self.own_modules: set[str] = set()

    def of(self, value: object) -> str:
        try:
            self.dump(value)
        except Exception:  # what cannot be read may have changed, so it never matches
            return secrets.token_hex(6)
        return hashlib.sha256(our_fingerprint().encode() + self._buffer.getvalue()).hexdigest()[:12]

    def persistent_id(self, value: Any) -> Any:
        """Text goes as bytes, or equal strings would pickle otherwise than identical ones."""
        return value.encode("utf-8", "surrogatepass") + b"'" if type(value) is str else None

    def reducer_override(self, value: Any) -> Any:
        if value is tuple or (parts := self._parts(value)) is None:
            return NotImplemented
        return tuple, (), parts  # as its state, so that code may refer to itself

    def _parts(self, value: Any) -> list[Any] | None:
        if isinstance(value, CodeType):
            constants = [
                sorted(map(repr, c)) if type(c) is frozenset else c for c in value.co_consts
            ]
            return [value.co_code, value.co_names, value.co_varnames, constants]
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, type | FunctionType):
            if not self._is_own(value.__module__):
                wrapped = getattr(value, "__wrapped__", None)
                return [*_library(value.__module__), value.__qualname__, wrapped]
            return self._class(value) if isinstance(value, type) else self._function(value)
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, cached_property):
            return [value.func]
        if "__wrapped__" in dir(value):  # a static method, or a cached or compiled function
            return [type(value), value.__wrapped__]
        return None

    def _is_own(self, module: str | None) -> bool:
        if is_own := is_own_module(module):
            self.own_modules.add(module or "")
        return is_own

    def _module(self, module: ModuleType) -> list[Any]:
        if not self._is_own(module.__name__):
            return _library(module.__name__)
        return [item for item in sorted(vars(module).items()) if not item[0].startswith("__")]

    def _class(self, kind: type) -> list[Any]:
        members = [
            (name, member)
            for name, member in sorted(vars(kind).items())
            if name != "_abc_impl" and (not name.startswith("__") or _is_written(member))
        ]
        return [kind.__name__, kind.__bases__, members]

    def _function(self, function: FunctionType) -> list[Any]:
        cells, names, imported = [], set(), []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is empty
                cells.append(cell.cell_contents)
        for instruction in _instructions(function.__code__):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                names.add(instruction.argval)
            elif instruction.opname == "IMPORT_NAME":
                imported.append(_imported(instruction.argval))
        known = function.__globals__
        named = [(name, known[name]) for name in sorted(names & known.keys())]
        defaults = function.__defaults__, function.__kwdefaults__
        return [function.__code__, defaults, cells, named, imported]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_written(method: object) -> bool:
    """By the user, and not by `dataclass`."""
    return isinstance(method, FunctionType) and not is_generated(inspect.unwrap(method).__code__)


def _imported(name: str) -> ModuleType | None:
    """A module that a function imports for itself."""
    with suppress(ImportError, ValueError):
        return import_module(name) if find_spec(name) else None
    return None


def _library(module: str) -> list[Any]:
    """Enough to notice an upgrade, or a new install of the same version."""
    if is_ours(module):
        return [module.partition("core")[2]]
    version = getattr(sys.modules.get(module.partition(".")[0]), "__version__", "")
    file = getattr(sys.modules.get(module), "__file__", None)
    return [module, str(version), Path(file).stat().st_mtime_ns if file else 0]
