"""Why a method did badly on a damaged picture, and what would do better."""

from ..arrays import Floats
from ..pictures.smooth_fill import smooth_fill
from ..problems.picture import PictureProblem
from ..running.scoring import rmse
from ..solvers import LABELS
from ..solvers.base import Solver
from ..solvers.icmc import ICMC
from ..solvers.one_step import OptimalShrinkage, TruncatedSVD

VISIBLE = 0.5  # grey levels


def advice(solver: Solver, problem: PictureProblem, result: Floats, original: Floats) -> str:
    """Nothing, unless the method has a known weakness here and lost to the plainest repair."""
    tones, known = problem.pixels()
    if isinstance(solver, ICMC):
        cause = (
            "it needs a few rows that are nearly whole, no noise and an exact rank, since it "
            "builds on each fit and passes every error on"
        )
    elif isinstance(solver, TruncatedSVD | OptimalShrinkage) and not known.all():
        cause = "it is made for a whole picture, so it takes each missing pixel for a black one"
    else:
        return ""
    plain = smooth_fill(tones, known).reshape(original.shape)
    if rmse(result - original) <= rmse(plain - original) + VISIBLE:
        return ""
    rival = "leaving the picture alone" if known.all() else "filling each gap from its neighbours"
    return (
        f"{solver.label} does not suit this damage: {cause}. Even {rival} does better. "
        f"Choose {LABELS['adaptive-als']} for a picture of low rank, or {LABELS['patches']} for a "
        "photograph."
    )
