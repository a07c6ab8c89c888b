"""Decodes a file in a process of its own, with a cap on its memory.

SciPy's readers crash on damaged files, and Calamine and PyArrow allocate whatever a file asks for.
Neither can be caught in the process where it happens.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable

from ...capacity import Capacity
from ...errors import InputError
from . import decoders
from .questions import damaged

# Otherwise these libraries reserve memory that they never use, and it counts against the cap.
FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
BYTES_TO_START = 300_000_000 + 16_000_000 * (os.cpu_count() or 1)  # a thread's stack for each core
BYTES_PER_VALUE = 128
MOST_EXPANSION = 4000  # zip's best is about 1,000 to 1, and decoding makes copies


def decode_apart(
    decoder: Callable[..., decoders.Decoded], data: bytes, room: Capacity, *arguments: object
) -> decoders.Decoded:
    memory = min(BYTES_PER_VALUE * room.values, MOST_EXPANSION * len(data))
    ended = subprocess.run(
        [sys.executable, "-P", decoders.__file__, decoder.__name__, str(BYTES_TO_START + memory)],
        input=pickle.dumps((data, arguments)),
        capture_output=True,
        env=os.environ | FRUGAL,
    )
    if ended.returncode:
        raise InputError(
            "The file is damaged, or unpacks to more than the limit of memory for its size. "
            "Delete any cells far outside the table, or save it as CSV."
        )
    answer: decoders.Decoded | str = pickle.loads(ended.stdout)
    if isinstance(answer, str):
        raise damaged(answer)
    return answer
