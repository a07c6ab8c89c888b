"""From a solver's name and loose options to a run."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..options import declared, find
from ..problems.problem import Problem
from ..running.run import Limits, Run
from ..solvers.adaptive.solver import AdaptiveALS
from ..solvers.base import Solver
from ..solvers.own_file import offered
from ..solvers.quantum.likelihood import StateLikelihood
from ..solvers.regression.closed_forms import ReducedRankRidge

SolverChoice = str | Solver | type[Solver]


def launch(
    problem: Problem,
    rank: int | None,
    solver: SolverChoice,
    seed: int,
    options: Mapping[str, Any],
    auto: type[Solver] = AdaptiveALS,
    **watching: Any,
) -> Run:
    """A run that has not started. `options` may hold its limits as well as the solver's own."""
    given = {name: value for name, value in options.items() if value is not None}
    limits = Limits(**{name: given.pop(name) for name in declared(Limits) if name in given})
    if rank is not None:
        given["rank"] = rank
    if isinstance(solver, Solver):
        chosen = solver.changed(given)
        rank = chosen.rank
    else:
        kind = solver_kind(solver, auto)
        # A rank for now, so that the options are checked before the search for one.
        given = ({} if kind.finds_rank else {"rank": 1}) | given
        chosen = kind.made(None).changed(given) if kind.has_own_init else kind.from_options(given)
    if rank is None and not chosen.finds_rank:
        finders = {"regression": ReducedRankRidge(), "states": StateLikelihood()}
        finder = finders.get(problem.kinds[0], AdaptiveALS(other_models=False))
        found = Run(problem, finder, seed=seed, limits=Limits(tol=1e-4, seconds=limits.seconds))
        chosen = chosen.changed({"rank": max(found.finish().estimate.rank, 1)})
    return Run(problem, chosen, seed=seed, limits=limits, **watching)


def solver_kind(solver: str | type[Solver], auto: type[Solver] = AdaptiveALS) -> type[Solver]:
    if isinstance(solver, str):
        return auto if solver == "auto" else find(solver, offered(), "solver")
    if isinstance(solver, type) and issubclass(solver, Solver):
        return solver
    raise InputError("The solver must be a name, or a subclass or instance of Solver.")
