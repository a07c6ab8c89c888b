"""Whether the samples are spread as if at random, or keep to bands, blocks and cliques."""

import numpy as np
from numpy.random import Generator

from ..linalg.lowrank import LowRank
from ..linalg.maps import Sum
from ..linalg.sparse import Sparse
from ..linalg.svd import truncated_svd
from .entries import Entries
from .problem import Problem

SLACK = 1.25  # a small random pattern can pass its expected value by this much
BOUNDS = 0.25, 0.95  # below the one any pattern will do, and at 1 it falls apart


def is_well_mixed(problem: Problem, rng: Generator) -> bool:
    """Whether the pattern's second singular value is no larger than a random pattern's.

    That is what the theory of completion asks, and what a start from one SVD relies on.
    """
    entries = problem.operator
    if not isinstance(entries, Entries) or not entries.has_holes:
        return True
    pattern, roots = entries.pattern, [np.sqrt(degrees) for degrees in entries.degrees]
    scaled = Sparse(pattern, 1 / (roots[0][pattern.rows] * roots[1][pattern.cols]))
    first = LowRank(roots[0][:, None], roots[1][:, None])
    second = truncated_svd(Sum(scaled, -1 / entries.size, first), 1, rng, tolerance=0.02).values[0]
    m, n = (np.count_nonzero(each) for each in roots)
    variance = max(1 - entries.size / (m * n), 0) / entries.size
    expected = np.sqrt(variance) * (np.sqrt(m) + np.sqrt(n))
    return bool(second <= np.clip(SLACK * expected, *BOUNDS))
