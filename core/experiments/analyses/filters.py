"""Yardsticks for a restored picture: ordinary filters, and the picture's own truncated SVD."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from ...problems.picture import WHITE
from ...scenes.pictures import PictureScene

CROP = 224  # biharmonic inpainting of a whole sparsely sampled picture would take minutes


def centre(picture: Floats) -> Floats:
    top, left = (max(0, (side - CROP) // 2) for side in picture.shape[:2])
    return picture[top : top + CROP, left : left + CROP]


def ordinary_filters(scene: PictureScene) -> Iterator[tuple[str, Floats]]:
    """scikit-image's filters on the damaged centre, each at the best of three strengths.

    Choosing by the truth flatters them, which is only fair to a yardstick.
    """
    from scipy.ndimage import median_filter
    from skimage import filters, restoration

    given, truth = (
        np.atleast_3d(centre(each)) / WHITE for each in (scene.damaged(), scene.original)
    )
    missing, sigma = np.isnan(given[..., 0]), (scene.noise_level or 0.0) / WHITE
    if missing.all() or min(missing.shape) < 8:
        return
    shape, prefix = centre(scene.original).shape, ""
    if missing.any():
        given = restoration.inpaint_biharmonic(np.nan_to_num(given), missing, channel_axis=-1)
        yield "Biharmonic inpainting", WHITE * given.reshape(shape)
        prefix = "Inpainting + "
    strengths = (1, 2, 3) if sigma else ()
    candidates = {
        "Gaussian blur": (filters.gaussian(given, 0.7 * n, channel_axis=-1) for n in strengths),
        "median": (median_filter(given, (2 * n + 1, 2 * n + 1, 1)) for n in strengths),
        "total variation": (
            restoration.denoise_tv_chambolle(given, 0.4 * sigma * 2**n / 2, channel_axis=-1)
            for n in strengths
        ),
        "non-local means": (
            restoration.denoise_nl_means(given, 5, 6, 0.4 * sigma * n, sigma=sigma, channel_axis=-1)
            for n in strengths
        ),
    }
    for name, results in candidates.items() if sigma else ():
        best = min(
            (result.reshape(truth.shape) for result in results),
            key=lambda x: np.linalg.norm(x - truth),
        )
        yield prefix + name if prefix else name[0].upper() + name[1:], WHITE * best.reshape(shape)
