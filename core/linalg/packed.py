"""Symmetric k x k matrices kept as their lower triangles, row after row."""

from math import isqrt

import numpy as np

from ..arrays import Floats


def pair_products(factor: Floats) -> Floats:
    """Each row's outer product with itself, packed."""
    first, second = np.tril_indices(factor.shape[1])
    return factor[:, first] * factor[:, second]


def unpack(packed: Floats) -> Floats:
    """The symmetric matrices that lie along the last axis."""
    index = np.arange(isqrt(2 * packed.shape[-1]))
    larger, smaller = np.maximum.outer(index, index), np.minimum.outer(index, index)
    return packed[..., larger * (larger + 1) // 2 + smaller]


def diagonals(packed: Floats) -> Floats:
    """The diagonals of the matrices that lie along the last axis."""
    return packed[..., np.arange(1, isqrt(2 * packed.shape[-1]) + 1).cumsum() - 1]
