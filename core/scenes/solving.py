"""A scene in which solvers race on one problem, with a seed and limits."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain, count
from numbers import Real
from typing import Any, ClassVar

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
from ..solvers.base import RANK, Solver
from ..solvers.own_file import offered, watched
from .base import Scene
from .form import Changes
from .preview import Preview
from .sweep_axis import SweepAxis

SEED = Option("Seed", "Decides the samples, the noise and every other random choice.", 0, 2**31)
MOST_ITERATIONS = 20_000
MOST_RIVALS = 11
Extra = Iterable[Solver | type[Solver]]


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
        kinds = {kind.name: kind for kind in offered() if self.kinds & set(kind.handles)}
        rivals = tuple(name for name in rivals if name in kinds)
        labels = {name: kind.label for name, kind in kinds.items()}
        first = form.word("solver", solver, labels, Option("Algorithm", "The method to watch."))
        others = form.words("rivals", rivals, labels, Option("Race against", "On the same data."))
        chosen = [kinds[name] for name in dict.fromkeys([first, *others[:MOST_RIVALS]])]
        can_find = [kind.finds_rank for kind in chosen]
        finding = Option("Automatic rank", "For the algorithms that can do without one.")
        find_rank = any(can_find) and form.flag("find_rank", find_rank, finding)
        if not (find_rank and all(can_find)):
            most = self.capacity.rank
            rank = form.number("rank", min(rank, most), replace(RANK, high=most))
        self._ranks = (None if find_rank else rank), rank  # for those that can find it, and not
        for kind in chosen:
            self._enter(kind, self._rank_for(kind))

    def _rank_for(self, solver: Solver | type[Solver]) -> int | None:
        return self._ranks[0 if solver.finds_rank else 1]

    def join(self, extra: Extra, keep_ranks: bool = True) -> None:
        """Enter a user's solvers, classes or instances. Their options become settings too."""
        solvers = [self._instance(each, keep_ranks) for each in as_list(extra)]
        for solver, label in zip(solvers, _labels(solvers, self.solvers), strict=True):
            options = {
                name: self.form.get(
                    f"{solver.name}.{name}", field.adapted(default=getattr(solver, name))
                )
                for name, field in declared(type(solver)).items()
                if name != "rank"
            }
            self.solvers[label] = solver.changed(options)

    def _instance(self, solver: Solver | type[Solver], keep_rank: bool) -> Solver:
        if isinstance(solver, type) and issubclass(solver, Solver):
            return solver.made(self._rank_for(solver))
        if not isinstance(solver, Solver):
            raise InputError(
                f"extra takes classes that begin class MySolver(Solver), or their instances, not "
                f'{getattr(solver, "__name__", solver)!r}. Built-in solvers go by name in "rivals".'
            )
        return solver.changed({"rank": (keep_rank and solver.rank) or self._rank_for(solver)})

    @property
    def identity(self) -> str:
        file = watched()
        is_from_file = file and any(solver.is_own() for solver in self.solvers.values())
        return super().identity + (file.loaded if file and is_from_file else "")

    def _enter(self, kind: type[Solver], rank: int | None) -> None:
        if kind.is_own():
            self.join([kind])
            return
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


def as_list(extra: Any) -> list[Solver | type[Solver]]:
    """A single solver needs no brackets."""
    return list(extra) if isinstance(extra, Iterable) and not isinstance(extra, str) else [extra]


def _labels(solvers: list[Solver], taken: Iterable[str]) -> list[str]:
    """Instances of one class are told apart by the options in which they differ."""
    labels = list(taken)
    for solver in solvers:
        kin = [vars(other) for other in solvers if other.label == solver.label]
        differences = [
            f"{name}={value}"
            for name, value in vars(solver).items()
            if isinstance(value, Real | str) and any(other.get(name) != value for other in kin)
        ]
        label = ", ".join([solver.label, *differences])
        numbered = (f"{label}, {number}" for number in count(2))
        labels.append(next(each for each in chain([label], numbered) if each not in labels))
    return labels[len(labels) - len(solvers) :]
