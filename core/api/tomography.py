"""Recovering a quantum state from counts."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..arrays import Floats
from ..data.counts_file import read_counts
from ..estimates.moments import half_width
from ..progress import progress
from ..quantum.counts import Counts, StateProblem
from ..quantum.pauli import Complexes
from ..quantum.states import State, as_state, unpacked
from ..running.run import Run
from ..seeds import stream
from ..solvers.quantum.likelihood import StateLikelihood
from .launch import SolverChoice, launch
from .result import Outcome

RESAMPLES = 50
BIT_ORDERS = {
    False: "A setting's first letter goes with an outcome's first bit, as in Qiskit's labels.",
    True: "A setting's first letter goes with an outcome's last bit.",
}


def state_of(estimate: Any) -> State:
    """A run starts from a real matrix, and a user's solver may give one."""
    if isinstance(estimate, State):
        return estimate
    return State.of_matrix(unpacked(estimate.to_array()))


class Tomography(Outcome):
    """A recovered state. The bootstrap is run when an interval is first asked for."""

    def __init__(self, run: Run, seed: int = 0) -> None:
        super().__init__(run)
        assert isinstance(run.problem, StateProblem)
        self.counts, self._seed = run.problem.counts, seed
        self._rng, self._resampled = stream(seed, "bootstrap"), list[State]()

    @property
    def _estimate(self) -> State:
        return state_of(self.run.estimate)

    @property
    def message(self) -> str:
        return f"{self.run.message} {self.counts.order_doubt()}".strip()

    @property
    def qubits(self) -> int:
        return self.counts.qubits

    @property
    def state(self) -> Complexes:
        """The density matrix. Row 6 of three qubits is the outcome 110."""
        return self._estimate.density

    @property
    def eigenvalues(self) -> Floats:
        return self._estimate.eigenvalues

    @property
    def white_noise(self) -> float:
        """The share of the state that is spread evenly, beneath its `rank` layers."""
        return float(self._estimate.white_noise)

    @property
    def purity(self) -> float:
        return self._estimate.purity

    def fidelity(self, target: Any) -> float:
        """With "ghz", "w", "bell", text such as "01=1, 10=-1", a vector or a density matrix."""
        return self._estimate.fidelity(as_state(target, self.qubits))

    def fidelity_interval(self, target: Any, level: float = 0.95) -> tuple[float, float]:
        aim = as_state(target, self.qubits)
        return self._interval(lambda state: state.fidelity(aim), level)

    def purity_interval(self, level: float = 0.95) -> tuple[float, float]:
        return self._interval(lambda state: state.purity, level)

    def _interval(self, measure: Callable[[State], float], level: float) -> tuple[float, float]:
        """The spread is about the estimate, not the resamples' mean, so that it includes bias."""
        width, value = half_width(level), measure(self._estimate)
        with progress("Resampling") as report:
            for share in self.resampling():
                report(share)
        misses = np.array([measure(state) for state in self._resampled]) - value
        reach = width * float(np.sqrt(np.mean(misses**2)))
        return max(value - reach, 0.0), min(value + reach, max(value, 1.0))

    def resampling(self) -> Iterator[float]:
        """Do what is left of the bootstrap. After each fit, yield the share that is done."""
        solver = self.run.solver
        if isinstance(solver, StateLikelihood):  # noise too faint to be seen may still be there
            solver = solver.changed({"rank": self.rank, "white_noise": "always"})
        while len(self._resampled) < RESAMPLES:
            problem = StateProblem.of(self.counts.resampled(self._rng))
            *_, last = Run(problem, solver, seed=self._seed, limits=self.run.limits)
            self._resampled.append(state_of(last.estimate))
            yield len(self._resampled) / RESAMPLES


def tomography(
    counts: Any,
    rank: int | None = None,
    *,
    solver: SolverChoice = "auto",
    reverse_bits: bool = False,
    seed: int = 0,
    **options: Any,
) -> Tomography:
    """The state behind {"XZY": {"010": 12, ...}, ...}, a table of the same, or a file of either."""
    read = counts if isinstance(counts, Counts) else read_counts(counts, reverse_bits)
    run = launch(StateProblem.of(read), rank, solver, seed, options, StateLikelihood)
    return Tomography(run.finish(), seed)
