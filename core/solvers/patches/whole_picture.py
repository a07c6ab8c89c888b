"""Some pictures, such as a tartan, are of low rank as a whole, and can be completed exactly."""

from itertools import islice

import numpy as np
from numpy.random import Generator

from ...arrays import Flags, Singles
from ...problems.picture import PictureProblem
from ..adaptive.solver import AdaptiveALS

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
    for step in islice(AdaptiveALS(max_rank=rank).steps(problem, rng), MOST_STEPS):
        error = (step.residual or 0) / np.sqrt(problem.operator.size)
        if error < EXACT / 100:
            break
    if error > EXACT:
        return None
    rows, cols = (known.sum(axis=axis) > 2 * max(step.estimate.rank, 1) for axis in (1, 0))
    return step.estimate.to_array().reshape(picture.shape).astype(np.float32), np.outer(rows, cols)
