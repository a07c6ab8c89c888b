"""How often each outcome came up under each setting, and the problem that this poses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Indices
from ..linalg.lowrank import LowRank
from ..linalg.maps import Dense
from ..problems.operator import Operator
from ..problems.problem import Problem
from .pauli import SIGNS, Cells, Complexes, cell_numbers, each_qubit, pauli_sum, pauli_values
from .states import State, packed, unpacked

MOST_QUBITS = 10
SIGMAS = 5  # standard errors, before the bit order is doubted
AT_ONCE = 2**21  # cells that are simulated together


@dataclass(frozen=True, eq=False)
class Counts:
    """A row for each cell that came up, in the cells' order."""

    qubits: int
    settings: Indices  # the letters as a number in base 3
    outcomes: Indices  # the bits as one in base 2
    tallies: Floats

    @classmethod
    def of(cls, qubits: int, settings: Indices, outcomes: Indices, tallies: Floats) -> Self:
        """From rows in any order. Those of one cell are added up."""
        numbers = cell_numbers(settings, outcomes, qubits)
        order = np.argsort(numbers)
        order = order[tallies[order] > 0]
        starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
        first = order[starts]
        return cls(
            qubits, settings[first], outcomes[first], np.add.reduceat(tallies[order], starts)
        )

    @classmethod
    def simulated(cls, state: State, share: float, shots: int, rng: Generator) -> Self:
        """So many shots under each of a random share of the settings."""
        density, side = state.density, state.shape[0]
        qubits, parts = side.bit_length() - 1, []
        chosen = rng.permutation(3**qubits)[: max(1, round(share * 3**qubits))]
        for group in np.array_split(np.sort(chosen), -(-len(chosen) * side // AT_ONCE)):
            numbers = cell_numbers(group[:, None], np.arange(side), qubits).ravel()
            order, chances = np.argsort(numbers), np.empty((len(group), side))
            chances.flat[order] = np.maximum(Cells(numbers[order], qubits).chances(density), 0)
            drawn = rng.multinomial(shots, chances / chances.sum(axis=1, keepdims=True))
            rows, outcomes = np.nonzero(drawn)
            parts.append((group[rows], outcomes, drawn[rows, outcomes].astype(float)))
        return cls.of(qubits, *map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def cells(self) -> Cells:
        return Cells(cell_numbers(self.settings, self.outcomes, self.qubits), self.qubits)

    @cached_property
    def shots(self) -> Floats:
        """Under each of the 3^q settings."""
        return np.asarray(np.bincount(self.settings, self.tallies, 3**self.qubits), float)

    def resampled(self, rng: Generator) -> Self:
        """For the bootstrap: each setting's shots are drawn again from those that it had."""
        order = np.argsort(self.settings, kind="stable")
        tallies = np.empty(len(order))
        for rows in np.split(order, np.flatnonzero(np.diff(self.settings[order])) + 1):
            shots = self.tallies[rows].sum()
            tallies[rows] = rng.multinomial(int(shots), self.tallies[rows] / shots)
        return self.of(self.qubits, self.settings, self.outcomes, tallies)

    def thinned(self, share: float, rng: Generator) -> Self:
        """With a random share of its settings."""
        measured = rng.permutation(np.flatnonzero(self.shots))
        is_kept = np.isin(self.settings, measured[: max(1, round(share * len(measured)))])
        return self.of(self.qubits, self.settings, self.outcomes, self.tallies * is_kept)

    def pauli_sums(self) -> tuple[Floats, Floats]:
        """Each Pauli string's values, added over the settings that bear on it, and how many do."""
        sums = self.cells.signed_sums(self.tallies / self.shots[self.settings])
        return sums, each_qubit(SIGNS[::2].T, self.shots > 0, self.qubits)

    def order_doubt(self) -> str:
        """A warning, if the settings agree far better when the bits are reversed."""
        mirror = np.arange(2**self.qubits).reshape([2] * self.qubits).T.ravel()
        other = self.of(self.qubits, self.settings, mirror[self.outcomes], self.tallies)
        (ours, comparisons), (theirs, _) = self._disagreement(), other._disagreement()
        # Chance moves the logarithm of the ratio of two such sums by 2 / sqrt(comparisons).
        if comparisons and ours > 1e-9 + theirs * np.exp(SIGMAS * 2 / np.sqrt(comparisons)):
            return "The counts fit the opposite bit order much better: try reversing the bits."
        return ""

    def _disagreement(self) -> tuple[float, float]:
        """The squared spread of the Pauli values between settings, and its degrees of freedom."""
        (sums, bearing), shares = self.pauli_sums(), self.tallies / self.shots[self.settings]
        spread = 2**self.qubits * (shares @ shares) - sums @ (sums / np.maximum(bearing, 1))
        return float(spread), float(np.maximum(bearing[1:] - 1, 0).sum())

    def describe(self) -> str:
        return (
            f"{np.count_nonzero(self.shots):,} of {len(self.shots):,} settings, and "
            f"{self.shots.sum():,.0f} shots in all."
        )


class PauliOperator(Operator):
    """tr(P X) / sqrt(side) for some Pauli strings P, whose matrices are then orthonormal."""

    kind = "states"

    def __init__(self, strings: Indices, qubits: int) -> None:
        self.strings, self.size, self.shape = strings, len(strings), (2**qubits, 2**qubits)

    def measure(self, density: Complexes) -> Floats:
        return np.asarray(pauli_values(density)[self.strings] / np.sqrt(len(density)))

    def combine(self, values: Floats) -> Complexes:
        side = self.shape[0]
        return pauli_sum(np.bincount(self.strings, values, side**2) / np.sqrt(side))

    def forward(self, matrix: LowRank) -> Floats:
        return self.measure(unpacked(matrix.to_array()))

    def adjoint(self, values: Floats) -> Dense:
        return Dense(packed(self.combine(values)))

    def transposed(self, values: Floats) -> tuple[Operator, Floats]:
        return self, self.measure(self.combine(values).T)

    @property
    def safe_step(self) -> float:
        return 1.0

    @property
    def gain(self) -> float:
        return self.size / self.shape[0] ** 2


@dataclass(frozen=True, eq=False)
class StateProblem(Problem):
    """Each Pauli value is measured as its mean over the settings that bear on it."""

    operator: PauliOperator
    counts: Counts

    @classmethod
    def of(cls, counts: Counts) -> Self:
        qubits = counts.qubits
        sums, bearing = counts.pauli_sums()
        strings = np.flatnonzero(bearing)
        means = sums[strings] / bearing[strings]
        return cls(PauliOperator(strings, qubits), means / np.sqrt(2**qubits), counts)

    def inverted(self) -> State:
        """The smallest matrix that has the measured values."""
        return State.of_matrix(self.operator.combine(self.measurements))

    def unexplained(self, state: State) -> Floats:
        return self.measurements - self.operator.measure(state.density)
