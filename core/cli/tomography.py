"""Recover a quantum state from the counts of Pauli measurements."""

import io
import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np

from .flags import add_solver_flags, as_lines, given, tell
from .output import check_output, write_whole


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("counts", type=Path, metavar="COUNTS", help="JSON, or a table")
    parser.add_argument("--target", metavar="STATE", help="ghz, w, bell, or such as 01=1,10=-1")
    parser.add_argument(
        "--reverse-bits", action="store_true", help="the first letter goes with the last bit"
    )
    parser.add_argument("--no-intervals", action="store_true", help="skip the bootstrap")
    parser.add_argument("--out", type=Path, metavar="NPY", help="write the density matrix")
    parser.add_argument("--json", action="store_true", help="report as JSON")
    add_solver_flags(parser, {"states"})


def execute(arguments: Namespace) -> None:
    from ..api.tomography import BIT_ORDERS, tomography
    from ..data.counts_file import read_counts
    from ..quantum.states import as_state

    check_output(arguments.out, arguments.counts, endings=[".npy"])
    counts, target = read_counts(arguments.counts, arguments.reverse_bits), arguments.target
    if target:
        as_state(target, counts.qubits)  # refuse a bad one before the work
    tell(f"{counts.describe()} {BIT_ORDERS[arguments.reverse_bits]}")
    result = tomography(counts, solver=arguments.solver, seed=arguments.seed, **given(arguments))
    tell(result.message)
    if arguments.out:
        np.save(file := io.BytesIO(), result.state)
        write_whole(arguments.out, file.getvalue())
    facts: dict[str, Any] = {
        "qubits": result.qubits,
        "solver": result.solver,
        "status": result.status.value,
        "rank": result.rank,
        "white_noise": result.white_noise,
        "purity": result.purity,
        **({"fidelity": result.fidelity(target)} if target else {}),
    }
    intervals = {}
    if not arguments.no_intervals:
        intervals["purity"] = result.purity_interval()
        if target:
            intervals["fidelity"] = result.fidelity_interval(target)
    if arguments.json:
        print(json.dumps(facts | {f"{name}_interval": ends for name, ends in intervals.items()}))
        return
    for name, (low, high) in intervals.items():
        facts[name] = f"{facts[name]:.4f} (95%: {low:.4f} to {high:.4f})"
    print(as_lines(facts))
