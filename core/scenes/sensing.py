"""Affine rank minimisation: a matrix seen only through random measurements."""

from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..data import gallery
from ..data.picture_file import Picture
from ..estimates.moments import everything
from ..linalg.lowrank import LowRank
from ..options import Option
from ..problems.problem import Problem, degrees_of_freedom
from ..problems.sensing import SENSINGS, ArrayOperator
from ..running.scoring import rmse
from .base import Slot
from .known import ADDITIVE_NOISES, KnownTruth
from .matrices.planted import RELATIVE_LEVEL, read_planted
from .pictures import read_reduced
from .preview import Preview
from .sweep_axis import SweepAxis

SIDE = 256
TARGETS = {
    "logo": "Logo, 38 × 73, rank 4",
    "planted": "Planted at random",
    "mondrian": "After Mondrian, 256 × 256",
    "upload": "Your own picture",
}
RATIO = Option(
    "Measurements per degree of freedom",
    "d / k(m + n − k), with k the rank. Below 1, no method can succeed.",
    0.1,
    12,
)


class SensingScene(KnownTruth):
    page = "sensing"
    kinds = {"measurements"}  # noqa: RUF012
    uploads = {"picture": Slot()}  # noqa: RUF012
    sweep_axis = SweepAxis(
        "Planted matrices: random measurements",
        "relative_error",
        "Relative error",
        "ratio",
        RATIO.label,
        per_freedom=True,
        planted={"target": "planted"},
        defaults={"matrix.rows": 24},
        row_ranges={"rank": (1, 7), "size": (12, 36)},
    )

    def read_problem(self) -> None:
        form = self.form
        self.target = form.word("target", "logo", TARGETS, Option("Matrix", ""))
        rank = {"logo": 4, "mondrian": 6}.get(self.target, 10)
        self.unit = "" if self.target == "planted" else "of white"
        if self.target == "planted":
            self.planted = read_planted(self, 40, 5, SIDE)
            rank = self.planted.rank
        usual = "gaussian" if self.target in ("logo", "planted") else "fast-transform"
        self.sensing = form.choose("measurements", usual, SENSINGS, "Measurements")
        self.ratio: float = form.number("ratio", 3.0, RATIO)
        self.noise = form.choose("noise", "none", ADDITIVE_NOISES, "Noise", level=RELATIVE_LEVEL)
        self.read_solvers(
            "svp", rank, rivals=("svt",) if self.target == "logo" else (), find_rank=False
        )
        # An upload has no true rank, so there the solver's sets the degrees of freedom.
        self.rank: int = form.values.get("rank", rank) if self.target == "upload" else rank

    @cached_property
    def truth(self) -> LowRank | Floats:
        """A picture is grey, from 0 for black to 1 for white."""
        if self.target == "planted":
            return self.planted.draw(self.random("matrix"))
        if self.target == "upload":
            upload, largest = self.upload("picture", "a picture"), self.capacity.file_pixels
            picture, _ = upload.read(read_reduced, most_pixels=SIDE**2, file_pixels=largest)
        else:
            logo = self.target == "logo"
            picture = Picture(
                gallery.logo() if logo else gallery.built_in("mondrian-2").tones[::2, ::2]
            )
        values = picture.on_white()
        return values @ [0.299, 0.587, 0.114] if values.ndim == 3 else values

    @property
    def freedom(self) -> int:
        m, n = self.truth.shape
        return degrees_of_freedom((m, n), min(self.rank, m, n))

    @cached_property
    def operator(self) -> ArrayOperator:
        count, (m, n) = round(self.ratio * self.freedom), self.truth.shape
        megabytes = self.capacity.operator_megabytes
        return self.sensing.draw((m, n), count, self.random("sampling"), megabytes)

    @cached_property
    def values(self) -> tuple[Floats, Floats]:
        truth = self.truth
        clean = self.operator.measure(truth.to_array() if isinstance(truth, LowRank) else truth)
        unit = rmse(clean) or 1.0
        return clean, unit * self.noise.apply(clean / unit, (-1, 1), self.random("noise"))

    @cached_property
    def problem(self) -> Problem:
        return Problem(self.operator, self.values[1])

    def preview(self) -> Preview:
        problem, truth, (m, n) = self.problem, self.truth, self.problem.shape
        planted = self.target == "planted"
        return Preview(
            (m, n),
            everything,
            (-3, 3) if planted else (0, 1),
            "signed" if planted else "tones",
            truth.to_array() if isinstance(truth, LowRank) else truth,
            problem.operator.adjoint(problem.measurements).times(np.eye(n)),
            ("Original", "A*(b)", "Error"),
            f"d = {problem.operator.size:,} measurements, against {self.freedom:,} degrees of "
            f"freedom and {m * n:,} entries.",
            factors=lambda matrix: matrix,
        )
