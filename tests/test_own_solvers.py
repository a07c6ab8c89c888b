"""A student's solver, with the mistakes that beginners make."""

import pickle
import re
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from core import InputError, LowRank, Solver, Step, complete, run_scene
from core.cli import main
from core.problems.problem import Problem
from core.running.own_steps import checked
from core.scenes.matrices import MatrixScene
from core.solvers import own_file

RNG = np.random.default_rng(0)
TRUTH = RNG.standard_normal((20, 2)) @ RNG.standard_normal((2, 15))
DATA = np.where(RNG.random(TRUTH.shape) < 0.7, TRUTH, np.nan)
SOURCE = """
import numpy as np
from lowrank_lab.core import Solver, Step

class HardImpute(Solver):
    step: float = 1.0

    def steps(self, problem, rng):
        X = np.zeros(problem.shape)
        while True:
            U, s, Vt = np.linalg.svd(X - self.step * problem.gradient(X), full_matrices=False)
            X = U[:, : self.rank] * s[: self.rank] @ Vt[: self.rank]
            yield Step(X)
"""


class FillIn(Solver):
    """It changes one array in place, and puts the samples back before it yields."""

    share: float = 1.0

    def steps(self, problem, rng):
        samples = problem.to_array()
        mask, X = ~np.isnan(samples), np.nan_to_num(samples)
        while True:
            U, s, Vt = np.linalg.svd(X, full_matrices=False)
            X += self.share * (U[:, : self.rank] * s[: self.rank] @ Vt[: self.rank] - X)
            X[mask] = samples[mask]
            yield Step(X)


def test_plain_arrays_are_taken_and_the_rank_is_found_for_them():
    result = complete(DATA, solver=FillIn)
    assert result.status == "converged" and result.solver == "fill-in" and not result.unsure
    assert np.allclose(result.to_frame(), TRUTH, atol=1e-4)
    assert np.array_equal(pickle.loads(pickle.dumps(result)).to_array(), result.to_array())


def test_options_are_taken_however_the_class_declares_them():
    @dataclass(frozen=True, kw_only=True)
    class Decorated(FillIn):
        share: float = 0.5

    class ByHand(FillIn):
        def __init__(self, share=0.5, rank=None):
            self.share, self.rank = share, rank

    expected = complete(DATA, 2, FillIn, share=0.5, max_iter=3).to_array()
    for solver in FillIn(share=0.5), Decorated, ByHand, ByHand(0.5, 7):
        assert np.array_equal(complete(DATA, 2, solver, max_iter=3).to_array(), expected)
    assert not np.allclose(complete(DATA, 2, FillIn, max_iter=3).to_array(), expected)
    with pytest.raises(InputError, match=r"with a type: rate: float = 1\.0"):
        FillIn(rate=2)


def test_extra_solvers_never_take_anothers_place_in_a_race():
    class SVP(FillIn):
        pass

    settings = {"matrix.rows": 20, "matrix.rank": 2, "rivals": [], "max_iter": 2}
    results = run_scene("matrices", settings, extra=[SVP, FillIn(), FillIn(share=0.5)])
    assert list(results) == ["SVP", "SVP (own)", "FillIn, share=1.0", "FillIn, share=0.5"]
    assert {result.run.solver.rank for result in results.values()} == {2}


def spoil(problem):
    problem.measurements[0] += 1
    return Step(TRUTH)


@pytest.mark.parametrize(
    ("iterate", "message"),
    [
        (lambda problem: TRUTH, r"yield Step\(X\)"),
        (lambda problem: Step(TRUTH.T), "Is it transposed"),
        (lambda problem: Step(np.linalg.svd(TRUTH)), "one array of real numbers"),
        (lambda problem: Step(TRUTH + 0j), "one array of real numbers"),
        (lambda problem: Step(problem.to_array()), "np.where"),
        (lambda problem: np.linalg.svd(problem.to_array()), "SVD of a matrix with NaN"),
        (lambda problem: Step(LowRank(np.ones((20, 2)), np.ones((2, 15)))), "15 x k"),
        (lambda problem: problem.residual(TRUTH.T), "must be a 20 x 15 array"),
        (lambda problem: problem.mask, r"AttributeError.*line \d+ of test_own_solvers.py"),
        (lambda problem: problem.operator.adjoint(TRUTH), "values, one a sample"),
        (lambda problem: problem.operator.adjoint(problem.measurements).times(TRUTH), "15 x k"),
        (lambda problem: sys.exit(), "SystemExit"),
        (spoil, "has changed problem.measurements"),
    ],
)
def test_a_mistake_in_a_step_is_explained(iterate, message):
    class Mine(Solver):
        def steps(self, problem, rng):
            yield iterate(problem)

    with pytest.raises(InputError, match=message):
        complete(DATA, 2, Mine)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"solve": lambda self, problem, rng: TRUTH}, "needs a method steps"),
        ({"steps": lambda self, problem: TRUTH}, r"def steps\(self, problem, rng\)"),
        ({"steps": lambda self, problem, rng: Step(TRUTH)}, "where you have return"),
        ({"steps": lambda self, problem, rng: iter(())}, "ended without a step"),
    ],
)
def test_a_mistake_in_the_class_is_explained(members, message):
    with pytest.raises(InputError, match=message):
        complete(DATA, 2, type("Mine", (Solver,), members))


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(own_file, "_watched", None)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(SOURCE)
    return tmp_path / "mine.py"


def test_a_file_is_read_again_when_it_changes_and_outlasts_being_broken(path):
    file, first = own_file.watch(path), MatrixScene()
    assert "HardImpute" in first.solvers and first.form.values["hard-impute.step"] == 1
    before = first.identity
    for text, fault in [
        (SOURCE + "def (", "SyntaxError.*line 14 of mine.py"),
        (SOURCE + "raise SystemExit", "SystemExit"),
        ("", "It has no solver"),
    ]:
        path.write_text(text)
        file.refresh()
        assert re.search(fault, file.fault) and MatrixScene().identity == before
    path.write_text(SOURCE.replace("X - self.step", "X - 2 * self.step"))
    file.refresh()
    assert not file.fault and MatrixScene().identity != before


def test_a_module_beside_the_file_is_followed_too(path):
    helper = path.with_name("my_constants.py")
    helper.write_text("STEP = oops")
    path.write_text("from my_constants import STEP" + SOURCE.replace("= 1.0", "= STEP"))
    file = own_file.watch(path)
    assert "line 1 of my_constants.py" in file.fault
    for step in 0.5, 0.25:
        helper.write_text(f"STEP = {step}")
        file.refresh()
        assert not file.fault and file.solvers[0].step == step


def test_a_command_takes_a_file_of_solvers(path, capsys):
    scene = ["sensing", "target=planted", "matrix.rows=12", "matrix.rank=1", "ratio=6"]
    mine = ["solver=hard-impute", "hard-impute.step=0.3"]
    assert main(["run", *scene, *mine, "--solvers", str(path)]) == 0
    assert "HardImpute: Converged" in capsys.readouterr().out
    table, filled = path.with_name("table.csv"), path.with_name("filled.csv")
    np.savetxt(table, DATA, delimiter=",")
    flags = ["--solvers", str(path), "--solver", "hard-impute", "--hard-impute.step", "1.2"]
    assert main(["complete", str(table), str(filled), "--rank", "2", *flags]) == 0
    assert np.allclose(np.loadtxt(filled, delimiter=",", encoding="utf-8-sig"), TRUTH, atol=1e-3)
    path.write_text("import nothing_of_the_kind")
    assert main(["--solvers", str(path), "run", *scene]) == 2
    assert main(["--solvers", str(path.with_name("absent.py"))]) == 2
    errors = capsys.readouterr().err
    assert "line 1 of mine.py" in errors and "There is no Python file" in errors


def test_rounding_in_the_samples_norm_is_not_taken_for_a_change():
    problem = Problem.from_array(DATA)
    vars(problem)["norm"] = np.nextafter(problem.norm, 0)
    step = checked(Step(TRUTH), None, FillIn(rank=1), problem)
    assert np.allclose(step.estimate.to_array(), TRUTH)
