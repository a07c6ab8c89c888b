"""A scene in which solvers race on one problem, with a seed and limits."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from numpy.random import Generator

from ..data.picture_file import Picture
from ..errors import InputError
from ..estimates.protocol import Estimate
from ..linalg.lowrank import LowRank
from ..options import Option, declared
from ..problems.gaps import Gaps
from ..problems.problem import Problem
from ..running.run import Limits, Run, Scorer
from ..seeds import stream
from ..solvers import SOLVERS
from ..solvers.base import RANK, FixedRankSolver, Solver
from .base import Scene
from .form import Changes
from .preview import Preview
from .sweep_axis import SweepAxis

SEED = Option("Seed", "Decides the samples, the noise and every other random choice.", 0, 2**31)
MOST_ITERATIONS = 20_000
MOST_RIVALS = 11


class SolverScene(Scene):
    """A subclass gives `read_problem`, `problem`, `scorer` and `preview`."""

    kinds: ClassVar[set[str]]  # of the problem, which decide the solvers on offer
    tolerance: ClassVar[float] = 1e-6
    nouns: ClassVar[tuple[str, str]] = ("row", "column")
    unit: str = ""  # of its errors
    white: ClassVar[float | None] = None  # the brightest value, if errors are also given in dB
    samples_name: ClassVar[str] = "Observed"  # for the values that the solver is given
    sweep_axis: ClassVar[SweepAxis | None] = None  # if a threshold sweep can vary it

    def read(self) -> None:
        self.solvers: dict[str, Solver] = {}  # by label
        self.read_problem()
        self.seed: int = self.form.number("seed", 0, SEED)
        self.limits = self.form.build(
            Limits, "", max_iter={"high": MOST_ITERATIONS}, tol={"default": self.tolerance}
        )

    def read_problem(self) -> None:
        """Read this kind of scene's own settings, and call `read_solvers`."""
        raise NotImplementedError

    @cached_property
    def problem(self) -> Problem:
        raise NotImplementedError

    def scorer(self) -> Scorer:
        raise NotImplementedError

    def preview(self) -> Preview:
        raise NotImplementedError

    def as_picture(self, estimate: Estimate) -> Picture | None:
        """If the matrix is one."""
        return None

    @property
    def noise_level(self) -> float | None:
        """The root mean square of the noise that was added, if that is all the noise there is."""
        return None

    def random(self, purpose: str) -> Generator:
        return stream(self.seed, purpose)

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
        # These only bound a solver's work, so a link from a roomier server still opens.
        changes: dict[str, Changes] = {
            "max_rank": {"default": min(60, room.rank), "high": room.rank, "capped": True},
            "megabytes": {
                "default": room.draws_megabytes,
                "high": room.draws_megabytes,
                "capped": True,
            },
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
