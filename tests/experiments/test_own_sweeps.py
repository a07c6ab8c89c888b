"""Sweeps of a user's own code, and what is published from them."""

import io
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core import InputError, Solver, Step, boundary, phase_diagram, sweep
from core.cli import main
from core.experiments.sweeps.parcel import Parcel
from core.experiments.sweeps.plan import Cell, Plan
from core.experiments.sweeps.sweep import Sweep
from core.experiments.sweeps.trial import Trial
from core.paths import ROOT

TINY = {"matrix.rows": 14, "rank.to": 2, "repeats": 2, "densities": 4, "max_iter": 60}
TINY |= {"solver": "als", "fewest": 0.2, "most": 0.95}
ONE_RANK = {key: value for key, value in TINY.items() if key != "rank.to"} | {"matrix.rank": 2}


class Mine(Solver):
    step: float = 1.0

    def steps(self, problem, rng):
        X = np.zeros(problem.shape)
        while True:
            U, s, Vt = np.linalg.svd(X - self.step * problem.gradient(X), full_matrices=False)
            X = U[:, : self.rank] * s[: self.rank] @ Vt[: self.rank]
            yield Step(X)


@pytest.fixture(scope="module")
def trials():
    return sweep(TINY | {"rivals": ["auto"]}, extra=[Mine(rank=9)], workers=1)


def test_trials_record_every_setting_and_the_version(trials):
    assert list(trials["solver"].unique()) == ["ALS", "Adaptive ALS", "Mine"]
    mine = trials[trials["solver"] == "Mine"]
    assert (mine["solver.rank"] == mine["rank"]).all() and "recovered" in set(mine["verdict"])
    expected = {"mine.step": 1, "matrix.columns": 14, "sampling": "uniform", "max_iter": 60}
    expected |= {"success": 0.001, "version": core.__version__}
    assert mine.iloc[0][list(expected)].to_dict() == expected


def test_the_boundary_and_the_figure_come_from_a_saved_table_too(trials):
    saved = pd.read_csv(io.StringIO(trials.to_csv(index=False)))
    pd.testing.assert_frame_equal(found := boundary(saved), boundary(trials))
    assert len(found) == 6 and (found["low"] < found["middle"]).all()
    assert (found["middle"] < found["high"]).all()
    mine = found[found["solver"] == "Mine"]
    ratios = mine["middle"] / (mine["rank"] * np.log(14) / 14)
    assert mine["C"].to_numpy() == pytest.approx(np.exp(np.log(ratios).mean()))
    text = phase_diagram(saved).to_bytes("svg").decode()
    for words in "Mine: p ≈", "k(m + n − k)", "every row and column", "mine.step=1", "Rank k":
        assert words in text
    assert "mine.step" not in trials.plot(caption=False).to_bytes("svg").decode()
    with pytest.raises(InputError, match="differ in max_iter"):
        boundary(pd.concat([saved, saved.assign(max_iter=9)]))
    assert trials.plot.scatter("density", "error").get_xlabel() == "density"


def test_the_command_draws_figures_and_knows_its_version(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["threshold", *(f"{key}={value}" for key, value in TINY.items()), "--workers=1"]
    assert main([*command, "--figure=a.jpg"]) == 2 and not list(tmp_path.iterdir())
    assert main([*command, "--figure=a.pdf", "--figure=a.png"]) == 0
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert main(["--version"]) == 0 and capsys.readouterr().out.endswith(f" {core.__version__}\n")
    assert f"\nversion: {core.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


@pytest.mark.parametrize(
    ("against", "column", "values"),
    [
        ("matrix.condition", "condition", [1, 10, 100]),
        ("mine.step", "mine.step", [0.25, 2.125, 4]),
        ("solver.rank", "solver.rank", [2, 5, 8]),
    ],
)
def test_any_number_can_be_the_other_axis(against, column, values):
    settings = ONE_RANK | {"against": against, "rows": 3, "repeats": 1, "measure": "error"}
    table = sweep(settings | {"densities": 2}, extra=[Mine], workers=1)
    errors = table.query("solver == 'Mine' and density > 0.9").set_index(column)["error"]
    assert list(errors.index) == values and errors.iloc[-1] > 10 * errors.iloc[0]
    assert len(table.plot().axes) == 3  # two solvers and the colour bar


def test_own_samples_and_matrices_reach_the_solver():
    def top_rows(shape, density, rng, rows=3):
        return (rng.random(shape) < density) & (np.arange(shape[0]) < rows)[:, None]

    def large(shape, rank, rng):
        return 1000 * rng.random((shape[0], rank)) @ rng.random((rank, shape[1]))

    settings = ONE_RANK | {"against": "sampling.rows", "rows": 2, "noise": "gaussian"}
    settings |= {"sampling.rows.from": 7, "sampling.rows.to": 14}
    table = sweep(settings, sampling=top_rows, matrix=large, workers=1)
    best = table.groupby("sampling.rows")["error"].min()
    assert best[7] > 0.4 and 0.02 < best[14] < 0.1  # the noise is against this matrix's size
    assert set(table["sampling"]) == {"top_rows"} and "matrix.condition" not in table


def gaussian(shape, count, rng, flaw=1.0):
    A = 7 * rng.standard_normal((count, shape[0] * shape[1]))
    return (lambda X: A @ X.ravel()), (lambda y: flaw * (y @ A).reshape(shape))


def test_an_own_operator_works_at_any_scale_and_must_pass_the_inner_product_test():
    settings = {"matrix.rows": 8, "rank.to": 1, "repeats": 1, "densities": 2, "rivals": ["als"]}
    table = sweep(settings | {"max_iter": 100}, operator=gaussian, workers=1)
    assert list(table["verdict"] == "recovered") == [False, True] * 2
    with pytest.raises(InputError, match="fails the inner-product test"):
        sweep(settings | {"operator.flaw": 1.01}, operator=gaussian, workers=1)


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"sampling": lambda shape, density: 0}, r"function of \(shape, density, rng\)"),
        ({"sampling": lambda shape, density, rng: rng.random(shape)}, "mask of True and False"),
        ({"sampling": lambda shape, density, rng: ([99], [0])}, "from 0 to 13"),
        ({"matrix": lambda shape, rank, rng: np.ones((3, 3))}, r"shape \(14, 14\)"),
        ({"operator": lambda shape, count, rng: np.ravel}, "return forward, adjoint"),
        ({"extra": ["svp"]}, 'by name in "rivals"'),
    ],
)
def test_a_mistake_in_own_code_is_explained(own, message):
    with pytest.raises(InputError, match=message):
        sweep(TINY, **own, workers=1)


CELL = """
import functools
import numpy as np
from core import Solver, Step

RATE, WEIGHTS = 1.0, np.ones(3)

@functools.cache
def scale(power=1):
    return RATE**power * WEIGHTS[0]

class Base(Solver):
    damping = 1.0

class Own(Base):
    def steps(self, problem, rng):
        yield Step(self.damping * scale() * np.nan_to_num(problem.to_array()))
"""


def defined(text):
    exec(text, names := {"__name__": "__main__"})
    return names["Own"]


def test_a_fingerprint_follows_all_that_the_code_uses_and_nothing_else():
    def fingerprint(text):
        return Parcel(defined(text)()).fingerprint

    assert fingerprint(CELL) == fingerprint(f"# A comment\nother = 3\n{CELL}")
    edits = {"= 1.0, np": "= 2.0, np", "ones": "zeros", "power=1": "power=2", "**": "*"}
    edits |= {"damping = 1.0": "damping = 0.5", "* np.nan": "* -np.nan"}
    assert len({fingerprint(CELL), *(fingerprint(CELL.replace(*e)) for e in edits.items())}) == 7


def test_a_journal_reuses_only_trials_of_the_same_code(tmp_path, monkeypatch):
    ran, run = [], Trial.run
    monkeypatch.setattr(Trial, "run", lambda trial: ran.append(trial) or run(trial))

    def labels_run(text):
        ran.clear()
        sweep(TINY, extra=[defined(text)], workers=1, journal=tmp_path / "journal")
        return {trial.contestant.open()[0].label for trial in ran}

    assert labels_run(CELL) == {"ALS", "Own"} and not labels_run(CELL)
    assert labels_run(CELL.replace("= 1.0, np", "= 2.0, np")) == {"Own"}


SCRIPT = f"""
import helper
from core import Solver, Step, sweep

class Own(Solver):
    def steps(self, problem, rng):
        yield Step(helper.guess(problem.shape))

for helper.VALUE in 1.0, 0.5:  # the workers stay, as they do between a notebook's cells
    trials = sweep({TINY!r}, extra=[Own], matrix=lambda s, k, rng: helper.np.ones(s), workers=2)
    print(round(trials.query("solver == 'Own'")["error"].max(), 6))
"""


def test_a_script_needs_no_main_guard_and_its_workers_never_run_old_code(tmp_path):
    helper = "import numpy as np\ndef guess(shape):\n    return np.full(shape, VALUE)"
    (tmp_path / "helper.py").write_text(helper)
    (tmp_path / "script.py").write_text(SCRIPT)
    ended = subprocess.run(
        [sys.executable, tmp_path / "script.py"],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert ended.stdout.split() == ["0.0", "0.5"], ended.stderr


def test_trials_that_stop_early_get_the_verdicts_of_full_runs():
    settings = {"matrix.rows": 40, "rank.from": 2, "rank.to": 2, "repeats": 3, "max_iter": 800}
    early, full = (sweep(settings | {"stop_early": flag}, workers=1) for flag in (True, False))
    assert list(early["verdict"] == "recovered") == list(full["verdict"] == "recovered")
    assert {"on course", "too few samples"} <= set(early["reason"])
    assert early["iterations"].sum() < full["iterations"].sum() / 3
    assert (full.query("verdict == 'recovered'")["error"] < 1e-3).all()


def test_a_solver_that_is_slow_to_start_is_not_given_up():
    class Late(Mine):
        def steps(self, problem, rng):
            yield from [Step(np.zeros(problem.shape), may_rest=True)] * 200
            yield from super().steps(problem, rng)

    table = sweep(TINY | {"max_iter": 400, "fewest": 0.9, "rank.to": 1}, extra=[Late], workers=1)
    assert set(table["verdict"]) == {"recovered"}


def test_a_trial_that_rests_before_it_finds_a_weak_singular_value_is_not_given_up():
    settings = {"matrix.rows": 40, "rank.from": 2, "rank.to": 4, "matrix.condition": 10, "seed": 2}
    trial = Sweep(Plan(settings | {"max_iter": 1500})).trial(Cell("SVP", 2, 8, 0))
    assert replace(trial, settings=trial.settings | {"max_iter": 600}).run().error > 0.01
    assert trial.run().error < 1e-3
