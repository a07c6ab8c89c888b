"""A background of low rank: fitting its layers, and finding the mixture behind a frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import lapack

from ..arrays import Flags, Floats, Indices, Singles
from ..linalg.kernels.compiled import kernel
from .detection import squares
from .medians import middle
from .noise import smoothed_noise

PROBES = 500  # pixels from which a frame's weights are found
WILD = 9.0  # a squared misfit counts for at most this many of its last round's variances


@dataclass(frozen=True, eq=False)
class Background:
    layers: Singles  # k x 3 x H x W. The first is the empty scene, and the others its changes
    noise: Singles  # 2 x H x W: each pixel's variance in brightness, and in colour

    @classmethod
    def fit(cls, frames: Singles, weights: Singles, hidden: Flags, last: "Background") -> Self:
        """Given each frame's weights. A pixel that is always hidden stays as it was."""
        layers = _least_squares(frames, weights, hidden, last.layers[0])
        most = WILD * last.noise.reshape(2, -1)  # or what is missed of an object would hide more
        totals, counts = np.zeros((2, hidden[0].size), np.float32), np.zeros_like(layers[0, 0])
        for frame, mix, is_seen in zip(frames, weights, ~hidden, strict=True):
            misfit = squares(frame.reshape(3, -1), mixed(mix, layers).reshape(3, -1))
            totals += np.fmin(misfit, most, out=misfit) * is_seen.ravel()
            counts += is_seen
        return cls(
            layers,
            smoothed_noise(totals.reshape(2, *counts.shape), counts - len(layers) / 2, layers[0]),
        )

    def behind(self, frame: Singles) -> Singles:
        """The mixture of the layers that fits most of this frame, by reweighted least squares."""
        places, layers, deviations = self._probes
        seen = frame.reshape(3, -1).take(places, axis=1) / deviations
        weights, ratios = (
            np.zeros(len(layers)),
            (seen.sum(axis=0) + 1) / (layers[0].sum(axis=0) + 1),
        )
        weights[0] = middle(ratios[~np.isnan(ratios)])
        for _ in range(3):
            weights = lapack.dposv(*_normal_equations(seen, layers, weights))[1]
        return mixed(weights, self.layers)

    @cached_property
    def _probes(self) -> tuple[Indices, Singles, Singles]:
        size = self.noise[0].size
        places = np.sort(np.random.default_rng(0).permutation(size)[:PROBES])
        deviations = np.sqrt(self.noise[0].ravel()[places])
        return (
            places,
            self.layers.reshape(-1, 3, size).take(places, axis=2) / deviations,
            deviations,
        )


def mixed(weights: Singles | Floats, layers: Singles) -> Singles:
    flat = layers.reshape(len(layers), -1)
    return np.asarray(np.dot(weights.astype(np.float32), flat)).reshape(layers.shape[1:])


@kernel
def _normal_equations(seen: Singles, layers: Singles, weights: Floats) -> tuple[Floats, Floats]:
    """For a frame's weights, trusting each pixel less the worse that the last ones fit it."""
    rank, _, size = layers.shape
    misfits, count, closeness = np.zeros(size), 0, 1e-9
    for at in range(size):
        for colour in range(3):
            rest = np.float64(seen[colour, at])
            for layer in range(rank):
                rest -= weights[layer] * layers[layer, colour, at]
            misfits[at] += rest**2
        if misfits[at] >= 0:
            count, closeness = count + 1, closeness + 1 / (1 + misfits[at])
    scale = 6 * count / closeness + 1  # a harmonic mean, which objects hardly raise
    gram, pull = np.eye(rank), np.zeros(rank)
    for at in range(size):
        if misfits[at] >= 0:
            trust = 1 / (1 + misfits[at] / scale) ** 2
            for colour in range(3):
                for layer in range(rank):
                    weighted = trust * layers[layer, colour, at]
                    pull[layer] += weighted * seen[colour, at]
                    for other in range(layer + 1):  # LAPACK reads only the upper triangle
                        gram[other, layer] += weighted * layers[other, colour, at]
    return gram, pull


def _least_squares(frames: Singles, weights: Singles, hidden: Flags, fallback: Singles) -> Singles:
    """Each pixel's layers, from the frames in which it is seen. All pixels are solved at once."""
    total, rank = weights.shape
    system = np.empty((rank, rank + 3, hidden[0].size), np.float32)
    pairs = (weights[:, :, None] * weights[:, None]).reshape(total, -1)
    values, known = frames.reshape(total, 3, -1), ~hidden.reshape(total, -1)
    for start in range(0, known.shape[1], 2048):  # pieces that stay in the cache
        part = np.s_[..., start : start + 2048]
        seen = np.where(known[part][:, None], values[part], 0).reshape(total, -1)
        system[part][:, :rank] = (pairs.T @ known[part].astype(np.float32)).reshape(rank, rank, -1)
        system[part][:, rank:] = (weights.T @ seen).reshape(rank, 3, -1)
    system[0, 0] += 1e-4
    system[0, rank:] += 1e-4 * fallback.reshape(3, -1)
    for layer in range(1, rank):  # a ridge, for pixels that are seldom seen
        system[layer, layer] += 1 - known.mean(axis=0, dtype=np.float32)
    for layer in range(rank):  # Gauss-Jordan elimination
        system[layer, layer:] /= system[layer, layer].copy()
        for other in set(range(rank)) - {layer}:
            system[other, layer:] -= system[other, layer] * system[layer, layer:]
    return np.ascontiguousarray(system[:, rank:]).reshape(rank, *frames.shape[1:])
