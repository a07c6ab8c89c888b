"""Scenes: everything that decides a page's result, as flat settings and a few uploaded files.

Pages, links, lessons, scene files and threshold sweeps all describe a run in these terms. A new
page's scene is one file and one line in this list.
"""

from pkgutil import resolve_name

from .base import Scene
from .solving import SolverScene

__all__ = ["SCENES", "Scene", "SolverScene"]

_LIST = (  # module:class
    "matrices:MatrixScene",
    "sensing:SensingScene",
    "pictures:PictureScene",
    "ratings:RatingsScene",
    "table_filling:TableScene",
    "regression:RegressionScene",
    "quantum:QuantumScene",
    "video:VideoScene",
)
_KINDS: list[type[SolverScene]] = [resolve_name(f"{__name__}.{each}") for each in _LIST]
SCENES = {kind.page: kind for kind in _KINDS}
