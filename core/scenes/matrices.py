"""A planted matrix, or the user's own table with blanks."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..data.generated import Planted
from ..data.split import held_out
from ..errors import InputError
from ..estimates.moments import Moments, entries_at
from ..linalg.lowrank import LowRank
from ..options import Option, declared
from ..problems.damage import Blocks
from ..problems.noise import NOISES
from ..problems.problem import Problem
from ..problems.sampling import Everything, PowerLaw, Uniform, WithReplacement
from ..running.run import Run, Scorer
from ..running.scoring import AgainstHeldOut, structure, together
from ..solvers.base import RANK
from ..solvers.svp import SVP
from .base import Scene
from .known import KnownTruth
from .tables import table_options, yes_or_no

if TYPE_CHECKING:
    import pandas as pd

SAMPLINGS = (Everything, Uniform, WithReplacement, PowerLaw, Blocks)
SOURCES = {"planted": "Planted at random", "upload": "Your own table", "tiny": "Tiny, step by step"}
RELATIVE_LEVEL = {"high": 2, "label": "Noise, against the signal"}
GRID = "1 2 ? 4 5;2 ? 6 8 10;3 6 9 ? 15;? 8 12 16 20;5 10 15 20 ?"
RIVALS = ("svp-newtond", "als", "svt", "adaptive-als")
LIKE_SIZES = 15  # columns whose sizes differ by less are taken to be in the same units
DIGITS = 4  # kept after the first in a filled cell; more would show only the solver's tolerance


def numbered_from_one(table: "pd.DataFrame") -> "pd.DataFrame":
    """For showing: a file without labels has positions from 0."""

    def shown(label: object) -> object:
        return label + 1 if isinstance(label, int) else label

    return table.rename(index=shown, columns=shown)


def parse_grid(text: str) -> "pd.DataFrame":
    import pandas as pd

    try:
        rows = [row.replace("?", "nan").split() for row in text.split(";")]
        grid = np.array(rows, float)
    except ValueError:
        raise InputError(
            "The grid needs rows of one length, of numbers or ? for a blank."
        ) from None
    if not 0 < min(grid.shape) <= max(grid.shape) <= 8:
        raise InputError("The grid can have 1 to 8 rows and columns.")
    return pd.DataFrame(grid)


def read_planted(scene: Scene, rows: int, rank: int, side: int) -> Planted:
    """It is square unless the columns are set."""
    form = scene.form
    height = {"default": rows, "high": side}
    rows = form.get("matrix.rows", declared(Planted)["rows"].adapted(**height))
    ranks = {"default": rank, "high": min(50, scene.capacity.rank)}
    return form.build(
        Planted, "matrix", rows=height, columns=height | {"default": rows}, rank=ranks
    )


class MatrixScene(KnownTruth):
    page = "matrices"
    kinds = {"entries"}  # noqa: RUF012
    uploads = ("table",)

    def read(self) -> None:
        form = self.form
        self.source = form.word("data", "planted", SOURCES, Option("Matrix", ""))
        self.knows_truth = self.is_planted = self.source == "planted"
        if self.source == "tiny":
            self.grid: str = form.text("grid", Option("Numbers", "Rows end in semicolons.")) or GRID
            self.share, self._evens = 0.0, False
            rank = form.number("rank", 1, replace(RANK, high=5))
            self.solvers[SVP.label] = form.build(SVP, "svp", {"rank": rank, "power_steps": 1})
            return
        if self.is_planted:
            self.planted = read_planted(self, 200, 5, self.capacity.side)
            self.sampling = form.choose("sampling", "uniform", SAMPLINGS, "Sampling")
            self.noise = form.choose("noise", "none", NOISES, "Noise", level=RELATIVE_LEVEL)
            self.read_solvers("svp", self.planted.rank, rivals=RIVALS, find_rank=False)
            return
        self.reading = table_options(form)
        self.reading["row_labels"] = yes_or_no(form, "file.row_labels", "First column is labels")
        hidden = Option("Share held out", "Of the known entries, hidden to score on.", 0, 0.9)
        self.share = form.number("held_out", 0.0, hidden)
        self._evens = yes_or_no(form, "even_columns", "Fit each column in units of its own size")
        self.read_solvers("adaptive-als", rank=2)

    @cached_property
    def truth(self) -> LowRank:
        return self.planted.draw(self.random("matrix"))

    @cached_property
    def table(self) -> "pd.DataFrame":
        from ..data.matrix_file import read_matrix

        if self.source == "tiny":
            return parse_grid(self.grid)
        return self.upload("table", "a table of numbers").read(read_matrix, **self.reading)

    @cached_property
    def known(self) -> tuple[Indices, Indices, Floats, Floats]:
        """A table's rows, columns and values in the solver's units, and each column's unit."""
        array = self.table.to_numpy(float)
        rows, cols = np.nonzero(~np.isnan(array))
        counts = np.maximum(np.bincount(cols, minlength=array.shape[1]), 1)
        sizes = np.sqrt(np.nansum(array**2, axis=0) / counts)
        differ = sizes.max() > LIKE_SIZES * sizes.min(where=sizes > 0, initial=np.inf)
        units = np.where((differ if self._evens is None else self._evens) & (sizes > 0), sizes, 1.0)
        return rows, cols, array[rows, cols] / units[cols], units

    @property
    def evens(self) -> bool:
        return bool((self.known[3] != 1).any())

    @cached_property
    def entries(self) -> tuple[Indices, Indices]:
        """Those that the solver is given."""
        if self.is_planted:
            return self.sampling.draw(self.truth.shape, self.random("sampling"))
        return self.known[0][~self._hidden], self.known[1][~self._hidden]

    @cached_property
    def _hidden(self) -> Flags:
        return held_out(len(self.known[0]), self.share, self.random("split"))

    @cached_property
    def values(self) -> tuple[Floats, Floats]:
        if not self.is_planted:
            return (given := self.known[2][~self._hidden]), given
        clean = self.truth.predict(*self.entries)
        span = float(clean.min(initial=0)), float(clean.max(initial=0))
        return clean, self.noise.apply(clean, span, self.random("noise"))

    @property
    def noise_level(self) -> float | None:
        return super().noise_level if self.is_planted else None

    @cached_property
    def problem(self) -> Problem:
        shape = self.truth.shape if self.is_planted else self.table.shape
        return Problem.from_entries(*self.entries, self.values[1], shape)

    def rank_to_determine(self, run: Run) -> int | None:
        """A planted matrix needs samples for its own rank, whatever the solver's is."""
        return self.planted.rank if self.is_planted else super().rank_to_determine(run)

    def scorer(self) -> Scorer:
        if self.is_planted:
            return super().scorer()
        rows, cols, values, _ = self.known
        view, values = entries_at(rows[self._hidden], cols[self._hidden]), values[self._hidden]
        return together(AgainstHeldOut(Moments(view), values, view), structure)

    def completed(self, run: Run) -> "pd.DataFrame":
        """A table keeps its known entries, and those that nothing determines stay blank."""
        import pandas as pd

        array = run.estimate.to_array()
        if self.is_planted:
            return pd.DataFrame(array)
        rows, cols = np.arange(len(array))[:, None], np.arange(array.shape[1])
        array[self.gaps(run.estimate.rank).undetermined(rows, cols)] = np.nan
        table = self.table
        sizes = table.abs().max().fillna(0).to_numpy()
        places = DIGITS - np.floor(np.log10(np.where(sizes > 0, sizes, 1))).astype(int)
        rounded = np.column_stack([*map(np.round, (array * self.known[3]).T, places)])
        filled = np.where(table.isna(), rounded, table)
        return pd.DataFrame(filled, table.index, table.columns)
