"""A whole sweep in one call."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...linalg.threads import CORES
from ...progress import progress
from ...scenes.solving import Extra
from ...scenes.upload import read_files
from .journal import Journal
from .own_parts import Function, OwnParts
from .plan import Plan
from .sweep import Sweep
from .workers import hire

if TYPE_CHECKING:
    from .trials import Trials


def sweep(
    settings: Mapping[str, Any] | None = None,
    files: Mapping[str, str | PathLike[str]] | None = None,
    *,
    extra: Extra = (),
    sampling: Function | None = None,
    matrix: Function | None = None,
    operator: Function | None = None,
    workers: int = CORES,
    scheduler: str | None = None,
    journal: str | PathLike[str] | None = None,
) -> "Trials":
    """Run the Thresholds page's sweep with these settings, and give a row for each trial.

    The `extra` solvers, classes or instances, join in. Your own functions can draw the samples,
    the matrix or the measurements:

        sampling(shape, density, rng) -> a mask, or (rows, cols)
        matrix(shape, rank, rng)      -> an array
        operator(shape, count, rng)   -> forward, adjoint

    `scheduler` is the address of a Dask cluster. `journal` is a file that keeps finished trials.
    """
    from .trials import Trials

    parts = OwnParts(sampling, matrix, operator)
    plan = Plan(settings, read_files(files or {}), extra=extra, parts=parts)
    with progress("Sweeping") as report:
        return Trials(run_sweep(plan, workers, scheduler, journal, progress=report).table())


def run_sweep(
    plan: Plan,
    workers: int,
    scheduler: str | None,
    journal: str | PathLike[str] | None,
    announce: Callable[[str], None] | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Sweep:
    plan.form.check()
    ongoing = Sweep(plan, Journal(Path(journal)) if journal else None)
    with hire(workers, scheduler) as crew:
        _, cost = ongoing.forecast(crew.count)  # it also meets any fault in the data first
        if announce:
            announce(cost)
        for _ in ongoing.run(crew):
            progress(min(len(ongoing.findings) / plan.expected_trials, 0.99))
    return ongoing
