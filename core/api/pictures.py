"""Restoring a picture."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..errors import InputError
from ..linalg.threads import solving
from ..options import declared
from ..problems.picture import WHITE, PictureProblem
from .inputs import as_numbers
from .launch import SolverChoice, launch, solver_kind


def restore(
    image: ArrayLike,
    missing: ArrayLike | None = None,
    sigma: float | None = None,
    solver: SolverChoice = "auto",
    **options: Any,
) -> Floats:
    """Denoise a picture and fill in its missing pixels."""
    values = as_numbers(image, "The picture")
    if values.ndim < 2 or values.shape[2:] not in ((), (3,)):
        raise InputError(f"A picture has shape H x W or H x W x 3, not {values.shape}.")
    unknown = np.zeros(values.shape[:2], bool) if missing is None else np.asarray(missing, bool)
    if unknown.shape != values.shape[:2]:
        raise InputError(f"The mask has shape {unknown.shape}, but the picture {values.shape[:2]}.")
    rows, cols = np.nonzero(~unknown)
    if sigma is not None and isinstance(solver, str) and "sigma" in declared(solver_kind(solver)):
        options["sigma"] = WHITE * sigma
    with solving():
        problem = PictureProblem.from_pixels(rows, cols, WHITE * values[rows, cols], values.shape)
        rank, seed = options.pop("rank", None), options.pop("seed", 0)
        run = launch(problem, rank, solver, seed, {"tol": 1e-4} | options).finish()
    result = np.clip(run.estimate.to_array().reshape(values.shape) / WHITE, 0, 1)
    if sigma == 0 or (sigma is None and unknown.any()):
        result[rows, cols] = values[rows, cols]
    return result
