"""What a threshold sweep varies, read from the same flat settings as a scene."""

import hashlib
import json
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from ...options import Declared, Option
from ...problems.problem import degrees_of_freedom
from ...scenes import SCENES, Scene, SolverScene
from ...scenes.upload import Upload

SUBJECTS = {page: kind for page, kind in SCENES.items() if kind.sweep_axis}
MEASURES = {"success": "Success rate", "error": "Error", "incoherence": "Largest incoherence"}
# What the rows can vary: its label, its setting, and its first and last values by default.
AGAINST: dict[str, tuple[str, str, float, float]] = {
    "rank": ("Rank k", "matrix.rank", 1, 12),
    "size": ("Size n", "matrix.rows", 50, 350),
    "noise": ("Noise, against the signal", "noise.level", 0.0, 0.6),
    "spikiness": ("Spikiness", "matrix.spikiness", 0.0, 1.2),
}
SUCCESS = Option(
    "Success below",
    "A trial succeeds if its error over all entries, against the matrix's size, is below this "
    "plus the noise level.",
    high=1,
    positive=True,
)


class Cell(NamedTuple):
    """One trial's place in the sweep."""

    solver: str  # its label
    row: int
    column: int
    repeat: int


class Plan(Scene):
    page = "thresholds"
    uploads = {  # noqa: RUF012
        role: slot
        for kind in SUBJECTS.values()
        if kind.sweep_axis and not kind.sweep_axis.planted
        for role, slot in kind.uploads.items()
    }

    def read(self) -> None:
        form = self.form
        axes = {page: kind.sweep_axis for page, kind in SUBJECTS.items() if kind.sweep_axis}
        subjects = {page: axis.subject for page, axis in axes.items()}
        page = form.word("subject", next(iter(subjects)), subjects, Option("Subject", ""))
        self.subject, self.axis = SUBJECTS[page], axes[page]
        self.planted, self.x_key = bool(self.axis.planted), self.axis.setting
        self.against, self.measure = "", "error"
        if self.planted:
            labels = {name: label for name, (label, *_) in AGAINST.items()}
            self.against = form.word("against", "rank", labels, Option("Against", "The rows."))
            self.measure = form.word("measure", "success", MEASURES, Option("Show", ""))
            self.success: float = form.number("success", 1e-3, SUCCESS)
        self.y_key = AGAINST[self.against][1] if self.planted else ""
        repeats = Option("Repeats", "Trials in each cell near the boundary.", 1, 50)
        self.repeats: int = form.number("repeats", 10 if self.measure == "success" else 1, repeats)
        self.scene = self._read_scene()
        self.table_files = self.scene.table_files
        self.ys = self._read_rows()
        self.xs = self._read_columns()

    def _read_scene(self) -> SolverScene:
        """The scene that every trial varies. Its settings join this plan's."""
        self._defaults: dict[str, Any] = {"sampling": "uniform", **self.axis.defaults}
        if self.planted:
            noise = "gaussian" if self.against == "noise" else "none"
            self._defaults |= {"matrix.rank": 4}
            # Without noise no other model can be exact, and each failing trial would try them all.
            is_noisy = self.form.given.get("noise", noise) not in ("none", ["none"])
            self._defaults |= {"adaptive-als.other_models": is_noisy}
            self._defaults |= {"rivals": [], "max_iter": 500, "tol": 1e-5, "noise": noise}
        followers = {"rank": ["rank"], "size": ["matrix.columns"]}.get(self.against, [])
        fixed = {"seconds", self.x_key, self.y_key, *followers, *(self.axis.planted or ())}
        given = self.form.given
        self._given = {k: v for k, v in given.items() if k not in {*fixed, *self.form.fields}}
        self._given |= self.axis.planted or {}
        scene = self.subject(self._given, self.files, self._defaults, self.capacity)
        for key, field in scene.form.fields.items():
            if key == "sampling":  # only a scheme with a density has a threshold
                words = {"uniform", "with-replacement", "power-law"}
                field = replace(field, words=tuple(word for word in field.words if word in words))
            if key not in fixed:
                self.form.get(key, field)
        self._given = {k: v for k, v in self._given.items() if k not in self.form.refusals}
        return self.subject(self._given, self.files, self._defaults, self.capacity)

    def _read_rows(self) -> list[Any]:
        if not self.planted:
            return [None]
        _, key, *usual = AGAINST[self.against]
        ends = self.axis.row_ranges.get(self.against, usual)
        if key not in self.scene.form.fields:  # a noise model with no level
            return []
        field = self.scene.form.fields[key]
        first, last = (
            self.form.get(
                f"{self.against}.{name}",
                field.adapted(default=field.check(min(end, field.option.high)), label=label),
            )
            for name, label, end in zip(("from", "to"), ("From", "To"), ends, strict=True)
        )
        count = self.form.number(
            "rows",
            12 if self.against == "rank" else 7,
            Option("Rows", "How many values to try.", 1, 20),
        )
        values = np.linspace(first, last, count).round(0 if field.number is int else 4)
        return [field.check(value) for value in np.unique(values)]

    def _read_columns(self) -> list[float]:
        low, high = (0.8, 8.0) if self.axis.per_freedom else (0.02, 1.0)
        if self.planted and not self.axis.per_freedom and self.ys:
            floors = [self.information_limit(row) for row in range(len(self.ys))]
            low, high = (
                min(0.7 * min(floors), 0.5),
                min(1.0, max(25 * min(floors), 9 * max(floors))),
            )
        most = self.scene.form.fields[self.x_key].option.high
        low, high = (
            self.form.get(
                key,
                Declared(key, Option(label, "", high=most, positive=True), None, float, (), True),
            )
            or end
            for key, label, end in (
                ("fewest", "Fewest samples", low),
                ("most", "Most samples", high),
            )
        )
        across = Option("Columns", "How many numbers of samples to try.", 2, 49)
        count = self.form.number("densities", 13 if self.measure == "success" else 9, across)
        return sorted({float(f"{x:.4g}") for x in np.geomspace(low, high, count)})

    def check(self) -> None:
        if not self.ys:
            raise InputError("To sweep the noise, choose a noise model that has a level.")
        if self.expected_trials > (most := self.scene.capacity.trials):
            raise InputError(
                f"This takes about {self.expected_trials:,} trials; the limit is {most:,}."
            )

    @property
    def trial_files(self) -> dict[str, Upload]:
        """The uploads that the trials read."""
        return self.scene.used if not self.planted and self.scene.problem else {}

    @property
    def has_law(self) -> bool:
        """Whether the SVP paper's C k log(n) / n is about this sweep."""
        return not self.axis.per_freedom and self.against in ("rank", "size")

    @property
    def expected_trials(self) -> int:
        each = 5 + 4 * self.repeats if self.measure == "success" else len(self.xs) * self.repeats
        return each * len(self.ys) * len(self.scene.solvers)

    def dimensions(self, row: int) -> tuple[int, int, int]:
        """A planted row's m, n and k."""
        values = self.scene.form.values | {self.y_key: self.ys[row]}
        m = values["matrix.rows"]
        n = m if self.against == "size" else values["matrix.columns"]
        return m, n, min(values["matrix.rank"], m, n)

    def information_limit(self, row: int) -> float:
        """Where there are as many samples as degrees of freedom."""
        m, n, k = self.dimensions(row)
        return 1.0 if self.axis.per_freedom else degrees_of_freedom((m, n), k) / (m * n)

    def settings(self, cell: Cell) -> dict[str, Any]:
        """The scene of this trial. All solvers meet the same data in a cell."""
        x, y = self.xs[cell.column], self.ys[cell.row]
        seed = self.scene.seed + cell.repeat
        if self.planted:  # independent trials, which the boundary's confidence band assumes
            text = json.dumps([self.scene.seed, cell.repeat, x, y])
            seed = int.from_bytes(hashlib.sha256(text.encode()).digest()[:4])
        varied = {self.x_key: x, "seed": seed % 2**31} | ({self.y_key: y} if self.planted else {})
        return self._base | varied

    @cached_property
    def _base(self) -> dict[str, Any]:
        """Only what was set: the rest, such as the solver's rank, follows what is varied."""
        chosen = self._defaults | self._given
        return {key: value for key, value in self.scene.form.values.items() if key in chosen}
