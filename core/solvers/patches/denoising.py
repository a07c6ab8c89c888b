"""The passes that take noise out."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from ...arrays import Flags, Singles
from ...pictures.clipping import ClippedNoise
from ...pictures.colours import from_opponent
from .passes import Pass

# Large patches first, which can be matched through heavy noise; then small ones, for the detail.
PASSES = (
    Pass(10, 8, together=False),
    Pass(9, 6, together=False),
    Pass(8, 6, together=False),
    Pass(7, 5, together=False),
    Pass(6, 5, together=False),
    Pass(6, 4),
    Pass(5, 4),
    Pass(4, 4),
)
FEEDBACK = 0.13  # of what has been taken out is put back before each pass
FIRST_CUT, LATER_CUT = 0.66, 0.39  # of the noise edge: the passes share the work
LEAST_LEFT = 0.1  # of the noise's variance is taken to be still there
AVERAGED = 3


def denoise(
    noisy: Singles, known: Flags, sigma: float, clipped: bool, largest_rank: int
) -> Iterator[tuple[Singles, float]]:
    """After each pass, the picture and its groups' mean rank. Holes must hold a first guess."""
    estimate = noisy
    recent: deque[Singles] = deque(maxlen=AVERAGED)
    variance = np.full((1, 1, 1), sigma**2, np.float32)
    weights = known[..., None].astype(np.float32)
    for turn, each in enumerate(PASSES):
        removed = weights * (noisy - estimate)
        start = np.asarray(estimate + FEEDBACK * removed, np.float32)
        if turn == 0:
            guide, left = start[..., :1], np.broadcast_to(FIRST_CUT**2 * variance, noisy.shape)
        else:
            if clipped and turn == 1:
                shares = ClippedNoise(sigma).variance_shares(from_opponent(estimate))
                variance = variance * shares.mean(axis=2, keepdims=True, dtype=np.float32)
            gone = ((1 - FEEDBACK) * removed) ** 2 + (1 - weights) * (0.7 * variance)
            guide, left = start, LATER_CUT**2 * (variance - gone)
        least = LEAST_LEFT * LATER_CUT**2 * float(variance.mean())
        estimate, rank = each.apply(start, guide, left, least, turn, largest_rank)
        recent.append(estimate)
        # The last passes err in different ways, so their mean is better than any of them.
        yield (np.mean(recent, axis=0) if each is PASSES[-1] else estimate), rank
