from .api.imputer import LowRankImputer
from .api.matrices import Result, complete, start
from .api.pictures import restore
from .api.ratings import fit_ratings, load_model
from .api.regression import regress
from .api.tomography import tomography
from .api.video import separate
from .catalogue.running import run_scene
from .data.picture_file import read_image
from .data.ratings import Ratings
from .data.ratings_file import read_ratings
from .errors import InputError
from .experiments.sweeps.recorded import boundary
from .experiments.sweeps.running import sweep
from .export.single import to_html
from .linalg.lowrank import LowRank
from .plots.phase import phase_diagram
from .solvers.base import Solver, Step
from .version import __version__

__all__ = [
    "InputError",
    "LowRank",
    "LowRankImputer",
    "Ratings",
    "Result",
    "Solver",
    "Step",
    "__version__",
    "boundary",
    "complete",
    "fit_ratings",
    "load_model",
    "phase_diagram",
    "read_image",
    "read_ratings",
    "regress",
    "restore",
    "run_scene",
    "separate",
    "start",
    "sweep",
    "to_html",
    "tomography",
]
