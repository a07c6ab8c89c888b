"""Scenes: everything that decides a run, as flat settings and a few uploaded files.

Pages, links, lessons, scene files and threshold sweeps all describe a run in these terms.
"""

from .base import Scene
from .matrices import MatrixScene
from .pictures import PictureScene
from .ratings import RatingsScene
from .regression import RegressionScene
from .sensing import SensingScene

__all__ = [
    "SCENES",
    "MatrixScene",
    "PictureScene",
    "RatingsScene",
    "RegressionScene",
    "Scene",
    "SensingScene",
]

SCENES: dict[str, type[Scene]] = {
    kind.page: kind
    for kind in (PictureScene, RatingsScene, MatrixScene, SensingScene, RegressionScene)
}
