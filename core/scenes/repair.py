"""A picture that is already damaged: no truth exists, so nothing is scored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ..api.pictures import Progress, restoring
from ..arrays import Flags
from ..data import gallery
from ..data.picture_file import Picture, read_mask, read_picture
from ..errors import InputError
from ..options import Option, declared
from ..pictures.tiles import Tile
from ..problems.damage import Scratches
from ..problems.picture import WHITE
from ..seeds import stream
from ..solvers.patches import Patches
from .base import Scene, Slot

# "radius", "erase", and "points" as x, y, x, y... in the picture's pixels
Stroke = Mapping[str, Any]
PAINTING = "painting"  # the page's note of the strokes, and of the spot to preview
PREVIEW = 640  # the side of the part that is repaired while the user waits


@cache
def example() -> tuple[Picture, Flags]:
    """A photograph with grain and scratches, and where the scratches are."""
    rng, values = stream(0, "example"), gallery.built_in("astronaut").values()
    scratched = np.ones(values.shape[:2], bool)
    scratched[Scratches(count=9, width=4).draw((len(values), values.shape[1]), rng)] = False
    values += rng.normal(0, 18 / WHITE, values.shape)
    values[scratched] = 0.95
    return Picture.from_values(values), scratched


class Repair(Scene):
    page = "repair"
    uploads = {  # noqa: RUF012
        "picture": Slot(settings=(PAINTING,), files=("mask",), has_example=True),
        "mask": Slot(),
    }

    def read(self) -> None:
        options = declared(Patches)
        level = {"label": "Noise, in grey levels", "high": 255}
        self.sigma = self.form.get(
            "sigma",
            options["sigma"].adapted(**level, help="0 changes nothing but the painted pixels."),
        )
        self.specks = self.form.get("specks", options["specks"])
        holes = Option("Fill transparent parts", "Treat them as missing, rather than keep them.")
        self.fills_transparent = self.form.flag("fill_transparent", False, holes)

    @cached_property
    def given(self) -> Picture:
        if "picture" not in self.files:
            return example()[0]
        return self.files["picture"].read(read_picture, most_pixels=self.capacity.repair_pixels)

    @property
    def picture(self) -> Picture:
        return replace(self.given, alpha=None) if self.fills_transparent else self.given

    @cached_property
    def marked(self) -> Flags:
        """The damage that is known before any is painted."""
        given = self.given
        marked = np.zeros(given.tones.shape[:2], bool) if "picture" in self.files else example()[1]
        if "mask" in self.files:
            most = self.capacity.repair_pixels
            marked = self.files["mask"].read(read_mask, picture=given, most_pixels=most)
        return marked | given.transparent() if self.fills_transparent else marked

    def drop_unfit_mask(self) -> str:
        """Go on without a mask that cannot be used, and say what was wrong with it."""
        if "mask" in self.files and self.given:
            try:
                _ = self.marked
            except InputError as error:
                del self.files["mask"]
                return str(error)
        return ""

    def missing(self, strokes: Sequence[Stroke]) -> Flags:
        canvas = Image.fromarray(self.marked)
        pen = ImageDraw.Draw(canvas)
        for stroke in strokes:
            # The browser's pixel spans 0 to 1, and Pillow's is centred on 0.
            points, radius = np.reshape(stroke["points"], (-1, 2)) - 0.5, float(stroke["radius"])
            ink = int(not stroke["erase"])
            pen.line(points.ravel().tolist(), ink, round(2 * radius))
            for x, y in points:
                pen.ellipse((x - radius, y - radius, x + radius, y + radius), ink)
        return np.array(canvas)

    def window(self, spot: Sequence[float] | None) -> Tile:
        """The part to preview, around a spot given as x and y."""
        spans = []
        for size, middle in zip(
            self.given.size, spot or np.divide(self.given.size, 2), strict=True
        ):
            start = int(np.clip(middle - PREVIEW // 2, 0, max(size - PREVIEW, 0)))
            spans.append(slice(start, min(start + PREVIEW, size)))
        return Tile(spans[1], spans[0])

    def whole(self, missing: Flags) -> Iterator[Progress]:
        return restoring(self.picture, missing, self.sigma, specks=self.specks)

    def preview(self, missing: Flags, window: Tile) -> Iterator[tuple[Picture, Progress] | None]:
        """The window after each pass, with the noise judged from the whole picture."""
        picture = self.picture
        part = Picture(
            window.of(picture.tones), None if picture.alpha is None else window.of(picture.alpha)
        )
        if part.size == picture.size:
            passes = self.whole(missing)
        elif window.of(missing).all():
            raise InputError("All of this part is missing; preview one that has some picture left.")
        else:
            found = next(self.whole(missing))
            passes = restoring(part, window.of(missing), found.sigma, specks=found.specks)
        for progress in passes:
            if progress.estimate:
                values = progress.estimate.to_array().reshape(part.tones.shape) / WHITE
                yield Picture.from_values(values, part.alpha), replace(progress, estimate=None)
            else:
                yield (progress.picture, progress) if progress.picture else None
