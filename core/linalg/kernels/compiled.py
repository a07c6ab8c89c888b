"""The one decorator that turns a Python loop into machine code."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

# Numba notices a change only in a kernel's own file, and kernels in other files call these.
_SHARED = [Path(__file__).with_name(f"{n}.py") for n in ("lanes", "small_eigen", "small_product")]
_VERSION = zlib.crc32(b"".join(path.read_bytes() for path in _SHARED))


def kernel(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Compile `function` on first use, keep the result on disk, and release the GIL in it."""
    # The core is `core` in a checkout and `lowrank_lab.core` once installed. Numba names its
    # cache files by __qualname__ and cannot load one under the other name, so keep them apart.
    function.__qualname__ = f"{function.__module__}.{_VERSION:x}.{function.__qualname__}"
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # no folder can be written, so each start compiles afresh
        compiled.enable_caching()
    return cast(Callable[Arguments, Value], compiled)
