"""How much memory an object keeps alive."""

import gc
import sys
from threading import Thread
from types import FunctionType, ModuleType

import numpy as np


def weight(root: object) -> int:
    """In bytes. It follows every reference, so a new kind of run or job needs no accounting."""
    seen, waiting, total = {id(root): root}, [root], 0
    while waiting:
        thing = waiting.pop()
        total += sys.getsizeof(thing, 0) if type(thing) in _PLAIN else 0
        for part in _parts(thing):
            if id(part) not in seen and not isinstance(part, type | ModuleType | Thread):
                seen[id(part)] = part
                waiting.append(part)
    return total


_PLAIN = {np.ndarray, bytes, str, float, list, tuple, dict}  # an array counts only data of its own


def _parts(thing: object) -> list[object]:
    if isinstance(thing, np.ndarray):
        return [thing.base]
    if isinstance(thing, FunctionType):  # not its globals, which lead to everything
        return list(thing.__closure__ or ())
    return gc.get_referents(thing)
