"""Moving and resizing frames.

A warp is a 2 x 3 matrix. It takes a place (x, y, 1) in the picture that is being made to the place
that is read from. A pixel's centre is at its whole coordinates.
"""

import numpy as np

from ..arrays import Flags, Floats, Pixels, Shape, Singles
from ..linalg.kernels.compiled import kernel

STILL = np.eye(2, 3)


def rescaled(warp: Floats, factor: float) -> Floats:
    """The same movement, of pictures that are `factor` times as large."""
    return STILL if warp is STILL else chained(chained(zoom(factor), warp), zoom(1 / factor))


def zoom(factor: float) -> Floats:
    """Reads from a picture that is `factor` times as large."""
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2]])


def chained(second: Floats, first: Floats) -> Floats:
    warp = second[:, :2] @ first
    warp[:, 2] += second[:, 2]
    return warp


def inverse(warp: Floats) -> Floats:
    (a, b, x), (c, d, y) = warp.tolist()
    return np.asarray(np.array([[d, -b, b * y - d * x], [-c, a, c * x - a * y]]) / (a * d - b * c))


def warped(pixels: Pixels, warp: Floats) -> Singles:
    """H x W x 3 pixels as a frame. What the camera did not see is NaN."""
    frame = np.empty((3, *pixels.shape[:2]), np.float32)
    flat = np.require(pixels, np.uint8, ["C", "W"]).reshape(-1)
    if warp is STILL:
        _split_colours(flat, frame.reshape(3, -1))
    else:
        _interpolate(flat, warp, frame)
    return frame


def warped_mask(mask: Flags, warp: Floats, shape: Shape) -> Flags:
    """Its outline stays smooth when it is enlarged. Beyond its edge, the edge goes on."""
    if mask.shape == shape and warp is STILL:
        return mask
    out = np.zeros(shape, bool)
    _interpolate_mask(mask.view(np.uint8), np.ascontiguousarray(warp), out)
    return out


def halved(frames: Singles) -> Singles:
    """The means of 2 x 2 blocks, over the last two axes."""
    *rest, height, width = frames.shape
    out = np.empty((*rest, height // 2, width // 2), np.float32)
    _halve(frames.reshape(-1, height, width), out.reshape(-1, height // 2, width // 2))
    return out


@kernel
def _split_colours(flat: Pixels, planes: Singles) -> None:
    red, green, blue = planes[0], planes[1], planes[2]
    for at in range(len(red)):
        red[at], green[at], blue[at] = flat[3 * at], flat[3 * at + 1], flat[3 * at + 2]


@kernel
def _halve(planes: Singles, out: Singles) -> None:
    for plane in range(len(out)):
        for y in range(out.shape[1]):
            upper, lower, row = planes[plane, 2 * y], planes[plane, 2 * y + 1], out[plane, y]
            for x in range(len(row)):
                total = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]
                row[x] = total * np.float32(0.25)


@kernel
def _interpolate(flat: Pixels, warp: Floats, frame: Singles) -> None:
    _, height, width = frame.shape
    # In whole 65,536ths of a pixel. Unsigned indices spare Numba its check for negative ones.
    step_x, step_y = int(65536 * warp[0, 0]), int(65536 * warp[1, 0])
    last_x, last_y = 65536 * (width - 1) - 1, 65536 * (height - 1) - 1
    right, down = np.uint64(3), np.uint64(3 * width)
    for y in range(height):
        start_x = int(65536 * (warp[0, 1] * y + warp[0, 2]))
        start_y = int(65536 * (warp[1, 1] * y + warp[1, 2]))
        for x in range(width):
            u, v = start_x + x * step_x, start_y + x * step_y
            inside_u, inside_v = min(max(u, 0), last_x), min(max(v, 0), last_y)
            if max(abs(u - inside_u), abs(v - inside_v)) > 32768:
                frame[0, y, x] = frame[1, y, x] = frame[2, y, x] = np.nan
                continue
            a, b = (inside_u >> 8) & 255, (inside_v >> 8) & 255
            corner = 3 * ((inside_v >> 16) * width + (inside_u >> 16))
            for colour in range(3):
                at = np.uint64(corner + colour)
                upper = (256 - a) * flat[at] + a * flat[at + right]
                lower = (256 - a) * flat[at + down] + a * flat[at + down + right]
                frame[colour, y, x] = np.float32((256 - b) * upper + b * lower) / np.float32(65536)


@kernel
def _interpolate_mask(mask: Pixels, warp: Floats, out: Flags) -> None:
    height, width = mask.shape
    has_any = np.array([mask[row].max() for row in range(height)])
    for y in range(len(out)):
        start_u, start_v = warp[0, 1] * y + warp[0, 2], warp[1, 1] * y + warp[1, 2]
        end_v = start_v + warp[1, 0] * out.shape[1]
        top = min(max(int(min(start_v, end_v)), 0), height - 1)
        if not has_any[top : max(int(max(start_v, end_v)), top) + 2].any():
            continue
        for x in range(out.shape[1]):
            u = min(max(start_u + warp[0, 0] * x, 0.0), width - 1.001)
            v = min(max(start_v + warp[1, 0] * x, 0.0), height - 1.001)
            col, row = np.uint32(u), np.uint32(v)
            first, second = mask[row, col], mask[row, col + 1]
            third, fourth = mask[row + 1, col], mask[row + 1, col + 1]
            if first | second | third | fourth:
                a, b = u - col, v - row
                upper, lower = (1 - a) * first + a * second, (1 - a) * third + a * fourth
                out[y, x] = (1 - b) * upper + b * lower >= 0.5
