"""Quantum states: against qiskit-experiments, on real counts, and at size. Times are the CPU's."""

import json
import time
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from core import tomography
from core.arrays import Floats
from core.quantum.counts import Counts
from core.quantum.states import State, random_state

from .harness import ask_peer, find, in_new_process, peak_gigabytes

PROJECTED = "projected-least-squares"


def planted(qubits: int, seed: int, noise: float = 0.0) -> tuple[State, Counts]:
    rng = np.random.default_rng(seed)
    pure = random_state(qubits, 1, rng)
    noisy = replace(pure, weights=pure.weights * (1 - noise), white_noise=noise)
    return pure, Counts.simulated(noisy, 1.0, 100, rng)


def as_mapping(table: Floats) -> dict[str, dict[str, float]]:
    qubits = table.shape[1].bit_length() - 1
    return {
        "".join(letters): {f"{at:0{qubits}b}": count for at, count in enumerate(row) if count}
        for letters, row in zip(product("XYZ", repeat=qubits), table.tolist(), strict=True)
    }


def timed(counts: Any, solver: str = "auto") -> tuple[Any, float]:
    started = time.process_time()
    return tomography(counts, solver=solver), time.process_time() - started


def speed(peers: Path) -> None:
    counts, table = planted(6, 0)[1], np.zeros((3**6, 2**6))
    table[counts.settings, counts.outcomes] = counts.tallies
    theirs = float(ask_peer(peers, "quantum_peer.py", tables=[table])["seconds"])
    ours = min(timed(as_mapping(table), PROJECTED)[1] for _ in range(5))
    print(f"6 qubits, projected: {ours:.3f} s; Qiskit {theirs:.1f} s, {theirs / ours:.0f} times")


def accuracy() -> None:
    for qubits, seed in product((6, 7, 8), range(3)):
        pure, counts = planted(qubits, seed)
        (found, seconds), target = timed(counts), pure.vectors[:, 0]
        ours, plain = (1 - each.fidelity(target) for each in (found, timed(counts, PROJECTED)[0]))
        noisy, noisy_seconds = timed(planted(qubits, seed, 0.05)[1])
        miss = noisy.fidelity(target) - (0.95 + 0.05 / 2**qubits)
        print(
            f"{qubits} qubits: infidelity {ours:.5f}, 1/{plain / ours:.0f} of projected, in "
            f"{seconds:.1f} s. With noise the fidelity is off by {miss:+.4f}, {noisy_seconds:.1f} s"
        )


def largest() -> str:
    pure, counts = planted(10, 0)
    found, seconds = timed(counts)
    infidelity = 1 - found.fidelity(pure.vectors[:, 0])
    return f"10 qubits: infidelity {infidelity:.5f}, {seconds:.0f} s, {peak_gigabytes():.2f} GB"


def real(name: str, tables: Floats, peers: Path) -> None:
    """Each ninth of the settings is predicted from the others."""
    theirs = ask_peer(peers, "quantum_peer.py", tables=tables)["states"]
    ours = [tomography(as_mapping(table), solver=PROJECTED).state for table in tables]
    print(f"{name}: projected least squares is within {np.abs(ours - theirs).max():.0e} of Qiskit")
    errors = {solver: np.zeros(len(tables)) for solver in ("auto", PROJECTED)}
    qubits, folds = tables.shape[2].bit_length() - 1, 9
    settings, outcomes = np.indices(tables.shape[1:]).reshape(2, -1)
    everywhere = Counts.of(qubits, settings, outcomes, np.ones(len(settings)))
    fold_of = np.random.default_rng(0).permutation(3**qubits) % folds
    for (at, table), fold, solver in product(enumerate(tables), range(folds), errors):
        kept = table * (fold_of != fold)[:, None]
        state = tomography(as_mapping(kept), solver=solver).state
        seen = (table / table.sum(axis=1, keepdims=True))[everywhere.settings, everywhere.outcomes]
        misses = (everywhere.cells.chances(state) - seen)[fold_of[everywhere.settings] == fold]
        errors[solver][at] += misses @ misses / table.size
    default, plain = errors.values()
    print(
        f"  held-out RMSE {default.mean() ** 0.5:.4f} against {plain.mean() ** 0.5:.4f}; "
        f"better on {np.count_nonzero(default < plain)} of {len(tables)}"
    )


def nairobi(path: Path) -> Floats:
    rows = json.loads(path.read_text().splitlines()[3])[:81]
    mirror = [int(f"{at:04b}"[::-1], 2) for at in range(16)]  # its bits run against its letters
    return np.round([[[4000 * row.get(str(at), 0) for at in mirror] for row in rows]])


def main(data: Path | None, peers: Path) -> None:
    speed(peers)
    accuracy()
    if path := find(data, "ibm_nairobi_0.txt"):
        real("IBM Nairobi", nairobi(path), peers)
    print(in_new_process(largest))
