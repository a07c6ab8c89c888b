"""The solvers. A new one is one file and one line in this list."""

from .adaptive.solver import AdaptiveALS
from .admira import ADMiRA
from .als import ALS
from .base import Solver
from .bayes.gibbs import Gibbs
from .bayes.ratings import RatingsGibbs
from .bayes.variational import VariationalBayes
from .icmc import ICMC
from .mixture.solver import Mixture
from .niht import NIHT
from .one_step import OptimalShrinkage, TruncatedSVD
from .optspace import OptSpace
from .patches import Patches
from .regression.closed_forms import (
    LeastSquares,
    RankSelection,
    ReducedRank,
    ReducedRankRidge,
    Ridge,
)
from .robust import Robust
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
    Mixture,
    Patches,
    Robust,
    Gibbs,
    VariationalBayes,
    RatingsGibbs,
    TruncatedSVD,
    OptimalShrinkage,
    ReducedRankRidge,
    ReducedRank,
    RankSelection,
    Ridge,
    LeastSquares,
)
LABELS = {kind.name: kind.label for kind in SOLVERS}
