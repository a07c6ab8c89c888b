"""One pass over a picture: choose key patches, find their groups, shrink the groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.ndimage import uniform_filter

from ...arrays import Flags, Floats, Shape, Singles
from .matching import key_patches, similar_patches
from .shrinkage import shrink_groups

GROUP = 64  # patches
HARDER_ON_COLOUR = 1.2  # colour differences hold less detail than brightness does
LOWEST_LEVEL = 0.01


@dataclass(frozen=True)
class Pass:
    side: int  # of a patch
    stride: int  # between key patches
    together: bool = True  # one matrix holds a group's colours; otherwise each has its own
    group: int = GROUP

    def patch(self, shape: tuple[int, ...]) -> Shape:
        return min(self.side, shape[0]), min(self.side, shape[1])

    def apply(
        self,
        picture: Singles,
        guide: Singles,
        variances: Sequence[Singles | float],
        turn: int,
        largest_rank: int,
        only: Flags | None = None,
        frames: int = 1,
    ) -> tuple[Singles, float]:
        """The picture with its groups shrunk, and their mean rank.

        A group is cut as for noise of the largest of `variances`, each averaged over its key.
        Patches are matched in `guide`. With `only`, keys that touch none of it are skipped.
        Of several `frames` side by side, the first has the keys.
        """
        shape = len(picture), picture.shape[1] // frames
        patch = self.patch(shape)
        rows, cols = np.divmod(key_patches(shape, patch, self.stride, turn), shape[1])
        keys = rows * picture.shape[1] + cols

        def key_means(plane: Singles) -> Singles:
            ahead = [-(side // 2) for side in patch]
            return np.asarray(uniform_filter(plane, patch, origin=ahead).take(keys), np.float32)

        if only is not None:
            keys = keys[key_means(only.astype(np.float32)) > 0.5 / self.side**2]
        groups = similar_patches(guide, keys, patch, self.group, frames)
        channels = picture.shape[2]
        parts = [slice(0, None)] if self.together else [slice(c, c + 1) for c in range(channels)]
        result, ranks = np.empty_like(picture), []
        for part in parts:
            levels: Floats = np.full(len(keys), LOWEST_LEVEL**2)
            for variance in variances:
                if isinstance(variance, np.ndarray):
                    planes = variance[..., part].transpose(2, 0, 1)
                    levels = np.maximum(levels, key_means(reduce(np.add, planes)) / len(planes))
                else:
                    levels = np.maximum(levels, variance)
            levels = np.sqrt(levels)
            levels *= HARDER_ON_COLOUR if part.start else 1
            result[..., part], rank = shrink_groups(
                picture[..., part], groups, patch, levels, largest_rank
            )
            ranks.append(rank)
        return result, ranks[0]
