"""Explanations by name: each is a tab, can be a lesson's step, and works in an exported site."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...scenes import SolverScene
from ...scenes.base import Scene
from ...scenes.known import KnownTruth
from ...scenes.matrices import OwnTableScene, PlantedScene, TinyScene
from ...scenes.pictures import PictureScene
from ...scenes.ratings import RatingsScene
from ...scenes.regression import RegressionScene
from ...scenes.sensing import SensingScene
from ...solvers.bayes.model import BayesianSolver
from ...solvers.one_step import OptimalShrinkage, TruncatedSVD
from ...solvers.soft_impute import SoftImpute
from ...solvers.svp import SVP
from ...solvers.svt import SVT
from ..traces import plain
from .factors import layers, two_factors
from .geometry import geometry
from .isometry import isometry
from .parts import Part, Runs
from .pictures import filters, patches
from .priors import priors
from .ratings import item_map
from .regression import error_by_rank, loadings
from .samples import samples
from .shrinking import ways_to_shrink
from .svp_step import svp_step
from .theorems import theorem_example, theorems

Test = Callable[[Scene], bool]


def _on(*kinds: type[Scene]) -> Test:
    return lambda scene: isinstance(scene, kinds)


def _solved_by(*kinds: type) -> Test:
    return lambda scene: (
        isinstance(scene, SolverScene)
        and any(isinstance(solver, kinds) for solver in scene.solvers.values())
    )


def _has_theorems(scene: Scene) -> bool:
    return isinstance(scene, PlantedScene | SensingScene) and SVP.label in scene.solvers


_ANY, _NONE, _THEORY = _on(Scene), _on(), _on(PlantedScene, SensingScene, TinyScene)


@dataclass(frozen=True)
class View:
    title: str
    make: Callable[..., Part]  # of nothing if it suits any scene; else of the scene, and its runs
    suits: Test = _ANY
    offered: Test = _ANY  # as a tab, where it suits
    needs_runs: bool = False  # that have ended
    revealing: bool = False  # it gives the original away

    def show(self, scene: Scene, runs: Runs) -> dict[str, Any]:
        """As view.js takes it."""
        given = () if self.suits is _ANY else (scene, runs) if self.needs_runs else (scene,)
        return {"view": plain(self.make(*given))}


VIEWS = {
    "layers": View("Layers", layers, _on(KnownTruth), revealing=True),
    "factors": View("Two factors", two_factors, offered=_on(PlantedScene, TinyScene, RatingsScene)),
    "geometry": View("Geometry", lambda: geometry("cone"), offered=_THEORY),
    "geometry-svp": View("SVP's steps", lambda: geometry("svp"), offered=_NONE),
    "geometry-ball": View("The nuclear-norm ball", lambda: geometry("ball"), offered=_NONE),
    "isometry": View("Restricted isometry", isometry, _on(SensingScene)),
    "theorems": View("Theorems", theorems, _has_theorems, needs_runs=True),
    "theorem-example": View("Where the theorems hold", theorem_example, offered=_NONE),
    "priors": View("The four priors", priors, offered=_solved_by(BayesianSolver)),
    "singular-value-filters": View(
        "Shrinking",
        ways_to_shrink,
        offered=_solved_by(SVT, SoftImpute, TruncatedSVD, OptimalShrinkage),
    ),
    "item-map": View("Map of the items", item_map, _on(RatingsScene), needs_runs=True),
    "error-by-rank": View("Error against rank", error_by_rank, _on(RegressionScene)),
    # The pages have tabs of their own for these, which do what only a server can.
    "svp-step": View("One SVP step", svp_step, _on(TinyScene), _NONE),
    "patches": View("Similar patches", patches, _on(PictureScene), _NONE),
    "ordinary-filters": View(
        "Against ordinary filters", filters, _on(PictureScene), _NONE, True, revealing=True
    ),
    "samples": View(
        "Samples and leverage", samples, _on(PlantedScene, OwnTableScene), _NONE, needs_runs=True
    ),
    "loadings": View("Loadings", loadings, _on(RegressionScene), _NONE, needs_runs=True),
}


def offered(scene: Scene, *, veiled: bool = False) -> dict[str, str]:
    """The names of the views that are tabs for this scene, by title."""
    return {
        view.title: name
        for name, view in VIEWS.items()
        if view.suits(scene) and view.offered(scene) and not (veiled and view.revealing)
    }
