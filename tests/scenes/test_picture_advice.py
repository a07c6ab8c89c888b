import pytest

from core.scenes.pictures import PictureScene


def ending(**settings):
    scene = PictureScene(settings)
    return scene.ending(next(iter(scene.runs().values())).finish())


@pytest.mark.parametrize("solver", ["pca", "shrinkage", "icmc"])
def test_a_method_that_cannot_suit_the_damage_says_what_would(solver):
    words = ending(solver=solver)
    assert "does not suit" in words and "Patch groups" in words and "Converged" not in words


@pytest.mark.parametrize("solver", ["pca", "shrinkage"])
def test_the_same_methods_suit_a_whole_noisy_picture(solver):
    assert ending(solver=solver, sampling="everything").startswith("Converged")
