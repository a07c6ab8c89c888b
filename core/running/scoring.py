"""Scorers: what a run records about each iterate, beyond what its solver knows."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from ..arrays import Floats, Indices
from ..estimates.moments import Moments, everything, half_width, predictive
from ..estimates.posterior import Gaussians, Posterior, View
from ..estimates.protocol import Estimate
from ..linalg.incoherence import entry_incoherence, leverage_coherence
from ..linalg.lowrank import LowRank
from ..problems.entries import AllEntries, Entries
from ..problems.picture import WHITE
from ..problems.problem import Problem
from ..solvers.diagnostics import LEVEL
from .run import Record, Scorer

MOST_COVERED = 100_000  # entries; in a larger matrix, coverage is of evenly spaced rows


def rmse(errors: Floats) -> float:
    return float(np.linalg.norm(errors)) / math.sqrt(errors.size) if errors.size else math.nan


def picture_scores(picture: Floats, original: Floats) -> str:
    """PSNR and SSIM in words, of a picture in grey levels as it would be saved."""
    from skimage.metrics import structural_similarity

    shown, original = np.atleast_3d(np.clip(picture, 0, WHITE), original)
    error = rmse(shown - original)
    psnr = f"PSNR {20 * math.log10(WHITE / error):.1f} dB" if error > 1e-3 else "Exact"
    if min(shown.shape[:2]) < 7:  # SSIM's window
        return psnr
    pair = shown.astype(np.float32), original.astype(np.float32)
    return f"{psnr}, SSIM {structural_similarity(*pair, data_range=WHITE, channel_axis=2):.3f}"


def together(*scorers: Scorer) -> Scorer:
    return lambda estimate: {k: v for scorer in scorers for k, v in scorer(estimate).items()}


def structure(estimate: Estimate) -> Record:
    """The singular values, and both measures of incoherence for both factors."""
    svd = estimate.svd()
    # The directions of singular values that are zero but for rounding mean nothing.
    real = svd.top(int(np.count_nonzero(svd.values > 1e-13 * svd.values.max(initial=0))))
    return {
        "incoherence_u": entry_incoherence(real.u),
        "incoherence_v": entry_incoherence(real.v),
        "leverage_u": leverage_coherence(real.u),
        "leverage_v": leverage_coherence(real.v),
        "singular_values": svd.values.tolist(),
    }


class Truth:
    """The true matrix behind a problem."""

    def __init__(self, problem: Problem, truth: LowRank | Floats) -> None:
        self.truth = truth
        self._operator = problem.operator
        self._size = problem.shape[0] * problem.shape[1]

    def scorer(self) -> Scorer:
        """The error over all entries and over the unobserved, and the best that the rank allows."""
        rows = slice(None, None, -(-self._size // MOST_COVERED))
        sample = Moments(lambda matrix: matrix.left[rows] @ matrix.right.T)
        return partial(self._score, Moments(everything, spread=False), sample, rows)

    def _score(self, mean: Moments, sample: Moments, rows: slice, estimate: Estimate) -> Record:
        total, observed = self._squared_errors(mean, estimate)
        tail = self._tails[min(estimate.rank, len(self._tails) - 1)]
        record: Record = {
            "truth_rmse": math.sqrt(total / self._size),
            "relative_error": math.sqrt(total / (self._tails[0] or 1.0)),
            "best_rmse": math.sqrt(tail / self._size),
        }
        if isinstance(estimate, Posterior):
            predictions, deviations = sample(estimate)
            record |= _coverage(predictions - self._dense_truth[rows], deviations, sample)
        if self._seen is not None:
            unseen = self._size - len(self._seen)
            record["unobserved_rmse"] = math.sqrt(max(total - observed, 0.0) / unseen)
        return record

    @cached_property
    def singular_values(self) -> Floats:
        if isinstance(self.truth, LowRank):
            return self.truth.svd().values
        wide = self.truth if len(self.truth) < self.truth.shape[1] else self.truth.T
        squares = np.linalg.eigvalsh(wide @ wide.T)[::-1]  # many times faster than an SVD
        return np.sqrt(np.where(squares > 1e-13 * squares[0], squares, 0.0))

    @cached_property
    def _tails(self) -> Floats:
        """At k, the squared error of the truth's best approximation of rank k."""
        return np.append(np.cumsum(self.singular_values[::-1] ** 2)[::-1], 0.0)

    @cached_property
    def _seen(self) -> Indices | None:
        """The distinct observed entries' flat positions, unless there are no others."""
        if not isinstance(self._operator, Entries) or isinstance(self._operator, AllEntries):
            return None
        pattern = self._operator.pattern
        positions = pattern.rows * np.int64(pattern.shape[1]) + pattern.cols
        distinct = positions[np.diff(positions, prepend=-1) != 0]
        return distinct if len(distinct) < self._size else None

    @cached_property
    def _seen_entries(self) -> tuple[Indices, Indices]:
        assert self._seen is not None
        rows, cols = np.divmod(self._seen, self._operator.shape[1])
        return rows.astype(np.int32), cols.astype(np.int32)

    @cached_property
    def _dense_truth(self) -> Floats:
        return self.truth.to_array() if isinstance(self.truth, LowRank) else self.truth

    def _squared_errors(self, moments: Moments, estimate: Estimate) -> tuple[float, float]:
        """Summed over all entries and over the observed ones."""
        seen = self._seen
        estimate = estimate.current if isinstance(estimate, Gaussians) else estimate
        if isinstance(self.truth, LowRank) and isinstance(estimate, LowRank):
            difference = estimate - self.truth
            observed = np.zeros(0) if seen is None else difference.predict(*self._seen_entries)
            return difference.norm() ** 2, float(observed @ observed)
        errors, _ = moments(estimate)
        errors -= self._dense_truth
        observed = np.zeros(0) if seen is None else errors.take(seen)
        return float(np.vdot(errors, errors)), float(observed @ observed)


class AgainstHeldOut:
    """The error on observations that the solver never saw."""

    def __init__(
        self,
        moments: Moments,
        values: Floats,
        noise: View,
        finish: Callable[[Floats, Floats | None], tuple[Floats, Floats | None]] | None = None,
    ) -> None:
        """`moments` follows the predictions of `values`, and `noise` takes an estimate's noise to
        theirs. `finish` may then adjust the predictions and their standard deviations."""
        self._moments, self._values, self._noise, self._finish = moments, values, noise, finish

    def __call__(self, estimate: Estimate) -> Record:
        predictions, deviations = predictive(self._moments, estimate, self._noise)
        if self._finish:
            predictions, deviations = self._finish(predictions, deviations)
        errors = predictions - self._values
        return {"held_out_rmse": rmse(errors), **_coverage(errors, deviations, self._moments)}


def _coverage(errors: Floats, deviations: Floats | None, moments: Moments) -> Record:
    """The share of true values inside their 90% intervals. Overwrites both arrays."""
    if deviations is None or not errors.size:
        return {}
    deviations *= half_width(LEVEL)
    inside = np.count_nonzero(np.abs(errors, out=errors) <= deviations)
    return {"coverage": inside / errors.size, "effective_draws": moments.effective_draws()}
