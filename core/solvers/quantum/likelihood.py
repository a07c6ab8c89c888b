"""The default for quantum states: maximum likelihood, at the rank that predicts unseen shots."""

from collections.abc import Generator as Steps
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...options import Option
from ...quantum.counts import Counts, StateProblem
from ...quantum.pauli import Complexes, pauli_sum
from ...quantum.states import State, random_state
from ..base import Step
from ..colours import Colour
from .descent import descend
from .projections import StateSolver, misfit

FOLDS = 5
MANY_CELLS = 5000  # beyond which one fold is evidence enough
MOST_STEPS = 300  # in one fit
SEED_WEIGHT = 0.01  # of a new layer or of white noise: at exactly 0 neither has a slope
LEAST_CHANCE = 1e-14
TIE = 0.5  # in log-likelihood: an empty layer changes it a little, as no fit is exact
THREE_SIGMAS = 3**2 / 2  # as a gain in log-likelihood
OTHER_STARTS, ALIKE = 2, 0.9  # that check a fit when settings are missing, and by what fidelity
NOT_UNIQUE = "a quite different state fits these counts as well, so measure more settings"
WHITE_NOISE = Option("White noise", "Allow for it always, or only if the counts show it.")


class Fit:
    """The state (F F^H + c^2 I / side) / (|F|^2 + c^2) that best explains some of the shots."""

    def __init__(self, counts: Counts, tallies: Floats, state: State) -> None:
        self.cells, self.shots, self.state = counts.cells, tallies.sum(), state
        self.shares, self.side = tallies / self.shots, 2**counts.qubits
        self.log_likelihood = -np.inf

    def climb(self, white_noise: bool = True) -> Iterator[State]:
        state = self.state
        factor = state.vectors * np.sqrt(np.maximum(state.weights, SEED_WEIGHT / state.rank))
        noise = np.sqrt(max(state.white_noise, SEED_WEIGHT)) if white_noise else 0.0
        start = np.append(factor.ravel().view(float), noise)
        # Chance alone moves the log-likelihood by about 1/2 for each unknown.
        enough = 1e-4 * len(start) / self.shots
        for point, cost in islice(descend(self._cost, start, enough), MOST_STEPS):
            self.state = State.of_factor(self._factor(point), point[-1] ** 2 / (point @ point))
            self.log_likelihood = -cost * self.shots
            yield self.state

    def widen(self, rank: int) -> None:
        """Add layers in the directions in which the likelihood rises fastest."""
        state = self.state
        others = np.eye(self.side) - state.vectors @ state.vectors.conj().T
        pull = others @ self._pull(self.chances(state.density)) @ others
        new = State.of_matrix(pull).vectors[:, : rank - state.rank]
        weights = np.pad(state.weights, (0, new.shape[1]))
        self.state = State(np.hstack([state.vectors, new]), weights, state.white_noise)

    def chances(self, density: Complexes) -> Floats:
        return np.maximum(self.cells.chances(density), LEAST_CHANCE)

    def _pull(self, chances: Floats) -> Complexes:
        return pauli_sum(self.cells.signed_sums(self.shares / chances) / self.side)

    def _factor(self, point: Floats) -> Complexes:
        return point[:-1].view(complex).reshape(self.side, -1)

    def _cost(self, point: Floats) -> tuple[float, Floats]:
        """Minus the log-likelihood of a shot, and its gradient."""
        factor, noise, trace = self._factor(point), point[-1], point @ point
        density = factor @ factor.conj().T
        density.flat[:: self.side + 1] += noise**2 / self.side
        chances = self.chances(density)
        pull = self._pull(chances)
        rise = np.append((pull @ factor).view(float), noise * np.trace(pull).real / self.side)
        return float(np.log(trace) - self.shares @ np.log(chances)), 2 * (point / trace - rise)


@dataclass(frozen=True, kw_only=True)
class StateLikelihood(StateSolver):
    """Find the likeliest state of a few layers plus white noise; held-out shots choose the rank."""

    name = "state-likelihood"
    label = "Low-rank likelihood"
    colour = Colour.BLUE
    usual_iterations = 5000

    white_noise: Annotated[Literal["if-seen", "always"], WHITE_NOISE] = "if-seen"

    def steps(self, problem: StateProblem, rng: Generator) -> Iterator[Step]:
        counts, start = problem.counts, problem.inverted()
        start = State(start.vectors[:, : self.rank or 1], start.weights[: self.rank or 1])
        if self.rank is None:
            start = yield from _choose_rank(problem, start, rng)
        fit = Fit(counts, counts.tallies, start)
        yield from _watched(problem, fit.climb(), "Fitting all the shots.")
        state = fit.state
        if self.white_noise == "if-seen":
            clean = Fit(counts, counts.tallies, replace(state, white_noise=0.0))
            # Noise that is plain to see needs no second fit: it could not make up the loss.
            if _deviations_of_noise(fit) < 10:
                *_, _ = clean.climb(white_noise=False)
            if fit.log_likelihood - clean.log_likelihood < THREE_SIGMAS:
                state = clean.state
        note = f"It has rank {state.rank}"
        note += f", plus {state.white_noise:.1%} of white noise." if state.white_noise else "."
        doubts = []
        if not counts.shots.all() and _has_a_rival(counts, fit, rng):
            doubts.append(NOT_UNIQUE)
            note += f" It is unsure: {NOT_UNIQUE}."
        yield Step(state, misfit(problem, state), note=note, doubts=doubts, finished=True)


def _has_a_rival(counts: Counts, fit: Fit, rng: Generator) -> bool:
    """Whether a random start leads to a quite different state that explains the shots as well."""
    for _ in range(OTHER_STARTS):
        rival = Fit(counts, counts.tallies, random_state(counts.qubits, fit.state.rank, rng))
        *_, _ = rival.climb()
        is_as_likely = rival.log_likelihood > fit.log_likelihood - THREE_SIGMAS
        if is_as_likely and rival.state.fidelity(fit.state) < ALIKE:
            return True
    return False


def _deviations_of_noise(fit: Fit) -> float:
    """About how many standard errors the white noise is from none."""
    relative = 1 / fit.side / fit.chances(fit.state.density) - 1
    return float(fit.state.white_noise * np.sqrt(fit.shots * (fit.shares @ relative**2)))


def _choose_rank(problem: StateProblem, start: State, rng: Generator) -> Steps[Step, None, State]:
    """Add layers for as long as they make the held-out shots likelier."""
    counts, side = problem.counts, problem.shape[0]
    held_out = [part for part in _folds(counts, rng) if 0 < part.sum() < counts.tallies.sum()]
    fits = [Fit(counts, counts.tallies - part, start) for part in held_out]
    best, best_score, rank = start, -np.inf, 1
    while fits:
        score = 0.0
        for fit, part in zip(fits, held_out, strict=True):
            if rank > 1:
                fit.widen(rank)
            if fit is fits[0]:
                yield from _watched(problem, fit.climb(), f"Trying rank {rank}.")
            else:
                *_, _ = fit.climb()
            # One shot's worth of doubt, or a single surprise would decide everything.
            score += part @ np.log(fit.chances(fit.state.density) + 1 / (side * fit.shots))
        if score < best_score + TIE:
            break
        best, best_score = fits[0].state, score
        if rank == side:
            break
        rank = min(side, rank + max(1, rank // 2))
    return best


def _folds(counts: Counts, rng: Generator) -> Iterator[Floats]:
    """Each holds a different fifth of the shots."""
    left = counts.tallies.astype(np.int64)
    for fold in range(FOLDS if len(left) < MANY_CELLS else 1):
        part = rng.binomial(left, 1 / (FOLDS - fold))
        left = left - part
        yield part.astype(float)


def _watched(problem: StateProblem, states: Iterator[State], note: str) -> Iterator[Step]:
    for state in states:
        yield Step(state, misfit(problem, state), note=note, searching=True)
