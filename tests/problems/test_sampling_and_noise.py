import numpy as np
import pytest

from core import InputError
from core.problems.damage import Blocks, Scratches, Text
from core.problems.gaps import Gaps
from core.problems.noise import Bounded, Gaussian, HeavyTailed, Outliers, Poisson, SaltAndPepper
from core.problems.problem import Problem
from core.problems.sampling import PowerLaw, Uniform, WithReplacement


def rng():
    return np.random.default_rng(3)


@pytest.mark.parametrize(
    ("shape", "densities"), [((30, 50), (0.1, 0.4)), ((3000, 2000), (1e-3, 0.03))]
)
def test_a_denser_uniform_sample_contains_a_sparser_one(shape, densities):
    sparse, dense = (Uniform(density=p).positions(shape, rng()) for p in densities)
    assert len(set(dense)) == round(densities[1] * shape[0] * shape[1])
    assert set(sparse) < set(dense)


def test_a_huge_matrix_is_sampled_without_listing_its_entries():
    rows, cols = Uniform(density=1e-8).draw((10**6, 10**6), rng())
    assert len(rows) == 10**4 and cols.max() > 9e5


def test_sampling_with_replacement_repeats_entries():
    positions = WithReplacement(density=1).positions((100, 100), rng())
    assert len(set(positions)) / len(positions) == pytest.approx(1 - 1 / np.e, abs=0.02)


@pytest.mark.parametrize("density", [0.02, 0.3, 1.0])
def test_power_law_sampling_meets_its_density(density):
    rows, cols = PowerLaw(density=density).draw((400, 300), rng())
    assert len(rows) / 120_000 == pytest.approx(density, rel=0.05)
    kept = PowerLaw(density=0.5).select(rows, cols, (400, 300), rng())
    assert len(kept) / len(rows) == pytest.approx(0.5, abs=0.04)


def test_power_law_sampling_has_hubs():
    degrees = np.bincount(PowerLaw(density=0.02).draw((1000, 1000), rng())[0])
    assert degrees.max() > 10 * np.median(degrees)


@pytest.mark.parametrize("scheme", [Blocks(), Scratches(), Text()])
def test_damage_removes_part_of_a_picture_of_any_size(scheme):
    assert 0.5 < len(scheme.positions((200, 300), rng())) / 60_000 < 0.95
    assert len(scheme.positions((1, 1), rng())) <= 1


@pytest.mark.parametrize(
    "noise", [Gaussian(level=2), Bounded(level=2), HeavyTailed(level=2, tail=6)]
)
def test_the_level_is_the_standard_deviation(noise):
    noisy = noise.apply(np.zeros(200_000), (0, 1), rng())
    assert (noisy.mean(), noisy.std()) == (pytest.approx(0, abs=0.02), pytest.approx(2, rel=0.02))


def test_salt_and_pepper_spoils_whole_pixels():
    noisy = SaltAndPepper(share=0.2).apply(np.full((50_000, 3), 100.0), (0, 255), rng())
    assert (noisy == noisy[:, :1]).all()
    assert [(noisy == value).mean() for value in (0, 255)] == pytest.approx([0.1, 0.1], abs=0.01)


def test_poisson_noise_grows_with_brightness():
    noisy = Poisson(photons=50).apply(np.tile([51.0, 255.0], (100_000, 1)), (0, 255), rng())
    assert noisy.mean(axis=0) == pytest.approx([51, 255], rel=0.01)
    assert noisy.var(axis=0) == pytest.approx([51 * 5.1, 255 * 5.1], rel=0.03)


def test_options_are_checked_where_they_are_declared():
    with pytest.raises(InputError, match="density must be a number from 0 to 1, not 2"):
        Uniform(density=2)


def test_gaps_name_what_no_method_could_know():
    array = np.full((7, 6), np.nan)
    array[:3, :3] = array[3:5, 3:] = array[5, 0] = 1
    gaps = Gaps.of(Problem.from_array(array), rank=2)
    assert gaps.sentences[:3] == [
        "1 row has no samples.",
        "1 row has fewer than 2 samples.",
        "The samples fall into 2 unconnected parts.",
    ]
    assert gaps.undetermined(np.array([0, 0, 5, 6]), np.array([1, 4, 1, 1])).tolist() == [
        0,
        1,
        1,
        1,
    ]


def test_outliers_spoil_their_share_by_about_the_range():
    noisy = Outliers(share=0.1, level=0.01).apply(np.zeros(50_000), (-2, 3), rng())
    is_wild = abs(noisy) > 0.05
    assert is_wild.mean() == pytest.approx(0.1, rel=0.05)
    assert [noisy[is_wild].std(), noisy[~is_wild].std()] == pytest.approx([5, 0.01], rel=0.05)
