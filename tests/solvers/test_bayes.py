import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from core import InputError, complete, regress
from core.estimates.moments import Moments, effective_size, everything
from core.linalg.lowrank import LowRank
from core.linalg.packed import unpack
from core.problems.entries import AllEntries
from core.problems.problem import Problem
from core.problems.regression import Weighted
from core.solvers.adaptive.solver import AdaptiveALS
from core.solvers.bayes.gibbs import draw_noise, sweep
from core.solvers.bayes.priors import Fixed, Gamma, InverseGamma, SpikeAndSlab
from tests.examples import planted, relative_error, with_blanks

M, N, K, D = 3, 2, 2, 5
# Each prior, beside the law of gamma that it claims to be, written without it.
PRIORS = {
    "fixed": (Fixed(D, 0.7), stats.rv_discrete(values=([1], [1])), lambda unit: 0.7 * unit),
    "inverse-gamma": (InverseGamma(D, 4.0, 2.0), stats.invgamma(4, scale=2), lambda gamma: gamma),
    "gamma": (Gamma(D, 3.0), stats.gamma((D + 1) / 2, scale=2 / 9), lambda gamma: gamma),
    "discrete": (SpikeAndSlab(D, 1.0, 0.2, 0.4), stats.bernoulli(0.4), lambda on: 0.2 + 0.8 * on),
}
ENTRIES = Problem.from_entries(
    np.array([0, 0, 0, 1, 2]), np.array([0, 0, 1, 1, 0]), np.ones(5), (M, N)
)
OPERATORS = {
    "entries": ENTRIES.operator,
    "denoising": AllEntries((M, N)),
    "regression": Weighted(np.array([1.5, 0.5, 0.0]), np.ones(N), blind=2),
}


def summary(draw, gammas, noise):
    product = draw.left[0] @ draw.right[0]
    features = [gammas[0], draw.left[0, 0] ** 2, draw.right[1, 1] ** 2, product**2, noise]
    return np.log1p([*features, draw.left[2, 0] ** 2 * gammas[0], noise * product**2])


def geweke(prior_name, operator, temperature=1.0, count=5000):
    """How many standard errors apart two simulations of the joint distribution are, at most.

    One draws from the prior directly. The other alternates the sampler with drawing new data,
    which leaves the joint distribution alone only if the sampler is right.
    """
    (prior, law, to_gamma), rng = PRIORS[prior_name], np.random.default_rng(0)
    direct = []
    for gammas in to_gamma(law.rvs(size=(count, K), random_state=rng)):
        draw = LowRank(*(rng.standard_normal((side, K)) * np.sqrt(gammas) for side in (M, N)))
        direct.append(summary(draw, gammas, noise := 0.5 / rng.gamma(1)))
    chained = []
    for _ in range(count):
        data = operator.forward(draw) + np.sqrt(noise) * rng.standard_normal(operator.size)
        problem = Problem(operator, data)
        draw, precisions = sweep(problem, draw, prior, noise / temperature, rng)
        noise = draw_noise(np.linalg.norm(problem.residual(draw)), operator.size, 0.5, rng)
        chained.append(summary(draw, 1 / precisions, noise))
    batches = np.reshape(chained, (40, -1, 7)).mean(axis=1)
    error = np.sqrt(batches.var(axis=0) / 39 + np.var(direct, axis=0) / count) + 1e-9
    return np.abs((batches.mean(axis=0) - np.mean(direct, axis=0)) / error).max()


@pytest.mark.parametrize(
    ("prior", "operator"),
    [
        *((name, "entries") for name in PRIORS),
        ("gamma", "denoising"),
        ("inverse-gamma", "regression"),
    ],
)
def test_the_sampler_keeps_the_joint_distribution(prior, operator):
    assert geweke(prior, OPERATORS[operator]) < 4


def test_that_check_would_catch_a_wrong_sampler():
    assert geweke("fixed", OPERATORS["entries"], temperature=0.5, count=2000) > 4


@pytest.mark.parametrize("name", ["inverse-gamma", "gamma"])
def test_the_closed_forms_match_quadrature(name):
    (prior, law, _), squares = PRIORS[name], 3.0

    def integral(power):
        return integrate.quad(
            lambda g: law.pdf(g) * g**power * np.exp(-squares / (2 * g)), 0, np.inf
        )[0]

    assert_allclose(prior.log_evidence(np.array([squares])), np.log(integral(-D / 2)), rtol=1e-6)
    assert_allclose(
        prior.mean_precision(np.array([squares])),
        integral(-D / 2 - 1) / integral(-D / 2),
        rtol=1e-6,
    )


@pytest.mark.parametrize("options", [{}, {"sigma": 0.4}, {"temperature": 0.5}], ids=str)
@pytest.mark.parametrize("task", ["completion", "denoising", "regression"])
@pytest.mark.parametrize("prior", PRIORS)
def test_the_lower_bound_never_falls(prior, task, options):
    truth, options = planted((30, 20), 2), options | {"prior": prior, "max_iter": 40, "tol": 0}
    if task == "regression":
        x = planted((25, 30), 25, seed=1) / 20
        result = regress(x, with_blanks(x @ truth, 1, 0.5), 5, "vb", **options)
    else:
        result = complete(
            with_blanks(truth, 1 if task == "denoising" else 0.5, 0.5), 5, "vb", **options
        )
    bound = result.history["elbo"].to_numpy()
    assert np.diff(bound).min() > -1e-9 * np.abs(bound).max() and bound[-1] > bound[0]


def test_the_lower_bound_and_the_variances_match_sampling_from_the_approximation():
    data = with_blanks(planted((6, 5), 1), 0.8, 0.3)
    result = complete(data, 2, "vb", prior="fixed", sigma=0.3, max_iter=3)
    posterior, last = result.run.estimate, result.history.iloc[-1]
    rng, log_ratios, factors = np.random.default_rng(0), 0, []
    for means, covariances in (
        (posterior.current.left, posterior.left_covariances),
        (posterior.current.right, posterior.right_covariances),
    ):
        laws = [
            stats.multivariate_normal(*row) for row in zip(means, unpack(covariances), strict=True)
        ]
        factors.append(np.array([law.rvs(40_000, rng) for law in laws]))
        log_ratios += sum(law.entropy() for law in laws)
        log_ratios += stats.norm.logpdf(factors[-1], 0, np.sqrt(last["gammas"][0])).sum(axis=(0, 2))
    products = np.einsum("isk,jsk->sij", *factors)
    bound = log_ratios + np.nansum(stats.norm.logpdf(data, products, 0.3), axis=(1, 2))
    assert last["elbo"] == pytest.approx(bound.mean(), abs=0.15)
    assert_allclose(Moments(everything)(posterior)[1], products.std(axis=0), rtol=0.03)


@pytest.mark.parametrize("rank", [2, 8])
def test_adaptive_priors_do_about_as_well_as_knowing_the_rank(rank):
    truth = planted((200, 200), rank)
    data = with_blanks(truth, 0.3, noise=1)
    oracle = relative_error(complete(data, rank, "gibbs", prior="fixed"), truth)
    for prior, allowed in (("discrete", 1.2), ("gamma", 1.2), ("inverse-gamma", 1.1)):
        result = complete(data, 20, "gibbs", prior=prior)
        assert result.rank == rank and relative_error(result, truth) < allowed * oracle
    low, high = result.interval(*np.indices(truth.shape), 0.9)
    assert 0.86 < np.mean((low < truth) & (truth < high)) < 0.96


def test_a_long_chain_stays_within_its_memory():
    result = complete(
        with_blanks(planted((300, 300)), 0.1, 0.1), 10, "gibbs", megabytes=1, max_iter=600
    )
    assert len(result.run.estimate.draws) >= 10 and result.run.estimate.nbytes < 1.1e6


def test_moments_follow_a_chain_through_thinning_and_scrubbing():
    run = complete(with_blanks(planted(), 0.5, 0.3), 3, "gibbs", burn_in=0, max_iter=395).run
    moments, early = Moments(everything), run.estimate
    moments(early)
    for estimate in (run.go_on().finish().estimate, early):
        arrays = [draw.to_array() for draw in estimate.draws]
        assert_allclose(
            moments(estimate), [np.mean(arrays, axis=0), np.std(arrays, axis=0, ddof=1)], atol=1e-9
        )


def test_the_effective_size_of_an_autoregression():
    noise, traces = np.random.default_rng(0).standard_normal((4000, 30)), [np.zeros(30)]
    for shock in noise:
        traces.append(0.6 * traces[-1] + shock)
    assert np.median(effective_size(np.array(traces))) == pytest.approx(4000 * 0.4 / 1.6, rel=0.12)


def test_only_a_posterior_has_intervals():
    with pytest.raises(InputError, match="Bayesian solver"):
        complete(planted(), 2).interval(0, 0)


@pytest.mark.parametrize("solver", ["gibbs", "vb"])
def test_the_priors_constants_can_be_given(solver):
    data = with_blanks(planted((30, 20), 2), 0.6, 0.3)
    fixed = complete(data, 3, solver, prior="fixed", prior_gamma=0.7, max_iter=3)
    assert_allclose(fixed.history["gammas"].tolist(), 0.7)
    discrete = complete(data, 3, "gibbs", prior="discrete", prior_slab=2, prior_spike=0.01)
    assert_allclose(np.unique(discrete.history["gammas"].tolist()), [0.01, 2])
    # So sure a prior leaves gamma at rate / shape.
    sure = complete(data, 3, solver, prior_shape=1e8, prior_rate=3e8, max_iter=3)
    assert_allclose(sure.history["gammas"].tolist(), 3, rtol=1e-2)
    assert "The prior has shape 1e+08, rate 3e+08." in sure.message
    with pytest.raises(InputError, match="inverse-gamma prior has no beta"):
        complete(data, 3, solver, prior_beta=2)


def test_the_start_owes_nothing_to_the_default_solver(monkeypatch):
    monkeypatch.delattr(AdaptiveALS, "steps")
    assert complete(with_blanks(planted((40, 30), 2) + 50, 0.5, 0.1), solver="vb").rank == 3


def test_the_gamma_prior_does_not_shrink_a_clear_signal_away():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(100, 8)) @ rng.normal(size=(8, 100))
    result = complete(with_blanks(truth, 0.4, 1), solver="vb", prior="gamma")
    assert result.rank == 8 and relative_error(result, truth) < 0.35
