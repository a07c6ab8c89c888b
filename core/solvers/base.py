"""What a solver is: options, and one generator that yields fresh steps while it has any."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any, ClassVar, Self

from numpy.random import Generator

from ..arrays import Floats
from ..errors import InputError
from ..estimates.held_out import HeldOut
from ..estimates.protocol import Estimate
from ..linalg.lowrank import LowRank, ThinSVD
from ..linalg.svd import truncated_svd
from ..options import Configurable, Option
from ..problems.problem import Problem
from .colours import Colour
from .diagnostics import STRUCTURE, Diagnostic

RANK = Option("Rank", "The rank of the estimate.", 1)
Sigma = Annotated[
    float | None, Option("Noise level σ", "The noise's standard deviation, if it is known.", 0)
]
LARGEST_RANK = 300
SMALLEST_NOISE = 1e-12  # a variance, against the data's: keeps every normal equation solvable


@dataclass(frozen=True, eq=False)
class Step:
    """One iterate. Nothing in it may change once it is yielded, or replay would be spoilt."""

    estimate: Estimate  # or a plain array, which the run turns into one
    residual: float | None = None  # ||b - A(X)||; the run works it out if the solver has not
    details: Mapping[str, float | list[float]] = field(default_factory=dict)  # for the history
    note: str = ""  # a sentence on what the solver has chosen or met
    _: KW_ONLY
    # The run ends when the residual vanishes or stops changing, unless one of these says otherwise.
    finished: bool = False  # this is the solver's answer
    stalled: bool = False  # it can get no further, and has not finished
    searching: bool = False  # it has more to try, whatever the residual does
    may_rest: bool = False  # the residual may stand still for a while: only a vanishing one ends it
    change: float | None = None  # its own measure, to hold against the tolerance instead
    share_done: float = 0.0  # for a progress bar, from a solver that knows how long it will take
    held_out: HeldOut | None = None  # from a solver that checks itself
    doubts: Sequence[str] = ()  # why it is unsure of this estimate


@dataclass(frozen=True, kw_only=True)
class Solver(Configurable):
    """A method with its options. It has no limits, timing or scoring: those are the run's."""

    handles: ClassVar[tuple[str, ...]] = ("entries", "measurements")  # kinds of problem
    usual_iterations: ClassVar[int] = 2000
    wants_sigma: ClassVar[bool] = False  # an experiment tells it the noise level, to be fair
    colour: ClassVar[Colour] = Colour.MAGENTA  # on every chart
    diagnostics: ClassVar[tuple[Diagnostic, ...]] = STRUCTURE  # the first two are on show
    samples: ClassVar[bool] = False  # a Markov chain: it never converges, but runs to its limit
    finds_rank: ClassVar[bool] = True  # if it is given none. A user's solver must say so itself

    rank: Annotated[int | None, RANK] = None

    def __init_subclass__(cls) -> None:
        """A user's solver is called after its class, and never the same as one of ours."""
        super().__init_subclass__()
        if not cls.is_own():
            return
        from . import LABELS

        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", cls.__name__).strip("-").lower()
        name, label = vars(cls).get("name", words), vars(cls).get("label", cls.__name__)
        cls.name = f"own-{name}" if name in (*LABELS, "auto") else name
        cls.label = f"{label} (own)" if label in LABELS.values() else label
        if Solver in cls.__bases__ and "finds_rank" not in vars(cls):
            cls.finds_rank = False

    @classmethod
    def made(cls, rank: int | None) -> Self:
        """With its default options."""
        try:
            return cls().changed({"rank": rank}) if cls.has_own_init else cls(rank=rank)
        except TypeError as error:
            raise InputError(f"Give each option of {cls.label} a default: {error}.") from error

    def steps(self, problem: Any, rng: Generator) -> Iterator[Step]:
        """A subclass annotates `problem` with the kind of `Problem` that it handles."""
        raise NotImplementedError

    @property
    def is_steady(self) -> bool:
        """Whether its error falls ever more slowly, so that a sweep can soon tell its end."""
        return False

    def largest_rank(self, problem: Problem) -> int:
        return self.rank or min(*problem.shape, LARGEST_RANK)

    def declines(self, problem: Problem) -> str | None:
        """Why this solver cannot take the problem, if it cannot."""
        m, n = problem.shape
        if not set(problem.kinds) & set(self.handles):
            return f"{self.label} works on {' and '.join(self.handles)} only."
        if self.rank and self.rank > min(m, n):
            return f"A {m} x {n} matrix has rank at most {min(m, n)}, so {self.rank} is impossible."
        if self.rank and self.rank > LARGEST_RANK:
            return f"The rank can be at most {LARGEST_RANK}, not {self.rank}."
        return None


@dataclass(frozen=True, kw_only=True)
class FixedRankSolver(Solver):
    """A solver that must be told the rank."""

    finds_rank = False

    rank: Annotated[int, RANK]


def spectral_estimate(
    problem: Problem, values: Floats, rank: int, rng: Generator, tolerance: float = 0.1
) -> LowRank:
    """P_k(A*(values)) / p, roughly: the usual starting point, or what a residual still holds."""
    operator = problem.operator
    top = truncated_svd(operator.adjoint(values), rank, rng, tolerance=tolerance).top(rank)
    return ThinSVD(top.u, top.values / operator.gain, top.v).matrix()
