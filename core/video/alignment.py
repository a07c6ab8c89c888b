"""Steadying a shaking camera: each frame's affine warp onto the clip's median.

A search over whole shifts on a small copy finds the place roughly. Lucas and Kanade's Gauss-Newton
steps then refine it on ever larger copies, at the median's strongest edges. Weights that fall
with the misfit keep moving objects from dragging the frame along.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Pixels, Singles
from ..errors import InputError
from ..linalg.kernels.compiled import kernel
from .medians import quantile
from .regions import blur
from .warping import STILL, halved, rescaled, warped

SMALLEST_SIDE = 24  # of the copy that is searched
REACH = 0.12  # of the search, as a share of the longer side
POINTS = 350  # in each copy
REFERENCE_FRAMES = 21
DARK = 30  # grey levels that are added, or dark places would be all noise
LEAST_MOVE = 0.2  # pixels; interpolating would do more harm than this does
LEAST_GAIN = 0.9  # a warp must cut the misfit to this share, or the camera is taken to be still
PANNING = (
    "The camera pans, zooms or cuts to another view, so this clip has no one background. "
    "Use a part in which it points at one place: shaking does no harm."
)


@dataclass(frozen=True, eq=False)
class Steadier:
    """For each copy of the reference, from half size down, a row for each of its chosen points:
    x, y, the brightness, and its slopes along x and y."""

    points: list[Floats]
    usual: float = 0.0  # the misfit of a frame that is in place

    @classmethod
    def fit(cls, sample: Sequence[Pixels]) -> Self:
        few = sample[:: -(-len(sample) // REFERENCE_FRAMES)]
        if min(few[0].shape[:2]) < 2 * SMALLEST_SIDE:
            return cls([])
        halves = np.stack([_halved_grey(pixels) for pixels in few])
        copies = [_copies(each) for each in halves]
        for _ in range(3):  # the median of a shaking clip is blurred, and sharpens as it steadies
            steadier = cls([_strongest_edges(each) for each in _copies(_median(halves))])
            warps = [steadier._find(each) for each in copies]
            if all(warp is STILL for warp in warps):
                break
            halves = np.stack([_half_grey(warped(*pair)) for pair in zip(few, warps, strict=True)])
        if _share_lost(halves, warps) > 0.25:
            raise InputError(PANNING)
        pairs = zip(copies, warps, strict=True)
        misfits = [
            _misfit(each[0], steadier.points[0], rescaled(warp, 1 / 2)) for each, warp in pairs
        ]
        return cls(steadier.points, float(np.median(misfits)))

    def warp_of(self, pixels: Pixels) -> Floats:
        return self._find(_copies(_halved_grey(pixels))) if self.points else STILL

    def _find(self, copies: list[Singles]) -> Floats:
        unmoved = _misfit(copies[0], self.points[0], STILL)
        if LEAST_GAIN * unmoved < self.usual:
            return STILL
        warp = STILL.copy()
        warp[:, 2] = _search(copies[-1], self.points[-1], round(REACH * max(copies[-1].shape)))
        for grey, points in zip(copies[::-1], self.points[::-1], strict=True):
            _refine(grey, points, warp)
            found, warp = warp, warp * [1, 1, 2]  # the next copy is twice the size
            warp[:, 2] += (1 - warp[:, 0] - warp[:, 1]) / 2
        height, width = grey.shape
        moves = (found - STILL) @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]]
        is_sane = np.abs(found - STILL)[:, :2].max() < 0.2
        if not (is_sane and 2 * np.abs(moves).max() > LEAST_MOVE):
            return STILL
        return warp if _misfit(grey, points, found) < LEAST_GAIN * unmoved else STILL


def _median(halves: Singles) -> Singles:
    """Of frames that are made equally bright."""
    means = np.nanmean(halves, axis=(1, 2), keepdims=True) + 1
    return quantile(halves * (means.mean() / means))


def _half_grey(frame: Singles) -> Singles:
    red, green, blue = halved(frame)
    return np.asarray((red + green + blue) / 3)


def _copies(grey: Singles) -> list[Singles]:
    """Ever smaller. Each pixel is taken against those around it, so the light does not matter."""
    copies = [grey + DARK]
    while min(copies[-1].shape) >= 2 * SMALLEST_SIDE:
        copies.append(halved(copies[-1]))
    return [128 * each / blur(each, 3) for each in copies]


@kernel
def _half_grey_of(pixels: Pixels) -> Singles:
    """The same as `_half_grey`, straight from H x 3W bytes."""
    out = np.empty((len(pixels) // 2, pixels.shape[1] // 6), np.float32)
    both = np.empty(pixels.shape[1], np.float32)
    for y in range(len(out)):
        upper, lower, row = pixels[2 * y], pixels[2 * y + 1], out[y]
        for x in range(len(both)):
            both[x] = np.float32(upper[x]) + np.float32(lower[x])
        for x in range(len(row)):
            left = both[6 * x] + both[6 * x + 1] + both[6 * x + 2]
            row[x] = (left + both[6 * x + 3] + both[6 * x + 4] + both[6 * x + 5]) / np.float32(12)
    return out


def _halved_grey(pixels: Pixels) -> Singles:
    return _half_grey_of(np.require(pixels, np.uint8, ["C", "W"]).reshape(len(pixels), -1))


def _strongest_edges(grey: Singles) -> Floats:
    """One from each cell of a grid, so that they cover the picture."""
    down, across = np.asarray(np.gradient(grey))
    strength = np.nan_to_num(np.hypot(down, across) + 0 * grey, nan=-1)[1:-1, 1:-1]
    side = max(1, round((strength.size / POINTS) ** 0.5))
    rows, cols = strength.shape[0] // side, strength.shape[1] // side
    cells = strength[: rows * side, : cols * side].reshape(rows, side, cols, side).swapaxes(1, 2)
    y, x = np.divmod(cells.reshape(rows, cols, -1).argmax(axis=2), side)
    y, x = (
        (y + 1 + side * np.arange(rows)[:, None]).ravel(),
        (x + 1 + side * np.arange(cols)).ravel(),
    )
    points = np.column_stack([x, y, grey[y, x], across[y, x], down[y, x]]).astype(float)
    return np.ascontiguousarray(points[np.isfinite(points).all(axis=1)])


def _share_lost(halves: Singles, warps: list[Floats]) -> float:
    """Of frames that show another view: far off, or with many pixels and most edges changed."""
    small = halved(halves)
    reference, lost = _median(small), 0
    for grey, warp in zip(small, warps, strict=True):
        centre = np.array([*grey.shape[::-1], 2]) / 2
        shift = np.abs((rescaled(warp, 1 / 4) - STILL) @ centre).max() / max(grey.shape)
        # Each way by itself: a pan along a street leaves its level lines where they were.
        likeness = min(_likeness(np.diff(grey, axis=n), np.diff(reference, axis=n)) for n in (0, 1))
        change = (grey - reference).ravel()
        spread = quantile(np.abs(change - quantile(change)), 2 / 3)
        lost += bool(shift > REACH or (likeness < 0.45 and spread > 3))
    return lost / len(small)


def _likeness(first: Singles, second: Singles) -> float:
    """Of two pictures' slopes, up to 1. By roots, so an object's strong edges count for little."""
    first, second = (np.sign(each) * np.sqrt(np.abs(each)) for each in (first, second))
    return float(2 * np.nansum(first * second) / (np.nansum(first**2 + second**2) + 1e-6))


@kernel
def _search(grey: Singles, points: Floats, reach: int) -> tuple[float, float]:
    """The whole shift at which the slopes agree best."""
    height, width = grey.shape
    margin = reach + 1
    across = np.zeros((height + 2 * margin, width + 2 * margin), np.float32)
    down = np.zeros_like(across)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            slope_x, slope_y = grey[y, x + 1] - grey[y, x - 1], grey[y + 1, x] - grey[y - 1, x]
            size = abs(slope_x) + abs(slope_y) + 8
            across[y + margin, x + margin], down[y + margin, x + margin] = (
                slope_x / size,
                slope_y / size,
            )
    scores = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    for at in range(len(points)):
        x, y = int(points[at, 0]) + 1, int(points[at, 1]) + 1
        size = abs(points[at, 3]) + abs(points[at, 4]) + 4
        slope_x, slope_y = np.float32(points[at, 3] / size), np.float32(points[at, 4] / size)
        for row in range(len(scores)):
            line, first, second = scores[row], across[y + row, x:], down[y + row, x:]
            for col in range(len(line)):
                line[col] += slope_x * first[col] + slope_y * second[col]
    if scores.max() <= 1.05 * scores[reach, reach]:
        return 0.0, 0.0
    best = scores.argmax()
    return float(best % len(scores) - reach), float(best // len(scores) - reach)


@kernel
def _differences(grey: Singles, points: Floats, warp: Floats) -> Floats:
    """The frame less the reference at each point, or NaN if the frame does not reach it."""
    out = np.full(len(points), np.nan)
    for at in range(len(points)):
        u = warp[0, 0] * points[at, 0] + warp[0, 1] * points[at, 1] + warp[0, 2]
        v = warp[1, 0] * points[at, 0] + warp[1, 1] * points[at, 1] + warp[1, 2]
        if 0 <= u < grey.shape[1] - 1 and 0 <= v < grey.shape[0] - 1:
            x, y = int(u), int(v)
            upper = grey[y, x] + (u - x) * (grey[y, x + 1] - grey[y, x])
            lower = grey[y + 1, x] + (u - x) * (grey[y + 1, x + 1] - grey[y + 1, x])
            out[at] = upper + (v - y) * (lower - upper) - points[at, 2]
    return out


@kernel
def _typical(differences: Floats) -> float:
    """Their size, by a mean that large ones hardly raise."""
    total, count = 0.0, 1e-6
    for each in differences:
        if not np.isnan(each):
            total, count = total + 1 / (1 + abs(each)), count + 1
    return count / (total + 1e-6) - 1


@kernel
def _misfit(grey: Singles, points: Floats, warp: Floats) -> float:
    return _typical(_differences(grey, points, warp))


@kernel
def _refine(grey: Singles, points: Floats, warp: Floats) -> None:
    height, width = grey.shape
    row = np.empty(7)
    for _ in range(6):
        differences = _differences(grey, points, warp)
        scale = 3 * _typical(differences) + 1
        system = np.zeros((6, 7))
        for at in range(len(points)):
            if np.isnan(differences[at]):
                continue
            x, y = points[at, 0] / width - 0.5, points[at, 1] / height - 0.5
            across, down = points[at, 3], points[at, 4]
            row[0], row[1], row[2] = across * x, across * y, across
            row[3], row[4], row[5], row[6] = down * x, down * y, down, differences[at]
            weight = 1 / (1 + (differences[at] / scale) ** 2) ** 2
            for i in range(6):
                for j in range(7):
                    system[i, j] += weight * row[i] * row[j]
        for i in range(6):  # where the edges cannot tell, nothing moves
            system[i, i] += 10 * scale**2
        for i in range(6):  # Gauss-Jordan elimination
            for other in range(6):
                share = system[other, i] / system[i, i] if other != i else 0.0
                for j in range(7):
                    system[other, j] -= share * system[i, j]
        largest = 0.0
        for axis in range(2):
            for i in range(3):
                row[i] = system[3 * axis + i, 6] / system[3 * axis + i, 3 * axis + i]
                largest = max(largest, abs(row[i]))
            warp[axis, 0] -= row[0] / width
            warp[axis, 1] -= row[1] / height
            warp[axis, 2] -= row[2] - (row[0] + row[1]) / 2
        if largest < 0.05:
            break
