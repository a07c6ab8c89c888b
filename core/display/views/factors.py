"""What low rank is: two thin factors, or a sum of a few layers."""

import base64

import numpy as np

from ...arrays import Floats
from ...linalg.lowrank import LowRank
from ...linalg.maps import Dense
from ...linalg.svd import truncated_svd
from ...scenes.known import KnownTruth
from ..panels import palette
from ..stage import PALETTES
from .parts import Part, column, note, words

MOST_LAYERS, MOST_SIDE = 100, 512
TASTES = [[2, 0, 1], [1, 1, 0], [0, 2, 1], [2, 1, 0], [1, 0, 1], [0, 1, 0], [1, 2, 0]]
TRAITS = [[2, 0, 1, 2, 0, 1], [0, 2, 1, 1, 1, 0], [1, 0, 0, 0, 2, 1]]


def two_factors() -> Part:
    return column(
        words(
            "A matrix has **rank k** if it is the product of a tall **factor** with k columns and "
            "a wide one with k rows, and no thinner pair will do. Here the tall one says how much "
            "each of seven viewers likes action, comedy and music, and the wide one how much of "
            "each is in six films."
        ),
        {"kind": "factors", "left": TASTES, "right": TRAITS},
        note(
            "Pick an entry of the product to see where it comes from. Then change a number in a "
            "factor: a whole row or column moves with it. The entries are tied together, and that "
            "is why a few of them can give the rest away."
        ),
    )


def layers(scene: KnownTruth) -> Part:
    """The browser is sent the factors, and adds up the layers itself."""
    truth, preview, values = scene.truth, scene.preview(), scene.judge.singular_values
    (m, n), count = truth.shape, int(np.clip(np.count_nonzero(values), 1, MOST_LAYERS))
    if isinstance(truth, LowRank):
        svd = truth.svd().top(count)
    else:
        svd = truncated_svd(Dense(truth), count, scene.random("svd"), tolerance=1e-6).top(count)
    colours = 1 if preview.truth is None else np.atleast_3d(preview.truth).shape[2]
    signs = np.where(svd.u.sum(axis=0) < 0, -1, 1)  # either would do; this one keeps light light
    stride = -(-max(m, n // colours) // MOST_SIDE)
    left = (svd.u * signs)[::stride]
    right = (svd.v * signs).reshape(-1, colours, count)[::stride].reshape(-1, count)
    (columns, column_units), (rows, row_units) = _as_bytes(left), _as_bytes(right)
    noun, scale = "picture" if preview.scale == "tones" else "matrix", PALETTES[preview.scale]
    tails = np.append(np.cumsum(values[::-1] ** 2)[::-1], 0.0)
    captions = [
        f"**Rank {rank}** takes {rank * (m + n):,} numbers: {rank * (m + n) / (m * n):.1%} of the "
        f"{m * n:,} in the {noun}. {_what_is_left(tails[rank] / (m * n), scene.unit)}"
        for rank in range(1, count + 1)
    ]
    in_colour = " Red, green and blue each have columns of their own." if colours > 1 else ""
    return column(
        words(
            f"A **layer** is one column times one row, so it has rank one. The singular value "
            f"decomposition (SVD) splits the {noun} into layers, strongest first; a layer's "
            "strength is its **singular value**. No matrix of rank k comes closer than the sum of "
            "the first k."
        ),
        {
            "kind": "layers",
            "size": [len(left), len(right) // colours, colours],
            "columns": columns,
            "rows": rows,
            "weights": svd.values * column_units * row_units,
            "values": values[:count],
            "span": preview.span,
            "palette": palette(scale) if scale else None,
            "captions": captions,
        },
        note(
            "Side by side, the layers' columns make the tall factor and their rows the wide one. "
            "The single layer and the factors are shown at full contrast, with zero in "
            f"{'white' if scale else 'mid grey'}.{in_colour}"
        ),
    )


def _as_bytes(factor: Floats) -> tuple[str, Floats]:
    """Each column as whole numbers from -127 to 127, which is fine enough to look at; its unit."""
    units = np.maximum(np.abs(factor).max(axis=0), 1e-300) / 127
    return base64.b64encode(np.rint(factor / units).T.astype(np.int8).tobytes()).decode(), units


def _what_is_left(mean_square: float, unit: str) -> str:
    if not mean_square:
        return "Nothing is left: it is exact."
    return f"The root mean square error is {f'{mean_square**0.5:.3g} {unit}'.strip()}."
