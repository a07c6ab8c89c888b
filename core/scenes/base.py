"""What all scenes share: a seed, limits, and the solvers that race."""

import json
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from numpy.random import Generator

from ..capacity import Capacity, capacity
from ..errors import InputError
from ..linalg.lowrank import LowRank
from ..options import Option, declared
from ..problems.gaps import Gaps
from ..problems.problem import Problem
from ..running.run import Limits, Run, Scorer
from ..seeds import stream
from ..solvers import SOLVERS
from ..solvers.base import RANK, FixedRankSolver, Solver
from .form import Changes, Form
from .upload import Upload

SEED = Option("Seed", "Decides the samples, the noise and every other random choice.", 0, 2**31)
MOST_ITERATIONS = 20_000
MOST_RIVALS = 11
Made = TypeVar("Made")


class Scene:
    """Making one only reads settings. Data are touched when asked for, and may then be refused."""

    page: ClassVar[str]
    kinds: ClassVar[set[str]]  # of the problem, which decide the solvers on offer
    nouns: ClassVar[tuple[str, str]] = ("row", "column")
    uploads: ClassVar[tuple[str, ...]] = ()
    tolerance: ClassVar[float] = 1e-6

    def __init__(
        self,
        settings: Mapping[str, Any] | None = None,
        files: Mapping[str, Upload] | None = None,
        defaults: Mapping[str, Any] | None = None,
        room: Capacity | None = None,
    ) -> None:
        self.form = Form(settings or {}, defaults)
        self.files, self.capacity = dict(files or {}), room or capacity()
        self.used: dict[str, Upload] = {}  # the files that have been read, which a copy needs
        self.solvers: dict[str, Solver] = {}  # by label
        self.remembered: dict[Hashable, Any] = {}
        self.read()
        self.seed: int = self.form.number("seed", 0, SEED)
        self.limits = self.form.build(
            Limits, "", max_iter={"high": MOST_ITERATIONS}, tol={"default": self.tolerance}
        )

    def read(self) -> None:
        """Read this kind of scene's own settings, and call `read_solvers`."""
        raise NotImplementedError

    @cached_property
    def problem(self) -> Problem:
        raise NotImplementedError

    def scorer(self) -> Scorer:
        raise NotImplementedError

    @property
    def noise_level(self) -> float | None:
        """The root mean square of the noise that was added, if that is all the noise there is."""
        return None

    @property
    def identity(self) -> str:
        """Equal for scenes that give the same runs."""
        digests = {name: file.digest for name, file in self.files.items()}
        return json.dumps([self.page, self.form.values, digests], sort_keys=True)

    def remember(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Something worked out from this scene, kept for as long as the scene is."""
        if key not in self.remembered:
            self.remembered[key] = make()
        return self.remembered[key]  # type: ignore[no-any-return]

    def random(self, purpose: str) -> Generator:
        return stream(self.seed, purpose)

    def upload(self, name: str, what: str) -> Upload:
        if name not in self.files:
            raise InputError(f"Upload {what} to begin.")
        return self.used.setdefault(name, self.files[name])

    def read_solvers(
        self, solver: str, rank: int, *, rivals: tuple[str, ...] = (), find_rank: bool = True
    ) -> None:
        """The arguments are the defaults."""
        form = self.form
        kinds = {kind.name: kind for kind in SOLVERS if self.kinds & set(kind.handles)}
        labels = {name: kind.label for name, kind in kinds.items()}
        first = form.word("solver", solver, labels, Option("Algorithm", "The method to watch."))
        others = form.words("rivals", rivals, labels, Option("Race against", "On the same data."))
        chosen = [kinds[name] for name in dict.fromkeys([first, *others[:MOST_RIVALS]])]
        can_find = [not issubclass(kind, FixedRankSolver) for kind in chosen]
        finding = Option("Automatic rank", "For the algorithms that can do without one.")
        find_rank = any(can_find) and form.flag("find_rank", find_rank, finding)
        if not (find_rank and all(can_find)):
            most = self.capacity.rank
            rank = form.number("rank", min(rank, most), replace(RANK, high=most))
        for kind, free in zip(chosen, can_find, strict=True):
            self._enter(kind, None if free and find_rank else rank)

    def _enter(self, kind: type[Solver], rank: int | None) -> None:
        form, room = self.form, self.capacity
        changes: dict[str, Changes] = {
            "max_rank": {"default": min(60, room.rank), "high": room.rank},
            "megabytes": {"default": room.draws_megabytes, "high": room.draws_megabytes},
        }
        racing = Option("Race the four priors", "One run for each prior, on the same data.")
        prior = declared(kind).get("prior")
        if prior and form.flag(f"{kind.name}.all_priors", False, racing):
            for name in prior.words:
                solver = form.build(kind, kind.name, {"rank": rank, "prior": name}, **changes)
                self.solvers[f"{kind.label}, {name}"] = solver
        else:
            self.solvers[kind.label] = form.build(kind, kind.name, {"rank": rank}, **changes)

    def runs(self, *, replay: bool = False, scored: bool = True) -> dict[str, Run]:
        """A run for each solver that takes the problem, by label. None has started."""
        if len(self.declined) == len(self.solvers):
            raise InputError(next(iter(self.declined.values())))
        share = self.capacity.replay_megabytes / len(self.solvers)
        return {
            label: Run(
                self.problem,
                self._informed(solver),
                seed=self.seed,
                limits=self.limits,
                scorer=self.scorer() if scored else None,
                replay_bytes=replay * int(1e6 * (share + getattr(solver, "megabytes", 0))),
            )
            for label, solver in self.solvers.items()
            if label not in self.declined
        }

    @cached_property
    def declined(self) -> dict[str, str]:
        reasons = {label: solver.declines(self.problem) for label, solver in self.solvers.items()}
        return {label: reason for label, reason in reasons.items() if reason}

    def _informed(self, solver: Solver) -> Solver:
        if solver.wants_sigma and getattr(solver, "sigma", 0) is None:
            return replace(solver, sigma=self.noise_level)  # type: ignore[call-arg]
        return solver

    def ending(self, run: Run) -> str:
        """How a run ended and, for a plain low-rank fit, what its samples could not determine."""
        rank = self.rank_to_determine(run)
        return " ".join([run.message, *([] if rank is None else self.gaps(rank).sentences)])

    def rank_to_determine(self, run: Run) -> int | None:
        is_plain = isinstance(run.estimate, LowRank)
        return max(run.estimate.rank, run.solver.rank or 0) if is_plain else None

    def gaps(self, rank: int) -> Gaps:
        return Gaps.of(self.problem, rank, self.nouns)
