"""How good top tens are, by the held-out items that their users liked."""

import numpy as np

from ..arrays import Flags, Indices

TOP = 10
DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)


def ndcg(hits: Flags, wanted: Indices) -> float:
    """The mean gain, where a hit in place k counts 1 / log2(k + 1), as a share of the best.

    `hits` has a row for each user's list, and `wanted` counts each one's liked held-out items.
    """
    ideal = DISCOUNTS.cumsum()[np.minimum(wanted, TOP) - 1]
    return float(np.mean(hits @ DISCOUNTS[: hits.shape[1]] / ideal))


def recall(hits: Flags, wanted: Indices) -> float:
    """The mean share of a user's liked held-out items that are in the list."""
    return float(np.mean(hits.sum(axis=1) / wanted))
