"""Quantum states: a density matrix seen only through the outcomes of Pauli measurements."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ..api.tomography import BIT_ORDERS, state_of
from ..arrays import Floats
from ..data.counts_file import read_counts
from ..estimates.protocol import Estimate
from ..options import Option
from ..quantum.counts import Counts, StateProblem
from ..quantum.states import NAMES, State, as_state, random_state, unpacked
from ..running.run import Record, Run, Scorer
from ..running.scoring import rmse
from .base import Slot
from .preview import Preview
from .solving import SolverScene
from .sweep_axis import SweepAxis

STATES = {"random": "Random", **NAMES, "upload": "Your own counts"}
MOST_QUBITS, MOST_IN_A_CLASS = 8, 5
LAYERS = Option("True rank", "1 for a pure state.", 1, 8)
NOISE = Option("Depolarising noise", "The share of the state that is white noise.", 0, 1)
SHOTS = Option("Shots", "How many times each setting is measured.", 1, 1_000_000)
SHARE = Option("Share of settings", "Of all the ways to give each qubit X, Y or Z.", 0.01, 1)
AIM = Option("Target", "ghz (if blank), w, bell, or amplitudes such as 01=1, 10=-1j.")
REVERSE = Option("Reverse the bits", "Pair a setting's first letter with an outcome's last bit.")
HUES = np.exp(-2j * np.pi * np.arange(3) / 3)  # the phases of red, green and blue


class QuantumScene(SolverScene):
    page = "quantum"
    kinds = {"states"}  # noqa: RUF012
    uploads = {"counts": Slot(settings=("aim", "reverse_bits"))}  # noqa: RUF012
    samples_name = "Measured"
    sweep_axis = SweepAxis(
        "Quantum states: Pauli settings", "infidelity", "1 − fidelity", "share", SHARE.label
    )

    def read_problem(self) -> None:
        form, self.layers = self.form, 1
        self.source = form.word("state", "random", STATES, Option("State", ""))
        self.most_qubits = MOST_IN_A_CLASS if self.capacity.shared else MOST_QUBITS
        if self.source == "upload":
            self.aim: str = form.text("aim", AIM) or "ghz"
            self.reverse_bits = form.flag("reverse_bits", False, REVERSE)
        else:
            qubits = Option("Qubits", "Each doubles the matrix's side.", 1, self.most_qubits)
            self.qubits: int = form.number("qubits", 4, qubits)
            if self.source == "random":
                self.layers = form.number("layers", 1, LAYERS)
            self.noise: float = form.number("depolarising", 0.0, NOISE)
            self.shots: int = form.number("shots", 100, SHOTS)
        self.share: float = form.number("share", 1.0, SHARE)
        rivals = "linear-inversion", "projected-least-squares"
        self.read_solvers("state-likelihood", self.layers, rivals=rivals)

    @cached_property
    def target(self) -> State:
        """The state that was meant, before any noise."""
        if self.source == "upload":
            return as_state(self.aim, self.problem.counts.qubits)
        if self.source == "random":
            return random_state(self.qubits, self.layers, self.random("matrix"))
        return as_state(self.source, self.qubits)

    @cached_property
    def truth(self) -> State:
        """An experiment's is not known, so its target stands in."""
        if self.source == "upload":
            return self.target
        weights = self.target.weights * (1 - self.noise)
        return replace(self.target, weights=weights, white_noise=self.noise)

    @cached_property
    def problem(self) -> StateProblem:
        rng = self.random("sampling")
        if self.source != "upload":
            return StateProblem.of(Counts.simulated(self.truth, self.share, self.shots, rng))
        counts = self.upload("counts", "counts, as JSON or a table,").read(
            read_counts,
            reverse_bits=self.reverse_bits,
            most_qubits=self.most_qubits,
            room=self.capacity,
        )
        return StateProblem.of(counts.thinned(self.share, rng))

    def scorer(self) -> Scorer:
        truth = None if self.source == "upload" else self.truth.to_array()
        return partial(_score, self.target, truth)

    def ending(self, run: Run) -> str:
        doubt = self.problem.counts.order_doubt() if self.source == "upload" else ""
        fidelity = state_of(run.estimate).fidelity(self.target)
        return f"{run.message} Fidelity {fidelity:.4f}. {doubt}".strip()

    def preview(self) -> Preview:
        given, is_own = self.problem.inverted(), self.source == "upload"
        brightest = max(np.abs(each.density).max() for each in (self.truth, given.projected()))
        order = f" {BIT_ORDERS[self.reverse_bits]}" if is_own else ""
        return Preview(
            self.problem.shape,
            _coloured,
            (0, float(brightest)),
            "tones",
            _coloured(self.truth),
            _coloured(given),
            ("Target" if is_own else "True state", "Measured", "Difference"),
            f"Brightness is size, and hue is phase: red is positive. "
            f"{self.problem.counts.describe()}{order}",
        )


def _coloured(estimate: Estimate) -> Floats:
    entries = unpacked(estimate.to_array())[:, :, None]
    return np.asarray((np.abs(entries) + (entries * HUES).real) / 2)


def _score(target: State, truth: Floats | None, estimate: Estimate) -> Record:
    state = state_of(estimate)
    values, fidelity = state.eigenvalues, state.fidelity(target)
    return {
        **({} if truth is None else {"truth_rmse": rmse(state.to_array() - truth)}),
        "fidelity": fidelity,
        "infidelity": abs(1 - fidelity),  # a matrix that is no state may pass 1
        "purity": state.purity,
        "negative_eigenvalues": float(values[values < 0].sum()),
        "eigenvalues": values.tolist(),
    }
