"""Density matrices: as estimates, by name, and how alike two of them are."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Indices, Shape
from ..errors import InputError
from ..linalg.lowrank import ThinSVD
from .pauli import Complexes

NAMES = {"ghz": "GHZ", "w": "W", "bell": "Bell pairs"}


def packed(density: Complexes) -> Floats:
    """One real matrix of the same length: the real part is symmetric, and the other is not."""
    return density.real + density.imag


def unpacked(array: Floats) -> Complexes:
    return np.asarray((array + array.T) / 2 + 0.5j * (array - array.T))


@dataclass(frozen=True, eq=False)
class State:
    """Weighted layers v v^H, and a share of white noise. To the real code it is `packed`."""

    vectors: Complexes  # orthonormal columns
    weights: Floats  # the largest first
    white_noise: float = 0.0

    @classmethod
    def of_factor(cls, factor: Complexes, white_noise: float = 0.0) -> Self:
        vectors, sizes, _ = np.linalg.svd(factor, full_matrices=False)
        return cls(vectors, (1 - white_noise) * sizes**2 / (sizes @ sizes), white_noise)

    @classmethod
    def of_matrix(cls, hermitian: Complexes) -> Self:
        values, vectors = np.linalg.eigh(hermitian)
        return cls(vectors[:, ::-1], np.asarray(values[::-1], float))

    def projected(self, rank: int | None = None) -> "State":
        """The nearest true state: lower all weights alike until the positive ones add up to 1."""
        weights = self.weights[:rank]
        shifts = (np.cumsum(weights) - 1) / np.arange(1, len(weights) + 1)
        kept = np.count_nonzero(weights > shifts)
        return State(self.vectors[:, :kept].copy(), weights[:kept] - shifts[kept - 1])

    @property
    def density(self) -> Complexes:
        side = len(self.vectors)
        density = (self.vectors * self.weights) @ self.vectors.conj().T
        density.flat[:: side + 1] += self.white_noise / side
        return np.asarray(density)

    @property
    def eigenvalues(self) -> Floats:
        side = len(self.vectors)
        return np.pad(self.weights, (0, side - self.rank)) + self.white_noise / side

    @property
    def purity(self) -> float:
        return float(np.sum(self.eigenvalues**2))

    def fidelity(self, target: "State") -> float:
        """Uhlmann's, squared: for a pure target v it is v^H X v."""
        root = target.vectors * np.sqrt(target.weights)
        if target.white_noise:
            whole = State.of_matrix(target.density)
            root = whole.vectors * np.sqrt(np.maximum(whole.weights, 0))
        values = np.linalg.eigvalsh(root.conj().T @ self.density @ root)
        return float(np.sqrt(np.maximum(values, 0)).sum() ** 2)

    @property
    def shape(self) -> Shape:
        return len(self.vectors), len(self.vectors)

    @property
    def rank(self) -> int:
        return len(self.weights)

    @property
    def nbytes(self) -> int:
        return self.vectors.nbytes + self.weights.nbytes

    def predict(self, rows: Indices, cols: Indices) -> Floats:
        return self.to_array()[rows, cols]

    def to_array(self) -> Floats:
        return packed(self.density)

    def svd(self) -> ThinSVD:
        u, values, vt = np.linalg.svd(self.to_array())
        return ThinSVD(u, values, vt.T)


def random_state(qubits: int, rank: int, rng: Generator) -> State:
    return State.of_factor(rng.normal(size=(2**qubits, 2 * min(rank, 2**qubits))).view(complex))


def as_state(target: Any, qubits: int) -> State:
    """From a name, text such as "01=1, 10=-1", a vector of amplitudes or a density matrix."""
    side = 2**qubits
    try:
        array = np.asarray(
            _amplitudes(target, qubits) if isinstance(target, str) else target, complex
        )
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(
            f"A target is {', '.join(NAMES)}, or amplitudes such as 01=1, 10=-1j."
        ) from None
    if array.shape not in ((side,), (side, side)):
        raise InputError(f"A target of {qubits} qubits has {side} amplitudes, or {side} x {side}.")
    if not (np.isfinite(array).all() and array.any()):
        raise InputError("The target's numbers must be finite, and not all zero.")
    if array.ndim == 1:
        return State.of_factor(array[:, None] / np.abs(array).max())
    state = State.of_matrix(array).projected()
    if not np.allclose(state.density, array, atol=1e-4):
        raise InputError("A target matrix must be Hermitian, of trace 1, and never negative.")
    return state


def _amplitudes(text: str, qubits: int) -> Complexes:
    vector = np.zeros(2**qubits, complex)
    match text.lower():
        case "ghz":
            vector[[0, -1]] = 1
        case "w":
            vector[2 ** np.arange(qubits)] = 1
        case "bell":
            if qubits % 2:
                raise InputError(f"Bell pairs need an even number of qubits, not {qubits}.")
            vector[:] = reduce(np.kron, [np.array([1, 0, 0, 1])] * (qubits // 2))
        case _:
            for term in text.replace(" ", "").split(","):
                bits, _, amplitude = term.partition("=")
                place = int(bits, 2)
                if len(bits) != qubits or not bits.isdigit():
                    raise InputError(f"Each outcome in the target needs {qubits} bits.")
                vector[place] += complex(amplitude or "1")
    return vector
