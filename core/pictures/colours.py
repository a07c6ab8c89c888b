"""The colour space in which pictures are measured and denoised."""

import numpy as np

from ..arrays import Singles

# Brightness and two colour differences. They are orthonormal, so white noise stays white.
OPPONENT = (np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])).astype("f4")


def to_opponent(picture: Singles) -> Singles:
    return picture @ OPPONENT.T if picture.shape[2] == 3 else picture


def from_opponent(picture: Singles) -> Singles:
    return picture @ OPPONENT if picture.shape[2] == 3 else picture
