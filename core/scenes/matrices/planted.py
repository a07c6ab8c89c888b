"""A random matrix of low rank, sampled and spoilt by noise."""

from functools import cached_property

from ...arrays import Floats, Indices
from ...data.generated import Planted
from ...linalg.lowrank import LowRank
from ...options import declared
from ...problems.damage import Blocks
from ...problems.noise import NOISES, Outliers
from ...problems.problem import Problem
from ...problems.sampling import Everything, PowerLaw, Uniform, WithReplacement
from ...running.run import Run
from ...solvers.own_file import from_file
from ..base import Scene
from ..known import KnownTruth
from ..preview import Preview, block, corner, scattered
from .base import MatrixScene

SAMPLINGS = (Everything, Uniform, WithReplacement, PowerLaw, Blocks)
RELATIVE_LEVEL = {"high": 2, "label": "Noise, against the signal"}
RIVALS = ("svp-newtond", "als", "svt", "adaptive-als")


def read_planted(scene: Scene, rows: int, rank: int, side: int) -> Planted:
    """It is square unless the columns are set."""
    form = scene.form
    height = {"default": rows, "high": side}
    rows = form.get("matrix.rows", declared(Planted)["rows"].adapted(**height))
    ranks = {"default": rank, "high": min(50, scene.capacity.rank)}
    return form.build(
        Planted, "matrix", rows=height, columns=height | {"default": rows}, rank=ranks
    )


class PlantedScene(MatrixScene, KnownTruth):
    source = "planted"

    def read_problem(self) -> None:
        self.planted = read_planted(self, 200, 5, self.capacity.side)
        self.sampling = self.form.choose("sampling", "uniform", SAMPLINGS, "Sampling")
        self.noise = self.form.choose("noise", "none", NOISES, "Noise", level=RELATIVE_LEVEL)
        rivals: tuple[str, ...] = (
            (*RIVALS, "robust") if isinstance(self.noise, Outliers) else RIVALS
        )
        rivals += tuple(kind.name for kind in from_file())
        self.read_solvers("svp", self.planted.rank, rivals=rivals, find_rank=False)

    @cached_property
    def truth(self) -> LowRank:
        return self.planted.draw(self.random("matrix"))

    @cached_property
    def entries(self) -> tuple[Indices, Indices]:
        return self.sampling.draw(self.truth.shape, self.random("sampling"))

    @cached_property
    def values(self) -> tuple[Floats, Floats]:
        clean = self.truth.predict(*self.entries)
        unit = self.planted.unit(self.truth)  # noise levels are against the signal
        span = float(clean.min(initial=0)) / unit, float(clean.max(initial=0)) / unit
        return clean, unit * self.noise.apply(clean / unit, span, self.random("noise"))

    @cached_property
    def problem(self) -> Problem:
        return Problem.from_entries(*self.entries, self.values[1], self.truth.shape)

    def rank_to_determine(self, run: Run) -> int:
        """It needs samples for its own rank, whatever the solver's is."""
        return self.planted.rank

    def preview(self) -> Preview:
        rows, cols, caption = corner(self.problem.shape)
        view, given = block(rows, cols), scattered(rows, cols, *self.entries, self.values[1])
        return Preview(
            given.shape,
            view,
            (-3, 3),
            "signed",
            view(self.truth),
            given,
            ("Truth", "Samples", "Error"),
            caption,
            labels=([str(i + 1) for i in rows], [str(j + 1) for j in cols]),
            error_range=1 / 6,
            factors=lambda matrix: LowRank(matrix.left[rows], matrix.right[cols]),
        )
