"""The three scenes of the Matrices page. `MatrixScene(settings)` gives the right one."""

from .base import MatrixScene
from .own_table import OwnTableScene
from .planted import PlantedScene
from .tiny import TinyScene

__all__ = ["MatrixScene", "OwnTableScene", "PlantedScene", "TinyScene"]
