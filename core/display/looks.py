"""A colour and a dash for each run on a chart, so that colour-blind readers can tell them apart."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import ImageColor

from ..arrays import Floats
from ..solvers import SOLVERS
from ..solvers.base import Solver
from ..solvers.colours import Colour

DASHES = "solid", "dash", "dot", "dashdot"
ALIKE = 0.075  # a little less than the distance between the nearest two of Okabe and Ito's

# Linear red, green and blue as they look with full vision, protanopia, deuteranopia and tritanopia
# (Machado, Oliveira and Fernandes, 2009).
EYES = np.array([
    [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
    [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
])  # fmt: skip
WEIGHTS = np.array([0.625, 1, 1, 1])  # with full vision, two shades of one hue are alike too
# The two steps to Ottosson's Oklab, in which equal distances look equal.
CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
OKLAB = np.array([[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])


class RunLook(NamedTuple):
    colour: str
    dash: str


def looks_of(solvers: Iterable[Solver | type[Solver]]) -> list[RunLook]:
    """An algorithm keeps its colour. A further run of it, or a student's solver whose colour is
    taken, gets the one least like the rest. Colours that are alike get different dashes."""
    kinds = [each if isinstance(each, type) else type(each) for each in solvers]
    colours: dict[int, str] = {}
    for place in sorted(range(len(kinds)), key=lambda place: kinds[place] not in SOLVERS):
        if (own := str(kinds[place].colour)) not in colours.values():
            colours[place] = own
    looks: list[RunLook] = []
    for place in range(len(kinds)):
        if place not in colours:
            colours[place] = _least_like(list(colours.values()))
        taken = [look.dash for look in looks if distance(look.colour, colours[place]) < ALIKE]
        looks.append(RunLook(colours[place], min(DASHES, key=taken.count)))
    return looks


def distance(one: str, other: str) -> float:
    """Between two colours, to the eye that finds them most alike."""
    return float((WEIGHTS * np.linalg.norm(_as_seen(one) - _as_seen(other), axis=1)).min())


def _least_like(used: list[str]) -> str:
    return max(Colour, key=lambda colour: min(distance(colour, each) for each in used)).value


@cache
def _as_seen(colour: str) -> Floats:
    tones = np.array(ImageColor.getrgb(colour)[:3]) / 255
    light = np.where(tones <= 0.04045, tones / 12.92, ((tones + 0.055) / 1.055) ** 2.4)
    return np.asarray(np.cbrt(np.clip(EYES @ light, 0, 1) @ CONES.T) @ OKLAB.T)
