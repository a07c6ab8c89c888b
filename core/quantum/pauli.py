"""From a density matrix to its Pauli values and its outcomes' chances, and back.

Each map is a Kronecker power of a small matrix, so it is applied one qubit at a time. A *cell* is a
setting with an outcome. It has a digit in base 6 for each qubit: twice the letter, plus the bit.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices

Complexes = NDArray[np.complex128]

LETTERS = "XYZ"
PAULIS = np.array([[1, 0, 0, 1], [0, 1, 1, 0], [0, -1j, 1j, 0], [1, 0, 0, -1]])  # I, X, Y, Z
# A row for each of one qubit's six cells: the value that it gives to I, X, Y and Z.
SIGNS = np.column_stack([np.ones(6), np.kron(np.eye(3), [[1], [-1]])])
IN_A_BLOCK = 6  # qubits. All cells of ten would take 500 MB, and a block stays in the cache


def each_qubit(matrix: NDArray[Any], values: NDArray[Any], qubits: int) -> NDArray[Any]:
    """Apply the matrix along each of the leading axes. Any axis that is left comes first."""
    for _ in range(qubits):
        values = values.reshape(matrix.shape[1], -1).T @ matrix.T
    return values.ravel()


def qubits_of(side: int) -> int:
    return side.bit_length() - 1


def pauli_values(density: Complexes) -> Floats:
    """tr(P density) for each of the 4^q Pauli strings P."""
    qubits = qubits_of(len(density))
    paired = density.reshape([2] * 2 * qubits).transpose(_pairing(qubits))
    return np.ascontiguousarray(each_qubit(PAULIS.conj(), paired, qubits).real)


def pauli_sum(values: Floats) -> Complexes:
    """The sum of each value times its Pauli string."""
    qubits = qubits_of(len(values)) // 2
    paired = each_qubit(PAULIS.T, values, qubits).reshape([2] * 2 * qubits)
    return paired.transpose(np.argsort(_pairing(qubits))).reshape(2**qubits, -1)


def _pairing(qubits: int) -> list[int]:
    """The order of axes that puts each qubit's row beside its column."""
    return [axis for qubit in range(qubits) for axis in (qubit, qubits + qubit)]


def cell_numbers(settings: Indices, outcomes: Indices, qubits: int) -> Indices:
    def in_base_six(base: int) -> Indices:
        return np.asarray(6 ** np.arange(qubits)[::-1] @ _digits(base, qubits), np.int32)

    return np.asarray(2 * in_base_six(3)[settings] + in_base_six(2)[outcomes])


def _digits(base: int, qubits: int) -> Indices:
    return np.indices([base] * qubits).reshape(qubits, -1)


class Cells:
    """Some cells, in rising order."""

    def __init__(self, numbers: Indices, qubits: int) -> None:
        self.qubits, self._inner = qubits, min(qubits, IN_A_BLOCK)
        self._outer, size = qubits - self._inner, 6**self._inner
        self._edges = np.searchsorted(numbers, size * np.arange(6**self._outer + 1))
        self._places = numbers % size

    def chances(self, density: Complexes) -> Floats:
        """Of each cell's outcome, given its setting."""
        values = pauli_values(density) / len(density)
        rows = each_qubit(SIGNS, values, self._outer).reshape(4**self._inner, -1).T
        chances = np.empty(len(self._places))
        for block, part in self._blocks():
            chances[part] = each_qubit(SIGNS, rows[block], self._inner)[self._places[part]]
        return chances

    def signed_sums(self, weights: Floats) -> Floats:
        """For each Pauli string, the sum of the weights times the signs that the cells give it."""
        rows = np.zeros((6**self._outer, 4**self._inner))
        for block, part in self._blocks():
            spread = np.bincount(self._places[part], weights[part], 6**self._inner)
            rows[block] = each_qubit(SIGNS.T, spread, self._inner)
        return each_qubit(SIGNS.T, rows, self._outer).reshape(4**self._inner, -1).T.ravel()

    def _blocks(self) -> Iterator[tuple[int, slice]]:
        for block in np.flatnonzero(np.diff(self._edges)):
            yield int(block), slice(self._edges[block], self._edges[block + 1])
