"""The steps of a user's solver: plain arrays are taken, and the usual slips are explained."""

import inspect
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..errors import InputError
from ..linalg.lowrank import LowRank
from ..linalg.svd import factorise
from ..own_code import locate
from ..problems.problem import Problem
from ..solvers.base import Solver, Step

BREAKDOWNS = FloatingPointError, OverflowError, np.linalg.LinAlgError  # the run has diverged
BLANKS = (
    "problem.to_array() has NaN where there is no sample: take mask = ~np.isnan(samples), and fill "
    "the rest with np.where(mask, samples, X)."
)
ROUNDING = 1e-12


def own_steps(solver: Solver, problem: Problem, rng: Generator) -> Iterator[Any]:
    """What it yields. An error in it becomes an InputError that names the line."""
    label, count = solver.label, 0
    if type(solver).steps is Solver.steps:
        raise InputError(f"{label} needs a method steps(self, problem, rng), which yields Steps.")
    try:
        inspect.signature(solver.steps).bind(problem, rng)
    except TypeError:
        raise InputError(f"{label}'s method must begin def steps(self, problem, rng):") from None
    try:
        steps = solver.steps(problem, rng)
        if not isinstance(steps, Iterator):
            raise InputError("Write yield Step(X) after each iteration, where you have return.")
        for step in steps:
            count += 1
            yield step
    except InputError as error:
        raise InputError(f"{label}: {error}") from error
    except BREAKDOWNS as error:
        if not count and "did not converge" in str(error):
            raise InputError(f"{label} took the SVD of a matrix with NaN. {BLANKS}") from error
        raise
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        advice = f" {BLANKS}" if not count and "NaN" in str(error) else ""
        raise InputError(f"{label} failed. {locate(error)}{advice}") from error
    if not count:
        raise InputError(f"{label} ended without a step. Yield Step(X) after each iteration.")


def checked(step: object, before: Step | None, solver: Solver, problem: Problem) -> Step:
    """The step with an estimate of the right shape, in a copy that the solver cannot change."""
    label, (m, n) = solver.label, problem.shape
    if not isinstance(step, Step):
        raise InputError(f"{label} yields {_kind(step)}. Wrap each iterate X: yield Step(X).")
    # The last digit of a long sum depends on how many threads BLAS had.
    if not np.isclose(np.linalg.norm(problem.measurements), problem.norm, rtol=1e-10, atol=0):
        raise InputError(f"{label} has changed problem.measurements. Work on a copy of them.")
    estimate: Any = step.estimate
    if isinstance(estimate, LowRank):
        left, right = (_real(factor, label) for factor in (estimate.left, estimate.right))
        if left.ndim != 2 or left.shape[0] != m or right.shape != (n, left.shape[1]):
            raise InputError(
                f"{label}: LowRank(left, right) is left @ right.T, so they must be {m} x k and "
                f"{n} x k, not {left.shape} and {right.shape}."
            )
        return replace(step, estimate=LowRank(left, right))
    if hasattr(estimate, "predict"):
        return step
    array = _real(estimate, label)
    if array.shape != (m, n):
        hint = " Is it transposed?" if array.shape == (n, m) else ""
        raise InputError(f"{label} yields shape {array.shape}, but the matrix is {m} x {n}.{hint}")
    if before is None and np.isnan(array).any():
        raise InputError(f"{label}'s first iterate holds NaN. {BLANKS}")
    if not np.isfinite(np.vdot(array, array)):
        raise FloatingPointError
    matrix = factorise(array, solver.rank or 1)
    residual = problem.misfit(matrix) if step.residual is None else step.residual
    # An iterate with the samples put back fits them from the start. Only its rest tells of an end.
    if step.change is None and residual <= ROUNDING * problem.norm:
        moved = np.linalg.norm(array - before.estimate.to_array()) if before else np.inf
        step = replace(step, change=float(moved / (np.linalg.norm(array) or 1.0)))
    return replace(step, estimate=matrix, residual=residual)


def _real(values: Any, label: str) -> Floats:
    if isinstance(values, tuple) or np.asarray(values).dtype.kind not in "fiub":
        raise InputError(
            f"{label} gives Step {_kind(values)}. It takes the whole matrix as one array of real "
            "numbers, such as U * s @ Vt, or LowRank(left, right)."
        )
    return np.array(values, float)


def _kind(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype}"
    return "None" if value is None else f"a {type(value).__name__}"
