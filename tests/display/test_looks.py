from itertools import combinations

import pytest

from core.display.looks import ALIKE, distance, looks_of
from core.scenes import SCENES
from core.scenes.matrices import OwnTableScene
from core.solvers import SOLVERS
from core.solvers.base import Solver
from core.solvers.bayes.gibbs import Gibbs
from core.solvers.colours import Colour
from core.solvers.svp import SVP


def can_be_told_apart(looks):
    pairs = combinations(looks, 2)
    return all(
        a.colour != b.colour and (a.dash != b.dash or distance(a.colour, b.colour) >= ALIKE)
        for a, b in pairs
    )


@pytest.mark.parametrize("scene", [*SCENES.values(), OwnTableScene])
def test_all_the_algorithms_of_a_page_keep_their_own_colours_and_differ(scene):
    offered = [kind(rank=2) for kind in SOLVERS if scene.kinds & set(kind.handles)]
    looks = looks_of(offered)
    assert [look.colour for look in looks] == [solver.colour for solver in offered]
    assert can_be_told_apart(looks)


def test_students_solvers_and_further_runs_take_no_algorithms_colour():
    own = [
        type(name, (base,), {})(rank=2)
        for name, base in zip("ABC", (SVP, Solver, Solver), strict=True)
    ]
    looks = looks_of([*own, SVP(rank=2), Gibbs(), Gibbs(burn_in=3)])
    assert [look.colour for look in looks[3:5]] == [SVP.colour, Gibbs.colour]
    assert can_be_told_apart(looks)


def test_red_and_green_are_alike_and_okabe_and_itos_colours_are_not():
    assert distance("#AA5500", "#667700") < ALIKE
    assert all(distance(*pair) >= ALIKE for pair in combinations(list(Colour)[:6], 2))


@pytest.mark.parametrize("kind", SOLVERS)
def test_every_chart_says_how_to_read_it(kind):
    assert all(chart.about.endswith(".") and len(chart.about) < 90 for chart in kind.diagnostics)
