"""The one decorator that turns a Python loop into machine code."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


def kernel(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Compile `function` on first use, keep the result on disk, and release the GIL in it."""
    # The core is `core` in a checkout and `lowrank_lab.core` once installed. Numba names its
    # cache files by __qualname__ and cannot load one under the other name, so keep them apart.
    function.__qualname__ = f"{function.__module__}.{function.__qualname__}"
    compiled = numba.njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)
    return cast(Callable[Arguments, Value], compiled(function))
