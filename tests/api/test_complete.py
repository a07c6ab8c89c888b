import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from core import InputError, LowRank, complete
from core.problems.sampling import Uniform
from core.solvers import SOLVERS
from core.solvers.als import ALS
from tests.examples import planted, relative_error, with_blanks

TRUTH = planted().round(12)
DATA = with_blanks(TRUTH)
COMPLETERS = [kind.name for kind in SOLVERS if "entries" in kind.handles]


def test_every_form_of_input_gives_the_same_result():
    rows, cols = np.nonzero(~np.isnan(DATA))
    order = np.random.default_rng(0).permutation(len(rows))
    stored = sparse.coo_array((DATA[rows, cols][order], (rows[order], cols[order])), DATA.shape)
    frozen = DATA.copy()
    frozen.flags.writeable = False
    forms = [
        DATA.tolist(), np.asfortranarray(DATA), frozen, np.ma.masked_invalid(DATA),
        pd.DataFrame(DATA), pd.DataFrame(DATA).astype("Float64"),
        stored, stored.tocsr(), sparse.csc_matrix(stored),
    ]  # fmt: skip
    expected = complete(DATA, 2).to_array()
    for form in forms:
        np.testing.assert_array_equal(complete(form, 2).to_array(), expected)


def test_a_stored_zero_is_an_observation():
    data = sparse.csr_array(([0.0, 0.0, 1.0, 2.0, 3.0, 6.0], [0, 1, 0, 1, 0, 1], [0, 2, 4, 6]))
    assert complete(data, 1).run.problem.operator.size == 6


def test_a_solver_that_needs_a_rank_gets_the_one_that_is_found():
    result = complete(DATA, solver="svp")
    assert result.rank == 2 and relative_error(result, TRUTH) < 1e-5


def test_a_solver_can_be_an_instance():
    assert complete(DATA, solver=ALS(rank=2, ridge=3.0)).history["ridge"].eq(3).all()


def test_predict_broadcasts_like_indexing():
    result = complete(DATA, 2)
    np.testing.assert_allclose(
        result.predict([[0], [5]], [1, 2, 3]), TRUTH[[[0], [5]], [1, 2, 3]], atol=1e-5
    )
    assert result.predict([], []).shape == (0,)
    for rows in (-1, 40, 1.5):
        with pytest.raises(InputError, match="from 0 to 39"):
            result.predict(rows, 0)


def test_what_the_data_cannot_determine_is_marked():
    data = DATA.copy()
    data[3], data[4, 1:], data[4, 0] = np.nan, np.nan, 1
    result = complete(data, 2)
    assert result.status == "converged"
    assert result.undetermined([2, 3, 4], 5).tolist() == [False, True, True]
    assert result.warnings == ["1 row has no samples.", "1 row has fewer than 2 samples."]
    np.testing.assert_allclose(result.to_array()[5:], TRUTH[5:], atol=1e-4)


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (np.full((3, 3), np.nan), {}, "no samples"),
        (np.zeros((0, 3)), {}, "no samples"),
        (np.array([[1, np.inf]]), {}, "infinite"),
        (np.ones(3), {}, "2 dimensions"),
        (np.ones((2, 2), complex), {}, "real numbers"),
        (pd.DataFrame({"age": [1, 2, "x"], "name": [*"abc"]}), {}, "Column age"),
        (pd.DataFrame({"name": [*"abc"]}), {}, "no column of numbers"),
        (1e200 * DATA, {}, "rescale"),
        (DATA, {"rank": 31}, "rank at most 30"),
        (DATA, {"rank": 0}, "rank must be a whole number from 1"),
        (DATA, {"rank": 2.5}, "rank must be a whole number"),
        (DATA, {"solver": "svd"}, "no solver called svd"),
        (DATA, {"solver": "ridge"}, "regression only"),
        (DATA, {"solver": "svp", "step": -1}, "step must be safeguarded or paper or a number"),
        (DATA, {"solver": "svp", "ridge": 1}, "svp has no option ridge"),
        (DATA, {"max_iter": 0}, "max_iter must be"),
        (DATA, {"seed": -1}, "seed must be"),
    ],
)
def test_bad_input_gets_one_plain_message(data, options, words):
    with pytest.raises(InputError, match=words):
        complete(data, **options)


@pytest.mark.parametrize("solver", COMPLETERS)
def test_odd_shapes_scales_and_patterns_always_give_a_finite_result(solver):
    rng = np.random.default_rng(0)
    for shape in [(1, 1), (1, 9), (9, 1), (2, 2), (3, 17), (12, 11), (25, 4)]:
        for content in ("zeros", "constant", "random"):
            truth = {
                "zeros": np.zeros(shape),
                "constant": np.ones(shape),
                "random": rng.normal(size=shape),
            }[content]
            data = with_blanks(
                truth * 10.0 ** rng.integers(-9, 10),
                rng.choice([0.2, 0.7, 1]),
                seed=rng.integers(99),
            )
            data[0, 0] = np.nan_to_num(data[0, 0])
            rank = [None, 1, min(shape)][rng.integers(3)]
            result = complete(data, rank, solver, max_iter=25)
            assert result.status != "diverged", (shape, content, rank)
            assert np.isfinite(result.to_array()).all() and result.to_array().shape == shape


@pytest.mark.parametrize("solver", [name for name in COMPLETERS if name != "shrinkage"])
def test_sparse_data_never_become_a_dense_matrix(solver):
    rng, side = np.random.default_rng(0), 8000
    rows, cols = Uniform(density=0.002).draw((side, side), rng)
    values = LowRank(*rng.standard_normal((2, side, 2))).predict(rows, cols)
    tracemalloc.start()
    complete(sparse.coo_array((values, (rows, cols))), 2, solver, max_iter=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < side * side  # an eighth of the dense matrix


def test_pure_noise_has_rank_0():
    result = complete(with_blanks(np.zeros((60, 50)), noise=1.0))
    assert (result.rank, result.status) == (0, "converged") and not result.to_array().any()


def test_entries_between_unconnected_parts_are_marked():
    data = TRUTH.copy()
    data[:20, 15:] = data[20:, :15] = np.nan
    result = complete(data, 2)
    assert result.undetermined([0, 0], [0, 29]).tolist() == [False, True]
    assert "2 unconnected parts" in result.warnings[0]


def test_completing_an_array_does_not_wait_for_the_table_libraries():
    code = "import sys, core; core.complete([[1, 2], [2, 4]]); sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
