"""Whether this server is one person's or a class's."""

import os

from core.capacity import ALONE, CLASS, CLASS_VARIABLE, Capacity


def capacity() -> Capacity:
    return CLASS if os.environ.get(CLASS_VARIABLE) == "1" else ALONE
