"""The colour space in which pictures are measured and denoised."""

import numpy as np

from ..arrays import Singles

# Brightness and two colour differences. They are orthonormal, so white noise stays white.
OPPONENT = (np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])).astype("f4")


def to_opponent(picture: Singles) -> Singles:
    return picture @ OPPONENT.T if picture.shape[2] == 3 else picture


def from_opponent(picture: Singles) -> Singles:
    return picture @ OPPONENT if picture.shape[2] == 3 else picture


def given_back(removed: Singles, strength: float, colour_strength: float) -> Singles:
    """The part of the noise that strengths below 1 leave in the picture."""
    strengths = strength * np.array([1, colour_strength, colour_strength])[: removed.shape[2]]
    return from_opponent((1 - np.minimum(strengths, 1, dtype=np.float32)) * to_opponent(removed))
