import json
from dataclasses import replace
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from core import InputError, tomography
from core.cli import main
from core.quantum import pauli
from core.quantum.counts import Counts
from core.quantum.states import as_state, random_state

# The rows are the conjugates of the states that give 0 and 1.
BASES = {
    "X": np.array([[1, 1], [1, -1]]) / 2**0.5,
    "Y": np.array([[1, -1j], [1, 1j]]) / 2**0.5,
    "Z": np.eye(2),
}
VECTOR = random_state(3, 1, np.random.default_rng(1)).vectors[:, 0]


def measured(vector, shots):
    """By the textbook's dense matrices, which share nothing with the code."""
    counts = {}
    for letters in product("XYZ", repeat=3):
        chances = np.abs(reduce(np.kron, [BASES[each] for each in letters]) @ vector) ** 2
        counts["".join(letters)] = {f"{n:03b}": round(shots * p) for n, p in enumerate(chances)}
    return counts


def simulated(qubits, rank, noise=0.0, shots=100):
    rng = np.random.default_rng(0)
    state = random_state(qubits, rank, rng)
    noisy = replace(state, weights=state.weights * (1 - noise), white_noise=noise)
    return state.density, Counts.simulated(noisy, 1.0, shots, rng)


COUNTS = measured(VECTOR, 500)
ROWS = [(setting, *cell) for setting, cells in COUNTS.items() for cell in cells.items()]


@pytest.mark.parametrize("block", [1, 6])
@pytest.mark.parametrize(
    "solver", ["auto", "linear-inversion", "projected-least-squares", "state-svp"]
)
def test_exact_counts_give_the_state_with_its_phases(solver, block, monkeypatch):
    monkeypatch.setattr(pauli, "IN_A_BLOCK", block)
    result = tomography(measured(VECTOR, 10**10), solver=solver)
    assert_allclose(result.state, np.outer(VECTOR, VECTOR.conj()), atol=1e-4)


def test_settings_may_be_missing_and_shots_unequal():
    few = measured(VECTOR, 5000) | dict(list(COUNTS.items())[:9])
    assert tomography(dict(list(few.items())[::2])).fidelity(VECTOR) > 0.995


def test_the_default_is_far_nearer_to_a_pure_state_than_a_projection_is():
    truth, counts = simulated(6, 1)
    ours, plain = tomography(counts), tomography(counts, solver="projected-least-squares")
    assert ours.rank == 1 and 1 - ours.fidelity(truth) < (1 - plain.fidelity(truth)) / 20


@pytest.mark.parametrize(("rank", "noise"), [(1, 0.05), (2, 0.0), (3, 0.2), (1, 1.0)])
def test_a_mixed_state_is_not_called_pure(rank, noise):
    truth, counts = simulated(5, rank, noise, shots=300)
    result, mixed = tomography(counts), (1 - noise) * truth + noise * np.eye(32) / 32
    assert result.rank == rank and result.purity == approx(np.vdot(mixed, mixed).real, abs=0.015)


def test_intervals_hold_the_truth_and_narrow_with_more_shots():
    widths = []
    for shots in 100, 10_000:
        truth, counts = simulated(2, 1, 0.2, shots)
        result = tomography(counts)
        (low, high), purity = result.fidelity_interval(truth), result.purity_interval()
        assert low < 0.85 < high and purity[0] < 0.73 < purity[1]
        widths.append(high - low)
    assert 5 < widths[0] / widths[1] < 20


def as_csv(rows, heading="setting,outcome,count\n"):
    return (heading + "".join(",".join(map(str, row)) + "\n" for row in rows)).encode()


FORMS = {
    "json": json.dumps(COUNTS).encode("utf-8-sig"),
    "hex": {s: {hex(int(o, 2)): n for o, n in cells.items()} for s, cells in COUNTS.items()},
    "circuits": [
        {"counts": cells, "metadata": {"m_idx": ["ZXY".index(each) for each in setting[::-1]]}}
        for setting, cells in COUNTS.items()
    ],
    "csv": as_csv(ROWS),
    "no headings": as_csv(ROWS, ""),
    "reordered": as_csv(sorted(row[::-1] for row in ROWS), "Counts,Bitstring,Basis\n"),
    "zeros dropped": as_csv((s, int(o), n) for s, o, n in ROWS),
    "repeats": as_csv((s, o, part) for s, o, n in ROWS for part in (n // 2, n - n // 2)),
    "frame": pd.DataFrame(ROWS, columns=["setting", "outcome", "count"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_counts_gives_the_same_state(form):
    found, wanted = (tomography(each, solver="linear-inversion") for each in (FORMS[form], COUNTS))
    assert_allclose(found.state, wanted.state, atol=1e-12)


def test_the_bit_order_can_be_reversed():
    flipped = {s: {o[::-1]: n for o, n in cells.items()} for s, cells in COUNTS.items()}
    assert tomography(flipped, reverse_bits=True).fidelity(VECTOR) > 0.99
    wrong, right = (tomography(each, solver="linear-inversion") for each in (flipped, COUNTS))
    assert wrong.fidelity(VECTOR) < 0.9
    assert "opposite bit order" in wrong.message and "bit order" not in right.message


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ({"XZ": {"00": -1}}, "negative"),
        ({"XZ": {"00": 0.5}}, "whole numbers"),
        ({"XZ": {"00": "3"}}, "not a number"),
        ({"XZ": {"00": 1}, "X": {"0": 1}}, "differ in length"),
        ({"XZ": {"000": 1}}, "3 bits"),
        ({"XQ": {"00": 1}}, "X, Y and Z"),
        ({"XZ": {"02": 1}}, "0 and 1"),
        ({"X" * 11: {"0" * 11: 1}}, "11 qubits"),
        ({}, "no shots"),
        ({"00": 5}, "look like"),
        (b'{"X": ', "JSON"),
        (b'{"X": {"0": 1}, "X": {"0": 2}}', "twice"),
    ],
)
def test_bad_counts_are_refused_with_the_cause(counts, cause):
    with pytest.raises(InputError, match=cause):
        tomography(counts)


def test_a_single_shot_gives_a_state():
    assert tomography({"Z": {"1": 1}}).fidelity("1") == approx(1, abs=1e-3)


def test_targets():
    assert as_state("bell", 4).fidelity(as_state("0000, 0011, 1100, 1111", 4)) == approx(1)
    assert as_state("W", 2).fidelity(as_state("01=1, 10=1j", 2)) == approx(0.5)
    for bad in "cat", "0=1", [1, 0], np.eye(4), np.zeros(4):
        with pytest.raises(InputError, match="target"):
            as_state(bad, 2)


def test_the_command(tmp_path, capsys):
    source, out = tmp_path / "counts.json", tmp_path / "state.npy"
    source.write_text(json.dumps(measured(as_state("ghz", 3).vectors[:, 0], 400)))
    assert main(["tomography", str(source), "--target", "ghz", "--json", "--out", str(out)]) == 0
    printed = capsys.readouterr()
    facts = json.loads(printed.out)
    assert 0.99 < facts["fidelity_interval"][0] <= facts["fidelity"] and facts["rank"] == 1
    assert np.load(out)[0, 7] == approx(0.5, abs=0.01) and "first bit" in printed.err
    assert main(["tomography", str(source), "--target", "bell"]) == 2


def test_it_says_when_the_settings_leave_the_state_open():
    counts = measured(np.array([1, 0, 0, 0, 0, 0, 0, 1]) / 2**0.5, 500)
    blind = {setting: cells for setting, cells in counts.items() if "Z" in setting}
    assert "quite different state" in tomography(blind).message  # none of them sees GHZ's phase
    seeing = tomography(blind | {setting: counts[setting] for setting in ("XXX", "XXY")})
    assert "unsure" not in seeing.message and seeing.fidelity("ghz") > 0.99


def test_a_count_that_cannot_be_read_gets_advice_that_can_be_followed():
    with pytest.raises(InputError, match=r"Line 3.*two ways\. Give one table"):
        tomography(b'setting,outcome,count\nZ,0,12\nZ,1,"1,490"\n')
