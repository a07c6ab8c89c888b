"""Affine rank minimisation: a matrix seen only through random measurements."""

from functools import cached_property

from ..arrays import Floats
from ..data import gallery
from ..data.picture_file import Picture
from ..linalg.lowrank import LowRank
from ..options import Option
from ..problems.problem import Problem, degrees_of_freedom
from ..problems.sensing import SENSINGS, Stored, Transform
from ..running.scoring import rmse
from .known import ADDITIVE_NOISES, KnownTruth
from .matrices import RELATIVE_LEVEL, read_planted
from .pictures import read_reduced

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
    uploads = ("picture",)

    def read(self) -> None:
        form = self.form
        self.target = form.word("target", "logo", TARGETS, Option("Matrix", ""))
        rank = {"logo": 4, "mondrian": 6}.get(self.target, 10)
        if self.target == "planted":
            self.planted = read_planted(self, 40, 5, SIDE)
            rank = self.planted.rank
        usual = "gaussian" if self.target in ("logo", "planted") else "fast-transform"
        self.sensing = form.choose("measurements", usual, SENSINGS, "Measurements")
        self.ratio: float = form.number("ratio", 3.0, RATIO)
        self.noise = form.choose("noise", "none", ADDITIVE_NOISES, "Noise", level=RELATIVE_LEVEL)
        self.read_solvers("svp", rank, rivals=("svt",) * (self.target == "logo"), find_rank=False)
        # An upload has no true rank, so there the solver's sets the degrees of freedom.
        self.rank: int = form.values.get("rank", rank) if self.target == "upload" else rank

    @cached_property
    def truth(self) -> LowRank | Floats:
        """A picture is grey, from 0 for black to 1 for white."""
        if self.target == "planted":
            return self.planted.draw(self.random("matrix"))
        if self.target == "upload":
            picture, _ = self.upload("picture", "a picture").read(read_reduced, most_pixels=SIDE**2)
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
    def operator(self) -> Stored | Transform:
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
