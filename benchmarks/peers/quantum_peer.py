"""Run by the peers' interpreter: qiskit-experiments' default fit of each table, and its seconds."""

import importlib
import sys
import time

import numpy as np


def main(source: str, target: str) -> None:
    tomography = importlib.import_module("qiskit_experiments.library.tomography")
    fitters, basis = tomography.fitters, tomography.basis.PauliMeasurementBasis()
    tables = np.load(source)["tables"]  # each has a row for each setting, from X...X to Z...Z
    qubits = tables.shape[2].bit_length() - 1
    # Qiskit numbers Z, X and Y from 0, and lists the last letter first.
    bases = (np.indices([3] * qubits).reshape(qubits, -1).T[:, ::-1] + 1) % 3
    states, started = [], time.process_time()
    for table in tables:
        data = table[None], table.sum(axis=1), bases, np.zeros((len(bases), 0), int)
        fit, facts = fitters.linear_inversion(*data, measurement_basis=basis)
        fixed, _ = fitters.postprocess_fitter(fit, facts, make_positive=True, trace=1)
        states.append(fixed[0].data)
    np.savez(target, states=states, seconds=time.process_time() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
