"""Turning arrays into the small pictures that the player shows."""

import base64
import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from ..arrays import Floats, Pixels

THUMBNAIL = 170  # pixels; a panel that is shown small is worked out at about this size
MOST_HOVER_CELLS = 3000
MISSING = 128  # mid grey


@cache
def palette(name: str) -> Pixels:
    """One of Plotly's colour scales as 256 colours."""
    from plotly import colors

    stops = colors.convert_colors_to_same_type(
        getattr(colors.sequential, name, None) or getattr(colors.diverging, name), "tuple"
    )[0]
    places = np.linspace(0, 255, len(stops))
    ramps = [np.interp(np.arange(256), places, channel) for channel in np.transpose(stops)]
    return np.rint(255 * np.column_stack(ramps)).astype(np.uint8)


@dataclass(frozen=True)
class Look:
    """How numbers become colours. Without a palette they are a picture's own tones."""

    low: float
    high: float
    palette: str | None = None
    unit: str = ""

    def indexed(self, values: Floats) -> Image.Image:
        """With a palette if it can have one, which makes a PNG a third of the size."""
        if not self.palette or np.isnan(values).any():
            return Image.fromarray(self.colours(values))
        image = Image.fromarray(Look(self.low, self.high).colours(values))
        image.putpalette(palette(self.palette).tobytes())
        return image

    def colours(self, values: Floats) -> Pixels:
        if (self.low, self.high) != (0, 255):
            values = np.clip((values - self.low) * (255 / (self.high - self.low or 1.0)), 0, 255)
        levels = values.astype(np.float32)
        missing = np.isnan(levels) if np.isnan(levels.min()) else None
        levels += 0.5
        with np.errstate(invalid="ignore"):
            tones = np.clip(levels, 0, 255, out=levels).astype(np.uint8)
        pixels = palette(self.palette).take(tones, axis=0) if self.palette else tones
        if missing is not None:
            pixels[missing] = MISSING
        return pixels

    def legend(self) -> dict[str, str] | None:
        if not self.palette:
            return None
        colours = ",".join(f"#{bytes(colour).hex()}" for colour in palette(self.palette)[::17])
        return {
            "colours": colours,
            "low": f"{self.low:.3g}",
            "high": f"{self.high:.3g} {self.unit}",
        }


@dataclass(frozen=True)
class Grid:
    """The rows and columns on show."""

    shape: tuple[int, int]
    caption: str = ""
    labels: tuple[Sequence[str], Sequence[str]] | None = None
    units: Floats | float = 1.0  # turns each column's values into the numbers that are written
    origins: Floats | float = 0.0  # and is then added to them

    @property
    def crisp(self) -> bool:
        """Small enough that each entry should be a sharp square."""
        return max(self.shape) <= 256

    @property
    def has_numbers(self) -> bool:
        """Small enough that each entry's value is sent, to be written or pointed at."""
        return bool(self.labels) and self.shape[0] * self.shape[1] <= MOST_HOVER_CELLS


@dataclass(frozen=True)
class Panel:
    id: str
    title: str
    values: Callable[[tuple[slice, slice]], Floats]  # at the chosen rows and columns
    look: Look
    grid: Grid
    secret: bool = False  # it gives the original away

    def image(self, small: bool = False) -> Image.Image:
        return Image.fromarray(self.look.colours(self._values(small)))

    def _values(self, small: bool) -> Floats:
        stride = max(1, max(self.grid.shape) // THUMBNAIL) if small else 1
        return self.values(np.s_[::stride, ::stride])

    def describe(self) -> dict[str, Any]:
        """All but its picture."""
        grid = self.grid
        return {
            "id": self.id,
            "title": self.title,
            "crisp": grid.crisp,
            "stretched": bool(grid.labels),
            "secret": self.secret,
            "scale": self.look.legend(),
            "caption": grid.caption,
        }

    def encode(self, small: bool = False) -> dict[str, Any]:
        grid = self.grid
        image = self.look.indexed(self._values(small)) if grid.crisp else self.image(small)
        message = self.describe() | {"image": data_uri(image, exact=grid.crisp)}
        if grid.labels and grid.has_numbers and not small:
            rows = (self.values(np.s_[:, :]) * grid.units + grid.origins).tolist()
            values = [
                [float(f"{x:.4g}") if math.isfinite(x) else None for x in row] for row in rows
            ]
            return message | {"rows": grid.labels[0], "columns": grid.labels[1], "values": values}
        return message


class Strip(Panel):
    """A clip's frames, one below another. The browser shows one at a time."""

    def image(self, small: bool = False) -> Image.Image:
        """The middle frame."""
        height, strip = self.grid.shape[0], self._values(False)
        return Image.fromarray(
            self.look.colours(strip[len(strip) // height // 2 * height :][:height])
        )

    def encode(self, small: bool = False) -> dict[str, Any]:
        strip = Image.fromarray(self.look.colours(self._values(False)))
        frames = strip.height // self.grid.shape[0]
        return self.describe() | {"image": data_uri(strip, False), "frames": frames, "crisp": False}


class Columns(Panel):
    """A clip's matrix. The browser marks the column of the frame that is on show."""

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"frameColumns": self.grid.shape[1]}

    def image(self, small: bool = False) -> Image.Image:
        return super().image(False)


def data_uri(image: Image.Image, exact: bool, quality: int = 82) -> str:
    """The picture travels inside the message: fetched apart, frames go missing."""
    file, kind = io.BytesIO(), "png" if exact else "jpeg"
    fine = quality > 90
    image.save(file, kind, quality=quality, compress_level=1, subsampling=0 if fine else 2)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
