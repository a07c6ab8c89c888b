"""The solvers. A new one is one file and one line in this list."""

from .adaptive_als import AdaptiveALS
from .admira import ADMiRA
from .als import ALS
from .base import Solver
from .icmc import ICMC
from .niht import NIHT
from .optspace import OptSpace
from .soft_impute import SoftImpute
from .svp import SVP, SVPNewton, SVPNewtonD
from .svt import SVT

SOLVERS: tuple[type[Solver], ...] = (
    AdaptiveALS,
    SVP,
    SVPNewton,
    SVPNewtonD,
    ALS,
    SVT,
    ADMiRA,
    OptSpace,
    ICMC,
    SoftImpute,
    NIHT,
)
