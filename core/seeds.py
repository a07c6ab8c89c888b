"""Random numbers. Each purpose has a stream of its own, so changing one leaves the others alone."""

from numbers import Integral

import numpy as np

from .errors import InputError


def stream(seed: int, purpose: str) -> np.random.Generator:
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed}.")
    return np.random.default_rng([seed, *purpose.encode()])
