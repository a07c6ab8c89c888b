"""The mathematics behind the named views."""

import base64
import json
import re

import numpy as np
import pytest

from core.display.views import VIEWS, offered
from core.experiments.analyses import guarantees, priors
from core.experiments.analyses.isometry import worst_found
from core.paths import ROOT
from core.problems.problem import Problem
from core.problems.sensing import Stored
from core.scenes import SCENES
from core.solvers.bayes.priors import Fixed, Gamma, InverseGamma, SpikeAndSlab

SMALL = {"matrix.rows": 12, "matrix.rank": 2, "sampling.density": 0.7, "rivals": []}
EXAMPLES = [
    ("matrices", SMALL),
    ("matrices", {"data": "tiny"}),
    ("sensing", {"target": "planted", "matrix.rows": 10, "matrix.rank": 1}),
    ("regression", {}),
    ("ratings", {"solver": "als"}),
    ("images", {"solver": "pca", "sampling": "everything", "noise": "none"}),
]


def shown(name, page, settings):
    scene, view = SCENES[page]({"max_iter": 5} | settings), VIEWS[name]
    runs = {label: run.finish() for label, run in scene.runs().items()} if view.needs_runs else {}
    return view.show(scene, runs)["view"]


def parts(part, kind):
    inner = [found for each in part.get("parts", []) for found in parts(each, kind)]
    return [part] if part["kind"] == kind else inner


@pytest.mark.parametrize("name", VIEWS)
def test_each_view_is_plain_data_and_is_in_the_manual(name):
    example = next(each for each in EXAMPLES if VIEWS[name].suits(SCENES[each[0]](each[1])))
    view = shown(name, *example)
    assert json.loads(json.dumps(view, allow_nan=False)) == view
    assert f"`{name}`" in (ROOT / "docs" / "explanations.md").read_text("utf-8")


def test_a_veiled_scene_offers_no_view_of_its_original():
    scene = SCENES["images"]({})
    assert "Layers" in offered(scene) and "Layers" not in offered(scene, veiled=True)


@pytest.mark.parametrize("noise", [0, 0.01, 0.5])
@pytest.mark.parametrize("count", [2500, 10_000])
def test_the_bounds_hold_where_the_hypotheses_do(count, noise):
    for seed in range(4):
        example = guarantees.exact_example(count, noise, np.random.default_rng(seed))
        run, bound, steps = example.run, example.bound, len(example.run.iterations)
        assert example.delta < 1 / 3
        assert (run.residuals <= bound.residuals[:steps]).all()
        assert (run.errors <= bound.errors[:steps]).all()


def test_the_bound_is_the_papers_rate_and_settles_at_the_stated_constant():
    problem = Problem.from_array(np.ones((2, 2)))
    clean = guarantees.promised(0.2, problem, 2, 0, 10).residuals
    assert np.allclose(clean, 0.5 ** np.arange(11))
    noisy = guarantees.promised(0.2, problem, 2, 0.1, 200).residuals
    assert np.isclose(noisy[-1] * problem.norm**2, guarantees.noise_factor(0.2) * 0.1**2)


def test_the_search_comes_near_the_isometry_constant_from_below():
    rng = np.random.default_rng(0)
    matrices = rng.normal(0, 200**-0.5, (200, 5, 5))
    exact = np.abs(np.linalg.svd(matrices.reshape(200, -1), compute_uv=False) ** 2 - 1).max()
    assert 0.9 * exact < worst_found(Stored(matrices), 5, rng) <= exact + 1e-12
    assert worst_found(Stored(matrices), 1, rng) < 0.9 * exact


@pytest.mark.parametrize(
    ("page", "settings", "expected"),
    [
        ("sensing", {"rivals": []}, "Theorem 1.1.*Rank: holds.*1/3: fails"),
        ("matrices", {"rivals": []}, "Theorem 1.1.*Rank: holds.*1/3: fails"),
        ("matrices", SMALL | {"rank": 1, "noise": "gaussian"}, "Theorem 1.2.*Rank: fails"),
        ("matrices", SMALL | {"sampling": "everything"}, "1/3: not known"),
        ("matrices", SMALL | {"svp.step": 1e6}, "nothing is guaranteed"),
    ],
)
def test_a_run_is_told_which_hypotheses_it_meets(page, settings, expected):
    this_run = parts(shown("theorems", page, settings), "buttons")[0]["parts"][0]
    assert re.search(expected, " ".join(each["text"] for each in parts(this_run, "words")))


@pytest.mark.parametrize(
    "prior", [Fixed(4, 0.3), InverseGamma(4, 2, 0.1), Gamma(4, 5), SpikeAndSlab(4, 0.5, 0.1, 0.25)]
)
def test_each_plotted_prior_is_the_one_that_its_sampler_draws_from(prior):
    """With no data, Gibbs sampling between a column and its variance settles on the prior."""
    rng, gammas = np.random.default_rng(0), np.ones(10_000)
    for _ in range(60):
        gammas = 1 / prior.draw_precision(gammas * rng.chisquare(prior.size, len(gammas)), rng)
    if masses := priors.point_masses(prior):
        expected, found = list(masses.values()), [np.isclose(gammas, at).mean() for at in masses]
    else:
        powers, step = np.linspace(-4, 3, 7000, retstep=True)
        expected = np.cumsum(priors.density(prior, 10**powers)) * step
        found = np.searchsorted(np.sort(gammas), 10**powers) / len(gammas)
    assert np.allclose(found, expected, atol=0.02)


def test_all_priors_but_the_fixed_one_switch_the_spare_columns_off():
    trials = priors.try_each_prior()
    fixed = trials.pop("fixed")
    assert fixed.active == priors.COLUMNS
    assert all(each.active == priors.RANK and each.error < fixed.error for each in trials.values())
    real = {name: np.sort(each.sizes[-1])[-priors.RANK :].mean() for name, each in trials.items()}
    assert np.isclose(real["inverse-gamma"], priors.REAL_SIZE, rtol=0.1)
    assert real["gamma"] < 0.9 * real["inverse-gamma"]


def test_the_layers_that_are_sent_add_up_to_the_picture():
    (layers,) = parts(shown("layers", "images", {"picture": "tartan"}), "layers")
    columns, rows = (
        np.frombuffer(base64.b64decode(layers[name]), np.int8).reshape(len(layers["weights"]), -1)
        for name in ("columns", "rows")
    )
    total = ((columns.T * layers["weights"]) @ rows).reshape(layers["size"])
    assert np.abs(total - SCENES["images"]({"picture": "tartan"}).original).max() < 3
    assert layers["captions"][-1].endswith("it is exact.") and len(layers["captions"]) == 4
