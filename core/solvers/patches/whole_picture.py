"""Some pictures, such as a tartan, are of low rank as a whole, and can be completed exactly."""

from itertools import chain, islice

import numpy as np
from numpy.random import Generator

from ...arrays import Flags, Singles
from ...problems.picture import PictureProblem
from ..adaptive.search import find_rank, settle
from ..adaptive.state import AdaptiveState

LARGEST_RANK, MOST_STEPS = 20, 60
EXACT = 0.5  # grey levels: no more than rounding
TRIAL_SIDE = 128


def fill_if_low_rank(picture: Singles, known: Flags, rng: Generator) -> tuple[Singles, Flags]:
    """The picture and its known pixels, with whatever an exact low-rank fit determines added."""
    # Rows and columns picked from a low-rank matrix make another, which is quick to try first.
    trial = tuple(slice(None, None, max(1, side // TRIAL_SIDE)) for side in known.shape)
    if not _exact_fit(picture[trial], known[trial], rng):
        return picture, known
    # To fit is not to predict: hide some known pixels, shaped like the holes, and see.
    moved_holes = np.roll(~known, [side // 3 for side in known.shape], axis=(0, 1))
    hidden = known & (moved_holes if known.mean() > 0.7 else rng.random(known.shape) < 0.1)
    test, final = _exact_fit(picture, known & ~hidden, rng), _exact_fit(picture, known, rng)
    if not test or not final:
        return picture, known
    errors = (test[0] - picture)[hidden & test[1]]
    if not errors.size or np.sqrt(np.mean(errors**2)) > EXACT:
        return picture, known
    determined = final[1] & (np.abs(final[0] - test[0]).max(axis=2) < 4 * EXACT)
    return np.where(known[..., None], picture, final[0]), known | determined


def _exact_fit(picture: Singles, known: Flags, rng: Generator) -> tuple[Singles, Flags] | None:
    """A fit of the known pixels, and the pixels whose row and column hold enough of them."""
    # With too few pixels for each unknown, any picture would fit exactly.
    rank = min(LARGEST_RANK, int(known.sum()) // (3 * sum(known.shape)))
    if rank < 2:
        return None
    problem = PictureProblem.from_picture(picture.astype(float), known)
    state, root = AdaptiveState(problem, rng), np.sqrt(problem.operator.size)
    for _ in islice(chain(find_rank(state, rank), settle(state, fall=1e-4)), MOST_STEPS):
        if state.error < root * EXACT / 100:
            break
    if state.error > root * EXACT:
        return None
    rows, cols = (known.sum(axis=axis) > 2 * max(state.rank, 1) for axis in (1, 0))
    return state.estimate.to_array().reshape(picture.shape).astype(np.float32), np.outer(rows, cols)
