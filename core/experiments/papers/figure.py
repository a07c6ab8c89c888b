"""What a figure is, and the running of scenes that all figures share."""

import math
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ...api.warm_up import rehearse
from ...capacity import ALONE
from ...data.movielens import HOME
from ...errors import InputError
from ...running.run import Record, Run, Status
from ...scenes import SCENES, SolverScene
from ...scenes.upload import Upload
from ..sweeps.workers import Workers

# The sizes are ours, not a user's, so a class's lower limits do not apply to them.
_ROOM = replace(ALONE, draws_megabytes=100)
Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Point:
    series: str
    x: float | str
    y: float  # NaN if the run never got there
    solver: str = ""  # its name, which gives the colour
    note: str = ""
    reference: bool = False  # a law or a level to compare with, not a result
    data: str = ""  # the file that it was computed from, if the matrix is not generated


Points = Iterator[Point | None]  # None wherever the work may be interrupted


class NeedsMovieLens(InputError):
    def __init__(self, zips: str) -> None:
        super().__init__(f"This needs MovieLens: get {zips} from {HOME} and give it as it is.")


@dataclass(frozen=True)
class Setup:
    full: bool = False  # the paper's size, rather than a quick one
    movielens: Mapping[str, Upload] = field(default_factory=dict)  # by the name to show
    workers: Workers = field(default_factory=Workers)

    def pick(self, quick: Choice, full: Choice) -> Choice:
        return full if self.full else quick


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    about: str  # what is done, for someone who has not read the paper
    claim: str  # what the paper says, in our words; empty where we do not know
    x: str
    y: str
    compute: Callable[[Setup], Points]
    finding: Callable[[list[Point]], str]  # what all its points say
    log_x: bool = False
    log_y: bool = False
    sweeps: bool = False  # it waits on the workers, rather than computing
    needs_movielens: bool = False
    scene: tuple[str, Mapping[str, Any]] | None = None  # one of its runs, to watch

    def conclusions(self, points: list[Point]) -> list[str]:
        """What the paper says, and then what all the points do."""
        files = " and ".join(dict.fromkeys(point.data for point in points if point.data))
        found = f"Found here{f', on {files}' if files else ''}. {self.finding(points)}"
        return [f"The paper says: {self.claim}", found] if self.claim else [found]


@dataclass(frozen=True)
class Ended:
    label: str
    scene: SolverScene
    run: Run
    reached: bool

    def score(self, key: str) -> float:
        value = self.scene.scorer()(self.run.estimate)[key]
        assert not isinstance(value, list)
        return value

    def point(self, x: float | str, y: float) -> Point:
        settled = self.reached or self.run.status is Status.CONVERGED
        sampler = self.run.solver.samples  # a chain always runs to its limit
        note = "" if settled or sampler else self.run.status
        if math.isnan(y) and not note:  # it came to rest short of the target
            note = Status.STALLED
        data = ", ".join(file.name for file in self.scene.files.values())
        return Point(self.label, x, y, self.run.solver.name, note, data=data)


def compare_solvers(
    page: str,
    solvers: list[str],
    settings: Mapping[str, Any],
    files: Mapping[str, Upload] | None = None,
    *,
    until: float = 0.0,
    scored: bool = False,
) -> Generator[None, None, list[Ended]]:
    """Run each solver on one scene, stopping early at a relative residual of `until`.

    SVP and its variants take the paper's fixed step. Where the safeguard would have acted, the
    safeguarded run is added.
    """
    ended = []
    for name in solvers:
        for step in ("paper", "safeguarded") if name.startswith("svp") else ("safeguarded",):
            choice = {"solver": name, "rivals": [], f"{name}.step": step}
            scene = SCENES[page]({"find_rank": False, **settings, **choice}, files, capacity=_ROOM)
            for refusal in scene.form.refusals.values():
                raise InputError(refusal)
            ((label, run),) = scene.runs(scored=scored).items()
            rehearse(type(run.solver))
            last, rose, reached = scene.problem.norm, False, False
            for taken in run:
                residual = math.inf if taken.residual is None else taken.residual
                rose, last = rose or residual > 1.001 * last, residual
                if reached := residual <= until * scene.problem.norm:
                    break
                yield None
            guarded = name.startswith("svp") and step == "safeguarded"
            ended.append(Ended(f"{label}, safeguarded" if guarded else label, scene, run, reached))
            if not rose:
                break
    return ended


def column(records: list[Record], key: str) -> list[float]:
    return [value for record in records if not isinstance(value := record[key], list)]
