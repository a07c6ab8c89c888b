"""The mean and standard deviation of some entries, kept up to date as a run goes on."""

from statistics import NormalDist

import numpy as np

from ..arrays import Floats, Indices
from ..errors import InputError
from ..linalg.lowrank import LowRank
from .posterior import Draws, Gaussians, Posterior, View
from .protocol import Estimate

LARGE = 100_000
PROBES = 64  # entries whose traces give the effective sample size


def everything(matrix: LowRank) -> Floats:
    return matrix.to_array()


def entries_at(rows: Indices, cols: Indices) -> View:
    return lambda matrix: matrix.predict(rows, cols)


class Moments:
    """Follows a view of any estimate. For a chain, it adds only the draws that are new to it."""

    def __init__(self, view: View, through: Floats | None = None, spread: bool = True) -> None:
        """With `through`, the view is of that matrix times the estimate. Without `spread`, a
        chain's is not followed."""
        self._plain_view, self._through, self._spread = view, through, spread
        self._restart()

    def __call__(self, estimate: Estimate) -> tuple[Floats, Floats | None]:
        """The mean, a new array, and the standard deviation if the estimate has one."""
        if isinstance(estimate, Gaussians):
            estimate = estimate if self._through is None else estimate.premultiplied(self._through)
            variances = np.maximum(self._plain_view(estimate.variances()), 0)
            return estimate.mean(self._plain_view), np.sqrt(variances)
        if not isinstance(estimate, Draws):
            return self._view(estimate), None  # type: ignore[arg-type]
        if len(estimate.draws) < 2:
            self._restart()
            return estimate.mean(self._view), None
        if estimate.draws[: len(self._added)] != self._added:  # thinned, or scrubbed back
            self._restart()
        for draw in estimate.draws[len(self._added) :]:
            self._add(draw)
        deviations = np.sqrt(self._squares / (len(self._added) - 1)) if self._spread else None
        return self._mean.astype(float), deviations

    def effective_draws(self) -> float:
        """How many independent draws the chain is worth, for the median entry."""
        return float(np.median(effective_size(np.array(self._traces)))) if self._traces else np.nan

    def _view(self, matrix: LowRank) -> Floats:
        through = self._through
        return self._plain_view(matrix if through is None else matrix.premultiplied(through))

    def _restart(self) -> None:
        self._added: tuple[LowRank, ...] = ()
        self._traces: list[Floats] = []

    def _add(self, draw: LowRank) -> None:
        values = self._view(draw)
        self._traces.append(values.ravel()[:: max(1, values.size // PROBES) | 1].copy())
        self._added += (draw,)
        if (count := len(self._added)) == 1:
            # Single precision is plenty for a spread, and halves what a picture's sums take.
            precision = np.float32 if values.size > LARGE and 1e-9 < np.ptp(values) < 1e9 else float
            self._mean, self._squares = (
                values.astype(precision),
                np.zeros(values.shape if self._spread else 0, precision),
            )
        else:  # Welford's update, in which nothing cancels
            shift = np.subtract(values, self._mean, dtype=self._mean.dtype)
            shift /= count
            self._mean += shift
            if self._spread:
                self._squares += np.square(shift, out=shift) * (count * (count - 1))


def predictive(moments: Moments, estimate: Estimate, noise: View) -> tuple[Floats, Floats | None]:
    """The mean and standard deviation of new observations, whose noise `noise` picks out."""
    mean, deviations = moments(estimate)
    if deviations is not None and isinstance(estimate, Posterior):
        deviations = np.sqrt(deviations**2 + noise(estimate.noise))
    return mean, deviations


def effective_size(traces: Floats) -> Floats:
    """For each column, by Geyer's rule: sum autocorrelations in pairs while these are positive."""
    count = len(traces)
    spectrum = np.fft.rfft(traces - traces.mean(axis=0), 2 * count, axis=0)
    covariances = np.fft.irfft(np.abs(spectrum) ** 2, axis=0)[: count // 2 * 2]
    pairs = (covariances[0::2] + covariances[1::2]) / (covariances[0] + np.finfo(float).tiny)
    time = 2 * (pairs * np.cumprod(pairs > 0, axis=0)).sum(axis=0) - 1
    sizes: Floats = count / np.maximum(time, 1)
    return sizes


def half_width(level: float) -> float:
    """How many standard deviations either side of the mean hold this share of a Gaussian."""
    if not 0 < level < 1:
        raise InputError(f"The level must be between 0 and 1, such as 0.9, not {level}.")
    return NormalDist().inv_cdf((1 + level) / 2)


def interval(mean: Floats, deviation: Floats | None, level: float) -> tuple[Floats, Floats]:
    if deviation is None:
        raise InputError("Intervals need a Bayesian solver, such as gibbs past its burn-in, or vb.")
    reach = half_width(level) * deviation
    return mean - reach, mean + reach
