from .api.imputer import LowRankImputer
from .api.matrices import Result, complete, start
from .api.pictures import restore
from .api.ratings import fit_ratings, load_model
from .api.regression import regress
from .catalogue.running import run_scene
from .data.picture_file import read_image
from .data.ratings import Ratings
from .data.ratings_file import read_ratings
from .errors import InputError
from .experiments.sweeps.running import sweep
from .export.single import to_html
from .linalg.lowrank import LowRank
from .solvers.base import Solver, Step

__all__ = [
    "InputError",
    "LowRank",
    "LowRankImputer",
    "Ratings",
    "Result",
    "Solver",
    "Step",
    "complete",
    "fit_ratings",
    "load_model",
    "read_image",
    "read_ratings",
    "regress",
    "restore",
    "run_scene",
    "start",
    "sweep",
    "to_html",
]
