"""Shrinking the singular values of every group of patches, and putting the patches back.

A group is a matrix Y with a row for each patch, less the mean row. Its singular vectors on the
shorter side are the eigenvectors V of the smaller Gram matrix, so the shrunk group is
Y V diag(kept) V^T, or the same from the left. Only singular values above the cut are computed.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter

from ...arrays import Floats, Indices, Shape, Singles
from ...linalg.kernels.compiled import kernel
from ...linalg.kernels.lanes import SINGLE_LANES, blank_singles, if_less, load, repeat, store
from ...linalg.kernels.small_eigen import WORK_ROWS, eigenpairs_above_one
from ...linalg.kernels.small_product import multiply
from ...linalg.threads import spread

BATCH = 512  # groups that add into one buffer; fixed, so that sums never depend on the threads
ZERO = np.float32(0)
_LANE_NUMBERS = np.arange(SINGLE_LANES, dtype=np.float32)[None]


@kernel
def kept_share(ratio: float) -> float:
    """How much is kept of a singular value whose square is `ratio` times the cut's."""
    return float(1 + np.sqrt(1 - 1 / ratio)) / 2 if ratio > 1 else 0.0


def noise_edge(patches: int, pixels: int) -> float:
    """The largest singular value of a group that holds only noise of level 1."""
    return float(np.sqrt(patches) + np.sqrt(pixels))


def shrink_groups(
    picture: Singles, groups: Indices, patch: Shape, levels: Floats, largest_rank: int
) -> tuple[Singles, float]:
    """The average of the shrunk patches at each pixel, and the groups' mean rank.

    Each group is cut at the noise edge for its entry in `levels`.
    """
    _, width, channels = picture.shape
    layout = patch[0], patch[1] * channels, width * channels  # runs, their length, their spacing
    count, pixels = groups.shape[1], layout[0] * layout[1]
    cuts = (levels * noise_edge(count, pixels)) ** 2
    flat = np.append(picture, np.zeros(SINGLE_LANES, np.float32))[None]
    pieces: dict[int, tuple[int, Singles, int]] = {}

    def shrink(start: int, stop: int) -> None:
        scratch = _Scratch.sized(count, pixels)
        for batch in range(start, stop):
            part = slice(batch * BATCH, (batch + 1) * BATCH)
            starts = np.ascontiguousarray(groups[part]) * channels
            low, high = starts.min(), starts.max() + (patch[0] - 1) * layout[2] + layout[1]
            sums = np.zeros((1, high - low + SINGLE_LANES), np.float32)
            source = flat[:, low:]
            ranks = _shrink(source, starts - low, layout, cuts[part], largest_rank, sums, scratch)
            pieces[batch] = low, sums[0, :-SINGLE_LANES], ranks

    spread(shrink, range(-(-len(groups) // BATCH) + 1), 1_000_000)
    result = np.zeros(picture.shape, np.float32)
    for _, (low, sums, _) in sorted(pieces.items()):
        result.reshape(-1)[low : low + len(sums)] += sums
    covers = _covers(groups, patch, picture.shape)[..., None]
    result = np.where(covers > 0, result / np.maximum(covers, 1), picture)
    return result, sum(piece[2] for piece in pieces.values()) / len(groups)


def _covers(groups: Indices, patch: Shape, shape: tuple[int, ...]) -> Singles:
    """How many of the groups' patches lie over each pixel."""
    corners = np.bincount(groups.ravel(), minlength=shape[0] * shape[1]).reshape(shape[:2])
    behind = [(side - 1) // 2 for side in patch]
    means = uniform_filter(corners.astype(np.float32), patch, mode="constant", origin=behind)
    return np.asarray(np.rint(means * (patch[0] * patch[1])), np.float32)


class _Scratch(NamedTuple):
    group: Singles
    mean: Singles
    turned: Singles  # the group, transposed
    product: Singles
    basis: Singles  # V
    weighted: Singles  # diag(kept) V^T
    grams: Singles  # from here on, a column for each group
    values: Singles
    vectors: Singles
    work: Singles

    @classmethod
    def sized(cls, patches: int, pixels: int) -> "_Scratch":
        size, room = min(patches, pixels), max(patches, pixels) + SINGLE_LANES
        lengths = size * (size + 1) // 2, size, size * size, WORK_ROWS * size
        return cls(
            *(blank_singles(room, room) for _ in range(6)),
            *(blank_singles(length, SINGLE_LANES) for length in lengths),
        )


@kernel
def _shrink(
    picture: Singles, starts: Indices, layout: tuple[int, int, int], cuts: Floats,
    largest_rank: int, sums: Singles, scratch: _Scratch,
) -> int:  # fmt: skip
    """Add the shrunk patches to `sums`, and return the sum of the groups' ranks."""
    group, mean, turned, product, basis, weighted, grams, values, vectors, work = scratch
    patches, pixels = starts.shape[1], layout[0] * layout[1]
    size, wide = min(patches, pixels), pixels > patches
    whole = size < 0  # False; a literal would have Numba compile `multiply` once for each value
    ranks = 0
    for first in range(0, len(starts), SINGLE_LANES):
        lanes = min(SINGLE_LANES, len(starts) - first)
        for lane in range(lanes):
            _gather(picture, starts[first + lane], layout, group, mean)
            for j in range(np.uint64(pixels if wide else 0)):
                for i in range(np.uint64(patches)):
                    turned[j, i] = group[i, j]
            tall = turned if wide else group
            multiply(tall.T, tall, product, size, max(patches, pixels), size, not whole)
            scale = np.float32(1 / cuts[first + lane])
            for a in range(size):
                for b in range(a + 1):
                    grams[np.uint64(a * (a + 1) // 2 + b), lane] = product[a, b] * scale
        found = min(eigenpairs_above_one(grams, size, values, vectors, work), largest_rank)
        for lane in range(lanes):
            rank = found - found  # 0, and likewise no literal
            while rank < found and values[rank, lane] > 1:
                kept = np.float32(kept_share(np.float64(values[rank, lane])))
                for a in range(size):
                    basis[a, rank] = vectors[rank * size + a, lane]
                    weighted[rank, a] = kept * basis[a, rank]
                rank += 1
            ranks += rank
            _gather(picture, starts[first + lane], layout, group, mean)
            if wide:
                multiply(basis.T, group, product, rank, patches, pixels, whole)
                multiply(weighted.T, product, group, patches, rank, pixels, whole)
            else:
                multiply(group, basis, product, patches, pixels, rank, whole)
                multiply(product, weighted, group, patches, rank, pixels, whole)
            _scatter(sums, starts[first + lane], layout, group, mean)
        for a in range(len(grams)):  # lanes that the next round leaves unused must cost nothing
            store(grams, a, 0, repeat(ZERO))
    return ranks


@kernel
def _gather(
    picture: Singles, starts: Indices, layout: tuple[int, int, int], group: Singles, mean: Singles
) -> None:
    runs, length, spacing = layout
    for run in range(runs):  # whole vectors: what spills over is overwritten by the next run
        for j in range(0, length, SINGLE_LANES):
            for i in range(len(starts)):
                store(group, i, run * length + j, load(picture, 0, starts[i] + run * spacing + j))
    for j in range(0, runs * length, SINGLE_LANES):
        average = repeat(ZERO)
        for i in range(len(starts)):
            average += load(group, i, j)
        average = average / repeat(np.float32(len(starts)))
        store(mean, 0, j, average)
        for i in range(len(starts)):
            store(group, i, j, load(group, i, j) - average)


@kernel
def _scatter(
    sums: Singles, starts: Indices, layout: tuple[int, int, int], group: Singles, mean: Singles
) -> None:
    runs, length, spacing = layout
    numbers = load(_LANE_NUMBERS, 0, 0)
    for j in range(0, length, SINGLE_LANES):
        rest = repeat(np.float32(length - j))
        for i in range(len(starts)):
            for run in range(runs):
                tones = load(group, i, run * length + j) + load(mean, 0, run * length + j)
                at = starts[i] + run * spacing + j
                store(sums, 0, at, load(sums, 0, at) + if_less(numbers, rest, tones, repeat(ZERO)))
