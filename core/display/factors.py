"""An iterate sent as its two thin factors, which frames.js multiplies and colours.

That is less work for the server than a picture, and one message serves for the iterate and for its
error, at every size.
"""

import base64
import math
import zlib
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Shape
from ..estimates.protocol import Estimate
from ..linalg.lowrank import LowRank
from .panels import Look, palette
from .stage import Stage

Message = dict[str, Any]
MOST_PRODUCTS = 30_000_000  # multiplications for one picture; past this a JPEG is quicker to show
MOST_STEPS = 2**29  # so that the difference of two rounded numbers fits in 32 bits


class Factoring:
    def __init__(self, stage: Stage, shape: Shape) -> None:
        self._preview = stage.preview
        self._blank = stage.painter()(LowRank.zero(shape)) if stage.preview.factors else []
        self._described = [panel.describe() for panel in self._blank]
        self._looks = {panel.id: panel.look for panel in self._blank}

    def panels(self, estimate: Estimate) -> list[Message] | None:
        """Unless the estimate is better sent as pictures."""
        cut = self._preview.factors
        if not cut or not isinstance(estimate, LowRank) or self._blank[0].grid.has_numbers:
            return None
        shown = cut(estimate)
        if math.prod(shown.shape) * shown.rank > MOST_PRODUCTS:
            return None
        factors = _rounded(shown.svd().matrix(), self._shade / 2)
        first, *others = self._described
        return [first | {"factors": factors}, *others] if factors and self.basis else None

    @cached_property
    def basis(self) -> Message | None:
        """What the browser needs once, to draw any of the run's iterates."""
        shape, truth = self._preview.shape, self._preview.truth
        basis = {"shape": shape, "looks": {id: _colours(look) for id, look in self._looks.items()}}
        if truth is None:
            return basis
        steps = truth / self._shade
        if not np.abs(steps).max() < MOST_STEPS:
            return None
        colours = truth.size // math.prod(shape)
        return basis | {"truth": _packed(steps, colours), "shade": self._shade}

    @cached_property
    def _shade(self) -> float:
        """The smallest difference that any of the panels can show."""
        return min(look.high - look.low for look in self._looks.values()) / 255


def _colours(look: Look) -> Message:
    colours = look.palette and base64.b64encode(palette(look.palette).tobytes()).decode()
    return {"low": look.low, "high": look.high, "palette": colours}


def _rounded(matrix: LowRank, tolerance: float) -> Message | None:
    """Whole numbers and a scale for each layer. No entry's standard error passes the tolerance."""
    left_peaks, right_peaks = (np.abs(each).max(axis=0) for each in (matrix.left, matrix.right))
    # Rounding to steps of q adds a variance of q^2 / 12, twice over for each layer.
    quantum = tolerance * math.sqrt(6 / max(matrix.rank, 1))
    steps = left_peaks * right_peaks / quantum  # from zero to a layer's peak, in either factor
    if not steps.max(initial=0) < MOST_STEPS:
        return None
    seen = steps > 0.5
    return {
        "shape": matrix.shape,
        "scales": (quantum / steps[seen]).tolist(),
        "left": _packed((matrix.left * right_peaks / quantum).T[seen]),
        "right": _packed((matrix.right * left_peaks / quantum).T[seen]),
    }


def _packed(values: Floats, lag: int = 1) -> Message:
    """Rounded and deflated. As in a PNG, each is stored as its step from the one `lag` before."""
    steps = np.rint(values).astype(np.int32).ravel()
    steps[lag:] -= steps[:-lag].copy()
    codes = ((steps << 1) ^ (steps >> 31)).astype("<u4")  # 0, -1, 1, -2, ... become 0, 1, 2, 3, ...
    width = math.ceil(int(codes.max(initial=1)).bit_length() / 8)
    planes = codes.view(np.uint8).reshape(-1, 4).T[:width]  # all low bytes first, then the next
    data = base64.b64encode(zlib.compress(planes.tobytes(), 1)).decode()
    return {"count": len(steps), "lag": lag, "data": data}
