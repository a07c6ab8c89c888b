"""Each pixel's median over the frames in which it is known."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Real = TypeVar("Real", bound=np.floating[Any])


def quantile(stack: NDArray[Real], share: float = 0.5) -> NDArray[Real]:
    """Along the first axis, leaving NaN out. One sort is many times quicker than `nanquantile`."""
    ordered = stack.reshape(len(stack), -1).T.copy()
    ordered.sort()
    counts = len(stack) - np.count_nonzero(np.isnan(stack), axis=0).ravel()
    places, rows = share * np.maximum(counts - 1, 0), np.arange(len(ordered))
    middle = ordered[rows, places.astype(int)] + ordered[rows, np.ceil(places).astype(int)]
    return np.asarray(middle / 2, stack.dtype).reshape(stack.shape[1:])


def middle(values: NDArray[Real]) -> float:
    return float(np.sort(values)[len(values) // 2]) if len(values) else 1.0
