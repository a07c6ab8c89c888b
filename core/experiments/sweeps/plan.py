"""What a threshold sweep varies, read from the same flat settings as a scene."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from ...errors import InputError
from ...options import Declared, Option, declared
from ...problems.problem import degrees_of_freedom
from ...scenes import SCENES, Scene, SolverScene
from ...scenes.solving import Extra, as_list
from ...scenes.upload import Upload
from ...solvers.adaptive.solver import AdaptiveALS
from ...solvers.base import Solver
from ...solvers.own_file import from_file
from ...version import __version__
from .own_parts import OwnParts
from .parcel import Parcel
from .rows import USUAL, columns, quantities, read_rows

SUBJECTS = {page: kind for page, kind in SCENES.items() if kind.sweep_axis}
MEASURES = {"success": "Success rate", "error": "Error", "incoherence": "Largest incoherence"}
SUCCESS = Option(
    "Success below",
    "A trial succeeds if its error over all entries, against the matrix's size, is below this "
    "plus the noise level.",
    high=1,
    positive=True,
)
EARLY = Option("Stop trials early", "As soon as it is clear whether they will succeed.")
PATIENT, HASTY = 4000, 500  # iterations
UNDER_THE_LAW = "rank", "size"  # the quantities in the SVP paper's C k log(n) / n
Contestant = tuple[Solver, OwnParts]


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

    def __init__(
        self, *scene: Any, extra: Extra = (), parts: OwnParts | None = None, **more: Any
    ) -> None:
        """As any scene, with a user's `extra` solvers and `parts`."""
        self.extra, self.parts = as_list(extra), parts or OwnParts()
        self._parcels: dict[tuple[str, int], Parcel[Contestant]] = {}
        self._row_scenes: dict[int, SolverScene] = {}
        super().__init__(*scene, **more)

    def read(self) -> None:
        form = self.form
        axes = {page: kind.sweep_axis for page, kind in SUBJECTS.items() if kind.sweep_axis}
        subjects = {page: axis.subject for page, axis in axes.items()}
        usual = "sensing" if self.parts.operator else next(iter(subjects))
        page = form.word("subject", usual, subjects, Option("Subject", ""))
        self.subject, self.axis = SUBJECTS[page], axes[page]
        self.planted, self.x_key = bool(self.axis.planted), self.axis.setting
        self.against, self.y_key, self.y_label, self.measure = "", "", "", "error"
        self.success, self.stops_early, self._followers = 1e-3, False, tuple[str, ...]()
        if self.planted:
            form.given = _with_full_names(form.given)
            self._read_against()
            self.measure = form.word("measure", "success", MEASURES, Option("Show", ""))
            self.success = form.number("success", 1e-3, SUCCESS)
            self.stops_early = self.measure == "success" and form.flag("stop_early", True, EARLY)
        repeats = Option("Repeats", "Trials in each cell near the boundary.", 1, 50)
        self.repeats: int = form.number("repeats", 10 if self.measure == "success" else 1, repeats)
        self.scene = self._read_scene()
        self.table_files = self.scene.table_files
        self.ys = self._read_rows()
        self.xs = self._read_columns()

    def _read_against(self) -> None:
        fixed = {"seconds", "seed", self.x_key, *(each.setting for each in USUAL.values())}
        offered = quantities(
            self._scene_of({**self.form.given, **(self.axis.planted or {})}), fixed
        )
        labels = {name: quantity.label for name, quantity in offered.items()}
        self.against = self.form.word("against", "rank", labels, Option("Against", "The rows."))
        self._quantity = quantity = offered[self.against]
        self.y_key, self.y_label = quantity.setting, quantity.label
        self._followers = quantity.followers

    @property
    def _defaults(self) -> dict[str, Any]:
        defaults = {"sampling": "uniform", **self.axis.defaults}
        if self.planted:
            noise = "gaussian" if self.against == "noise" else "none"
            # Without noise no other model can be exact, and each failing trial would try them all.
            is_noisy = self.form.given.get("noise", noise) not in ("none", ["none"])
            rivals = [kind.name for kind in from_file() if self.subject.kinds & set(kind.handles)]
            # A success rate should not hang on the limit, and few of its trials get that far.
            most = PATIENT if self.measure == "success" else HASTY
            defaults |= {"matrix.rank": 4, "adaptive-als.other_models": is_noisy, "noise": noise}
            defaults |= {"rivals": rivals, "max_iter": most, "tol": min(1e-5, self.success / 100)}
        return defaults

    def _scene_of(self, settings: Mapping[str, Any]) -> SolverScene:
        scene = self.subject(settings, self.files, self._defaults, self.capacity)
        scene.join(self.extra, keep_ranks="rank" not in (self.y_key, *self._followers))
        self.parts.fit_into(scene)
        return scene

    def _read_scene(self) -> SolverScene:
        """The scene that every trial varies. Its settings join this plan's."""
        fixed = {"seconds", self.x_key, self.y_key, *self._followers, *(self.axis.planted or ())}
        given = self.form.given
        self._given = {k: v for k, v in given.items() if k not in {*fixed, *self.form.fields}}
        self._given |= self.axis.planted or {}
        for key, field in self._scene_of(self._given).form.fields.items():
            if key == "sampling":  # only a scheme with a density has a threshold
                words = {"uniform", "with-replacement", "power-law"}
                field = replace(field, words=tuple(word for word in field.words if word in words))
            if key not in fixed:
                self.form.get(key, field)
        self._given = {k: v for k, v in self._given.items() if k not in self.form.refusals}
        return self._scene_of(self._given)

    def _read_rows(self) -> list[Any]:
        if not self.planted:
            return [None]
        if self.y_key not in self.scene.form.fields:  # such as the level of a noise that has none
            return []
        ends = self.axis.row_ranges.get(self.against, self._quantity.ends)
        return read_rows(self.form, self.against, self.scene.form.fields[self.y_key], ends)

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
        self.span = low, high
        return columns(low, high, count)

    def check(self) -> None:
        if not self.ys and self.against == "noise":
            raise InputError("To sweep the noise, choose a noise model that has a level.")
        if not self.ys:
            raise InputError(f"These trials have no setting {self.y_key} for the rows to vary.")
        if self.expected_trials > (most := self.scene.capacity.trials):
            raise InputError(
                f"This takes about {self.expected_trials:,} trials; the limit is {most:,}."
            )

    @property
    def trial_files(self) -> dict[str, Upload]:
        """The uploads that the trials read."""
        return self.scene.used if not self.planted and self.scene.problem else {}

    @property
    def identity(self) -> str:
        return super().identity + self.scene.identity  # which knows of a file's solvers

    @property
    def has_law(self) -> bool:
        return not self.axis.per_freedom and self.against in UNDER_THE_LAW

    @property
    def expected_trials(self) -> int:
        each = 5 + 4 * self.repeats if self.measure == "success" else len(self.xs) * self.repeats
        return each * len(self.ys) * len(self.scene.solvers)

    def dimensions(self, row: int) -> tuple[int, int, int]:
        """A planted row's m, n and k."""
        values = self.row_scene(row).form.values
        m, n = values["matrix.rows"], values["matrix.columns"]
        return m, n, min(values["matrix.rank"], m, n)

    def row_scene(self, row: int) -> SolverScene:
        """For its settings and solvers, which all of a row's trials share."""
        if row not in self._row_scenes:
            varied = {self.y_key: self.ys[row]} if self.planted else {}
            self._row_scenes[row] = self._scene_of(self._base | varied)
        return self._row_scenes[row]

    def contestant(self, solver: str, row: int) -> Parcel[Contestant]:
        if (solver, row) not in self._parcels:
            self._parcels[solver, row] = Parcel((self.row_scene(row).solvers[solver], self.parts))
        return self._parcels[solver, row]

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

    def record(self, solver: str, row: int) -> dict[str, Any]:
        """Every setting of this solver's trials in a row, and what code made them."""
        scene, ours = self.row_scene(row), self.form.values
        names = {each.name for each in scene.solvers.values()}
        varied = {"solver", "rivals", "find_rank", "rank", "seed", "seconds", self.x_key}
        settings = {
            key: value
            for key, value in (ours | scene.form.values).items()
            if key not in varied and key.partition(".")[0] not in names
        }
        own = scene.solvers[solver]
        options = {f"{own.name}.{name}": getattr(own, name) for name in declared(type(own))}
        del options[f"{own.name}.rank"]
        return {
            **settings,
            **dict(zip(("fewest", "most"), self.span, strict=True)),
            **({"against_title": self.y_label} if self.planted else {}),
            **self.parts.names,
            **{f"file.{role}": file.name for role, file in self.trial_files.items()},
            "solver.rank": own.rank,
            **options,
            "sweep_seed": self.scene.seed,
            "version": __version__,
            "code": self.contestant(solver, row).fingerprint,
        }

    @cached_property
    def _base(self) -> dict[str, Any]:
        """Only what was set: the rest, such as the solver's rank, follows what is varied."""
        chosen = self._defaults | self._given
        return {key: value for key, value in self.scene.form.values.items() if key in chosen}


def _with_full_names(given: Mapping[str, Any]) -> dict[str, Any]:
    """The default solver may go by "auto", and a usual quantity by its setting."""

    def in_full(name: Any) -> Any:
        return AdaptiveALS.name if isinstance(name, str) and name == "auto" else name

    settings = dict(given)
    for key in settings.keys() & {"solver", "rivals"}:
        names = settings[key]
        settings[key] = (
            [*map(in_full, names)] if isinstance(names, list | tuple) else in_full(names)
        )
    for name, quantity in USUAL.items():
        if settings.get("against") == quantity.setting not in USUAL:
            settings["against"] = name
            for end in "from", "to":
                if f"{quantity.setting}.{end}" in settings:
                    settings[f"{name}.{end}"] = settings.pop(f"{quantity.setting}.{end}")
    return settings
