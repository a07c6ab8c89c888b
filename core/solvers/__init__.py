"""The solvers. A new one is one file and one line in this list."""

from pkgutil import resolve_name

from .base import Solver

_LIST = (  # module:class, in the order of the pages' menus
    "adaptive.solver:AdaptiveALS",
    "svp:SVP",
    "svp:SVPNewton",
    "svp:SVPNewtonD",
    "als:ALS",
    "svt:SVT",
    "admira:ADMiRA",
    "optspace:OptSpace",
    "icmc:ICMC",
    "soft_impute:SoftImpute",
    "niht:NIHT",
    "mixture.solver:Mixture",
    "patches:Patches",
    "robust:Robust",
    "bayes.gibbs:Gibbs",
    "bayes.variational:VariationalBayes",
    "bayes.ratings:RatingsGibbs",
    "clips.masked:MaskedALS",
    "clips.median:Median",
    "clips.pursuit:PCP",
    "clips.altproj:AltProj",
    "one_step:TruncatedSVD",
    "one_step:OptimalShrinkage",
    "regression.closed_forms:ReducedRankRidge",
    "regression.closed_forms:ReducedRank",
    "regression.closed_forms:RankSelection",
    "regression.closed_forms:Ridge",
    "regression.closed_forms:LeastSquares",
    "quantum.likelihood:StateLikelihood",
    "quantum.projections:LinearInversion",
    "quantum.projections:ProjectedLeastSquares",
    "quantum.projections:StateSVP",
)
SOLVERS: tuple[type[Solver], ...] = tuple(resolve_name(f"{__name__}.{each}") for each in _LIST)
LABELS = {kind.name: kind.label for kind in SOLVERS}
