"""Holding some data out."""

import numpy as np
from numpy.random import Generator

from ..arrays import Flags
from .ratings import Ratings

HELD_OUT = 0.2
FEWEST_HELD_OUT = 5  # an error on fewer would mean nothing, and the data are better used to fit


def held_out(count: int, share: float, rng: Generator) -> Flags:
    """Flags for a random share of `count` things, or for none if that would be too few."""
    flags = np.zeros(count, bool)
    if (size := round(share * count)) >= FEWEST_HELD_OUT:
        flags[rng.choice(count, size, replace=False, shuffle=False)] = True
    return flags


def split(ratings: Ratings, share: float, rng: Generator) -> tuple[Ratings, Ratings]:
    """Ratings to train on, and ratings to test on."""
    test = held_out(len(ratings), share, rng)
    return ratings.subset(~test), ratings.subset(test)
