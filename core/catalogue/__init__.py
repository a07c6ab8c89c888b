"""Every page's scene by name, and scenes outside the app: in files, and run from a program."""

from ..experiments.sweeps.plan import Plan
from ..scenes import SCENES, Scene
from ..scenes.repair import Repair

_OTHERS: tuple[type[Scene], ...] = (Repair, Plan)  # which have no race of solvers
KINDS: dict[str, type[Scene]] = {**SCENES, **{kind.page: kind for kind in _OTHERS}}
