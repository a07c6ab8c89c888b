"""A user's functions in place of a planted scene's sampling, matrix or measurements."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from ...data.generated import Planted
from ...errors import InputError
from ...inputs import as_matrix
from ...linalg.lowrank import LowRank
from ...linalg.svd import factorise
from ...options import plain_option
from ...problems.own import OwnSampling, OwnSensing
from ...scenes import SolverScene
from ...scenes.matrices import PlantedScene
from ...scenes.sensing import SensingScene

Function = Callable[..., Any]
ARGUMENTS = {
    "sampling": "shape, density, rng",
    "matrix": "shape, rank, rng",
    "operator": "shape, count, rng",
}
REPLACES = {  # the settings that then mean nothing
    "sampling": ["sampling"],
    "matrix": ["matrix.condition", "matrix.spikiness"],
    "operator": ["measurements"],
}


@dataclass(frozen=True, kw_only=True)
class OwnMatrix(Planted):
    function: Function

    def draw(self, rng: Generator) -> LowRank:
        shape = self.rows, self.columns
        drawn = self.function(shape, self.rank, rng)
        array = as_matrix(drawn.to_array() if isinstance(drawn, LowRank) else drawn, "Your matrix")
        if array.shape != shape:
            raise InputError(f"The matrix function must return shape {shape}, not {array.shape}.")
        if not np.isfinite(array).all() or not array.any():
            raise InputError("The matrix function must return finite numbers, not all of them 0.")
        return factorise(array, self.rank)

    def unit(self, matrix: LowRank) -> float:
        return matrix.norm() / float(np.sqrt(self.rows * self.columns))


@dataclass(frozen=True)
class OwnParts:
    sampling: Function | None = None
    matrix: Function | None = None
    operator: Function | None = None

    def __post_init__(self) -> None:
        for role, function in self._given.items():
            try:
                inspect.signature(function).bind(*ARGUMENTS[role].split(", "))
            except TypeError:
                raise InputError(f"{role} must be a function of ({ARGUMENTS[role]}).") from None

    @property
    def _given(self) -> dict[str, Function]:
        return {role: function for role, function in vars(self).items() if function is not None}

    @property
    def names(self) -> dict[str, str]:
        """Of the functions, by their roles."""
        plain = {role: getattr(each, "func", each) for role, each in self._given.items()}
        return {
            role: getattr(each, "__name__", type(each).__name__) for role, each in plain.items()
        }

    def fit_into(self, scene: SolverScene) -> None:
        """Before the scene has made any data."""
        if self.sampling:
            if not isinstance(scene, PlantedScene):
                raise InputError('A sampling function needs the subject "matrices".')
            density = scene.form.values["sampling.density"]
            scene.sampling = OwnSampling(function=self._bound("sampling", scene), density=density)
        if self.operator:
            if not isinstance(scene, SensingScene):
                raise InputError('An operator needs the subject "sensing".')
            scene.sensing = OwnSensing(function=self._bound("operator", scene))
        if self.matrix:
            if not isinstance(scene, PlantedScene | SensingScene):
                raise InputError('A matrix function needs the subject "matrices" or "sensing".')
            scene.planted = OwnMatrix(**vars(scene.planted), function=self._bound("matrix", scene))

    def _bound(self, role: str, scene: SolverScene) -> Function:
        """Its further arguments that are numbers become settings, such as sampling.width."""
        function, form, options = self._given[role], scene.form, {}
        for key in REPLACES[role]:
            del form.fields[key], form.values[key]
            form.refusals.pop(key, None)
        for name, argument in list(inspect.signature(function).parameters.items())[3:]:
            number = float if argument.annotation in (float, "float") else type(argument.default)
            if field := plain_option(name, argument.default, number):
                options[name] = form.get(f"{role}.{name}", field)
        return partial(function, **options)
