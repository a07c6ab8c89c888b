"""Noise models. Levels are in the data's own units, and nothing is clipped."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..options import Configurable, Option

Span = tuple[float, float]
Level = Annotated[float, Option("Noise level", "The noise's standard deviation.", 0)]
Share = Annotated[float, Option("Share spoilt", "The share of values replaced.", 0, 1)]
Photons = Annotated[
    int, Option("Photons at white", "The mean count at the highest value.", 1, 1000)
]


@dataclass(frozen=True, kw_only=True)
class Noise(Configurable):
    def apply(self, values: Floats, span: Span, rng: Generator) -> Floats:
        """The noisy values. `span` is the range of clean ones: black to white, for a picture."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class NoNoise(Noise):
    """The values as they are."""

    name = "none"
    label = "None"

    def apply(self, values: Floats, span: Span, rng: Generator) -> Floats:
        return values


@dataclass(frozen=True, kw_only=True)
class Gaussian(Noise):
    """The bell curve, for which least squares is the best fit."""

    name = "gaussian"
    label = "Gaussian"
    level: Level = 0.1

    def apply(self, values: Floats, span: Span, rng: Generator) -> Floats:
        return values + self.level * rng.standard_normal(values.shape)


@dataclass(frozen=True, kw_only=True)
class Bounded(Noise):
    """Uniform noise, never further than sqrt(3) levels from the truth."""

    name = "bounded"
    label = "Bounded uniform"
    level: Level = 0.1

    def apply(self, values: Floats, span: Span, rng: Generator) -> Floats:
        return values + self.level * math.sqrt(3) * rng.uniform(-1, 1, values.shape)


@dataclass(frozen=True, kw_only=True)
class HeavyTailed(Noise):
    """Student's t: mostly small errors, and a few huge ones."""

    name = "heavy-tailed"
    label = "Heavy-tailed"
    level: Level = 0.1
    tail: Annotated[
        float, Option("Degrees of freedom", "The fewer, the heavier the tails.", 2.1, 30)
    ] = 3.0

    def apply(self, values: Floats, span: Span, rng: Generator) -> Floats:
        unit = math.sqrt((self.tail - 2) / self.tail)
        return values + self.level * unit * rng.standard_t(self.tail, values.shape)


@dataclass(frozen=True, kw_only=True)
class Outliers(Noise):
    """A few values are far off, as after slips in typing. The rest have Gaussian noise, if any."""

    name = "outliers"
    label = "Outliers"
    level: Level = 0.0
    share: Share = 0.05
    size: Annotated[
        float, Option("Outlier size", "Their typical size, against the clean values' range.", 0, 20)
    ] = 1.0

    def apply(self, values: Floats, span: Span, rng: Generator) -> Floats:
        usual, wild = rng.standard_normal((2, *values.shape))
        is_wild = rng.random(values.shape) < self.share
        reach = self.size * (span[1] - span[0])
        noise: Floats = np.where(is_wild, reach * wild, self.level * usual)
        return values + noise


@dataclass(frozen=True, kw_only=True)
class SaltAndPepper(Noise):
    """Some values jump to the lowest or the highest there is."""

    name = "salt-and-pepper"
    label = "Salt and pepper"
    share: Share = 0.05

    def apply(self, values: Floats, span: Span, rng: Generator) -> Floats:
        # One draw for each entry, so that a pixel's colours are spoilt together.
        draws = rng.random((len(values),) + (1,) * (values.ndim - 1))
        return np.where(draws < self.share, np.where(draws < self.share / 2, *span), values)


@dataclass(frozen=True, kw_only=True)
class Poisson(Noise):
    """Counting photons: bright values are noisier than dark ones."""

    name = "poisson"
    label = "Photon counts (Poisson)"
    photons: Photons = 50

    def apply(self, values: Floats, span: Span, rng: Generator) -> Floats:
        photon = (span[1] - span[0]) / self.photons or 1.0
        return span[0] + photon * rng.poisson(np.maximum(values - span[0], 0) / photon)


NOISES = (NoNoise, Gaussian, Bounded, HeavyTailed, Outliers, SaltAndPepper, Poisson)
