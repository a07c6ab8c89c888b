"""Finding, for each key patch, the patches nearby that look most like it.

A patch is named by its top left pixel, as row * width + column.
"""

import numpy as np

from ...arrays import Indices, Shape, Singles
from ...linalg.kernels.compiled import kernel
from ...linalg.kernels.lanes import SINGLE_LANES, blank_singles, if_less, load, repeat, store, total
from ...linalg.threads import spread

WINDOW = 32  # candidates along each side of the search window
ZERO, ONE, FAR = np.float32(0), np.float32(1), np.float32(1e30)


def key_patches(shape: Shape, patch: Shape, stride: int, turn: int) -> Indices:
    """A grid of patches that covers the picture. It shifts from turn to turn, to leave no marks."""
    rows, cols = (
        np.unique([0, *range(int(stride * (turn * step % 1)), size - side, stride), size - side])
        for size, side, step in zip(shape, patch, (0.618, 0.755), strict=True)
    )
    return np.asarray(rows[:, None] * shape[1] + cols).ravel()


def similar_patches(
    guide: Singles, keys: Indices, patch: Shape, count: int, frames: int = 1
) -> Indices:
    """For each key, `count` patches of `guide` (H x W x C), the key first; fewer if it is tiny.

    If the guide is several frames side by side, the same window is searched in each.
    """
    height, width, channels = guide.shape
    rows, cols = min(height - patch[0] + 1, WINDOW), min(width // frames - patch[1] + 1, WINDOW)
    planes = blank_singles(channels * height + WINDOW, width + WINDOW)  # room to read past the end
    planes[: channels * height, :width] = guide.transpose(2, 0, 1).reshape(-1, width)
    groups = keys.astype(np.int32)[:, None].repeat(min(count, frames * rows * cols) + 1, axis=1)

    def match(start: int, stop: int) -> None:
        distances = blank_singles(frames * WINDOW, WINDOW)
        _match(planes, guide.shape, patch, (rows, cols), distances, groups[start:stop])

    spread(match, range(len(keys) + 1), 5_000)
    return groups[:, :-1]  # the last column is scratch space


@kernel
def _match(
    planes: Singles, shape: tuple[int, ...], patch: Shape, window: Shape,
    distances: Singles, groups: Indices,
) -> None:  # fmt: skip
    (height, width, channels), (rows, cols) = shape, window
    count, frames = groups.shape[1] - 1, len(distances) // WINDOW
    frame_width = width // frames
    for index in range(len(groups)):
        row, col = groups[index, 0] // width, groups[index, 0] % width
        top = max(0, min(row - WINDOW // 2, height - patch[0] + 1 - rows))
        left = max(0, min(col - WINDOW // 2, frame_width - patch[1] + 1 - cols))
        for line in range(0, len(distances), 4):  # four rows at a time, to fill the pipeline
            i, start = line % WINDOW, left + line // WINDOW * frame_width
            for j in range(0, WINDOW, SINGLE_LANES):
                s0 = s1 = s2 = s3 = repeat(ZERO)
                for plane in range(channels):
                    for a in range(plane * height, plane * height + patch[0]):
                        for b in range(patch[1]):
                            key = repeat(planes[np.uint64(row + a), np.uint64(col + b)])
                            d0 = load(planes, top + i + a, start + j + b) - key
                            d1 = load(planes, top + i + a + 1, start + j + b) - key
                            d2 = load(planes, top + i + a + 2, start + j + b) - key
                            d3 = load(planes, top + i + a + 3, start + j + b) - key
                            s0, s1, s2, s3 = s0 + d0 * d0, s1 + d1 * d1, s2 + d2 * d2, s3 + d3 * d3
                store(distances, line, j, s0)
                store(distances, line + 1, j, s1)
                store(distances, line + 2, j, s2)
                store(distances, line + 3, j, s3)
        for i in range(len(distances)):
            for j in range(cols if i % WINDOW < rows else 0, WINDOW):
                distances[i, j] = FAR
        distances[row - top, col - left] = FAR
        nearer, limit = _limits(distances, count - 1)
        filled = 1
        for low, high in ((-ONE, nearer), (nearer, limit)):  # the second round takes the ties
            for i in range(len(distances) if filled < count else 0):
                corner = (top + i % WINDOW) * width + left + i // WINDOW * frame_width
                for j in range(cols):  # without a branch, which would be hard to predict
                    distance = distances[np.uint64(i), np.uint64(j)]
                    groups[index, np.uint64(filled)] = corner + j
                    filled += (low <= distance) & (distance < high) & (filled < count)


@kernel
def _limits(distances: Singles, wanted: int) -> tuple[np.float32, np.float32]:
    """Bisect for two distances: at most `wanted` lie below the first, at least below the second."""
    low, high = np.float32(1e-4), np.float32(1e14)
    for _ in range(20):
        middle = np.float32(np.sqrt(low * high))
        below = repeat(ZERO)
        for i in range(len(distances)):
            for j in range(0, WINDOW, SINGLE_LANES):
                below += if_less(load(distances, i, j), repeat(middle), repeat(ONE), repeat(ZERO))
        if total(below) == wanted:
            return middle, middle
        low, high = (middle, high) if total(below) < wanted else (low, middle)
    return low, high
