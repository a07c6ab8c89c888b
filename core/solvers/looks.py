"""A colour and a dash for each of several solvers, where only their labels are known."""

from collections import Counter
from collections.abc import Iterable

from . import SOLVERS
from .base import Solver
from .colours import Colour


def looks(labels: Iterable[str]) -> dict[str, tuple[str, int]]:
    """A built-in solver keeps its colour, and others take spare ones. Dashes count from 0."""
    known = {kind.label: kind.colour for kind in SOLVERS}
    labels = list(labels)
    used = {known[label] for label in labels if label in known}
    spare = [each for each in dict.fromkeys([Solver.colour, *Colour]) if each not in used]
    result, taken = {}, Counter[str]()
    for label in labels:
        colour = known.get(label) or (spare.pop(0) if spare else Solver.colour)
        result[label] = colour.value, taken[colour] % 4
        taken[colour] += 1
    return result
