"""One group of similar patches, laid open to show why shrinking its singular values works."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_gradient_magnitude

from ...arrays import Floats, Indices
from ...errors import InputError
from ...pictures.colours import to_opponent
from ...pictures.diagnosis import diagnose
from ...pictures.smooth_fill import smooth_fill
from ...solvers.patches.matching import similar_patches
from ...solvers.patches.passes import GROUP, LOWEST_LEVEL
from ...solvers.patches.shrinkage import kept_share, noise_edge

SIDE = 8


@dataclass(frozen=True, eq=False)
class PatchGroup:
    """In grey levels. The spot's own patch comes first, then the rest, most alike first."""

    positions: Indices  # the row and column of each patch's top left pixel
    patches: Floats  # count x side x side, and x 3 in colour
    shrunk_patches: Floats
    singular_values: Floats  # of the matrix with a row for each patch, less the mean row
    shrunk_values: Floats
    cut: float  # the largest singular value that noise alone would give
    sigma: float

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.shrunk_values))


def patch_group(picture: Floats, row: int, col: int, sigma: float | None = None) -> PatchGroup:
    """The group around a pixel of a picture in grey levels, with NaN for its missing pixels.

    It is shrunk in one go, at the full noise edge; the solver gets there in several gentler passes.
    """
    height, width = picture.shape[:2]
    if not (0 <= row < height and 0 <= col < width):
        raise InputError(f"Row {row}, column {col} lies outside the {width} x {height} picture.")
    known = np.asarray(np.isfinite(np.atleast_3d(picture)).all(axis=2))
    if not known.any():
        raise InputError("Every pixel is missing.")
    tones = np.where(known[..., None], np.atleast_3d(picture), 0).astype(np.float32)
    sigma = diagnose(tones, known).sigma if sigma is None else sigma
    tones = smooth_fill(tones, known)
    tall, wide = min(SIDE, height), min(SIDE, width)
    key = np.clip([row - tall // 2, col - wide // 2], 0, [height - tall, width - wide]) @ [width, 1]
    corners = similar_patches(to_opponent(tones)[..., :1], np.array([key]), (tall, wide), GROUP)[0]
    positions = np.column_stack(np.divmod(corners, width))
    stack = np.array([tones[r : r + tall, c : c + wide].ravel() for r, c in positions], float)
    order = np.argsort(np.linalg.norm(stack - stack[0], axis=1), kind="stable")
    stack, mean = stack[order], stack.mean(axis=0)
    u, values, vt = np.linalg.svd(stack - mean, full_matrices=False)
    cut = max(sigma, LOWEST_LEVEL) * noise_edge(*stack.shape)
    shrunk = values * [kept_share(ratio) for ratio in (values / cut) ** 2]
    shape = (len(stack), tall, wide, *picture.shape[2:])
    rebuilt = (mean + (u * shrunk) @ vt).reshape(shape)
    return PatchGroup(positions[order], stack.reshape(shape), rebuilt, values, shrunk, cut, sigma)


def strongest_edge(picture: Floats) -> tuple[int, int]:
    """The x and y of a spot that is worth looking at, away from the borders."""
    top, left = (side // 4 for side in picture.shape[:2])
    middle = np.atleast_3d(picture)[top : 3 * top + 1, left : 3 * left + 1].mean(axis=2)
    row, col = divmod(int(gaussian_gradient_magnitude(middle, 3).argmax()), middle.shape[1])
    return left + col, top + row
