"""A picture that is already damaged: no truth exists, so nothing is scored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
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
from ..pictures.colours import given_back
from ..pictures.tiles import Tile
from ..problems.damage import Scratches
from ..problems.picture import WHITE
from ..seeds import stream
from ..solvers.patches import Patches
from .base import Scene, Slot
from .upload import Upload

# "radius", "erase", and "points" as x, y, x, y... in the picture's pixels
Stroke = Mapping[str, Any]
PAINTING = "painting"  # the page's note of the strokes, and of the spot to preview
ALBUM = "album"  # its note of the files that came together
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


@dataclass(frozen=True, eq=False)
class Draft:
    """The previewed part, as far as it has got."""

    picture: Picture | None  # None before the first pass
    progress: Progress


class Repair(Scene):
    page = "repair"
    uploads = {  # noqa: RUF012
        "picture": Slot(settings=(PAINTING, ALBUM), files=("mask", "spared"), has_example=True),
        "mask": Slot(),
        "spared": Slot(),  # in a scene file: where the eraser has said that there are no specks
    }

    def read(self) -> None:
        options = declared(Patches)
        nothing = "0 changes nothing but the painted pixels."
        strength = options["strength"].adapted(
            help=f"1 takes out the noise that was found. {nothing}"
        )
        self.strength = self.form.get("strength", strength)
        self.colour_strength = self.form.get("colour_strength", options["colour_strength"])
        level = {"label": "Noise, in grey levels", "high": 255, "help": nothing}
        self.sigma = self.form.get("sigma", options["sigma"].adapted(**level))
        self.specks = self.form.get("specks", options["specks"])
        holes = Option("Fill transparent parts", "Treat them as missing, rather than keep them.")
        self.fills_transparent = self.form.flag("fill_transparent", False, holes)

    def varied(self, files: Mapping[str, Upload] | None = None, **settings: Any) -> "Repair":
        return Repair(self.form.values | settings, files or self.files, capacity=self.capacity)

    @cached_property
    def given(self) -> Picture:
        if "picture" not in self.files:
            return example()[0]
        return self.files["picture"].read(read_picture, most_pixels=self.capacity.repair_pixels)

    @property
    def picture(self) -> Picture:
        return self.given.opaque() if self.fills_transparent else self.given

    @cached_property
    def marked(self) -> Flags:
        """The damage that is known before any is painted."""
        given = self.given
        marked = np.zeros(given.tones.shape[:2], bool) if "picture" in self.files else example()[1]
        if "mask" in self.files:
            marked = self._mask("mask")
        return marked | given.transparent() if self.fills_transparent else marked

    def _mask(self, role: str) -> Flags:
        most = self.capacity.repair_pixels
        return self.files[role].read(read_mask, picture=self.given, most_pixels=most)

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
        return _painted(self.marked, strokes, erasing=False)

    def spared(self, strokes: Sequence[Stroke]) -> Flags:
        """What has been erased is no damage, even if it looks like a speck."""
        saved = self._mask("spared") if "spared" in self.files else np.zeros_like(self.marked)
        return _painted(saved, strokes, erasing=True)

    def window(self, spot: Sequence[float] | None) -> Tile:
        """The part to preview, around a spot given as x and y."""
        spans = []
        for size, middle in zip(
            self.given.size, spot or np.divide(self.given.size, 2), strict=True
        ):
            start = int(np.clip(middle - PREVIEW // 2, 0, max(size - PREVIEW, 0)))
            spans.append(slice(start, min(start + PREVIEW, size)))
        return Tile(spans[1], spans[0])

    @property
    def _removes_specks(self) -> bool | None:
        return bool(self.specks) if 0 in (self.strength, self.sigma) else self.specks

    def passes(
        self, strokes: Sequence[Stroke] = (), window: Tile | None = None
    ) -> Iterator[Progress]:
        yield from restoring(
            self.picture,
            self.missing(strokes),
            self.sigma,
            window=window,
            spared=self.spared(strokes),
            specks=self._removes_specks,
            strength=self.strength,
            colour_strength=self.colour_strength,
        )

    def drafts(self, strokes: Sequence[Stroke], window: Tile) -> Iterator[Draft]:
        """The window after each pass, with the noise judged from the whole picture."""
        part = self.picture.part(window)
        for progress in self.passes(strokes, window):
            picture = progress.picture
            if progress.estimate:
                grey = progress.estimate.to_array().reshape(*part.tones.shape[:2], -1)
                picture = part.with_tones(progress.levels.own(grey))
            yield Draft(picture, replace(progress, estimate=None))

    def at_full_strength(self) -> "Repair":
        """A weaker result is only a mixture of this one's and the original: see `weakened`."""
        strength, colour = max(self.strength, 1), max(self.strength * self.colour_strength, 1)
        return self.varied(strength=strength, colour_strength=round(colour / strength, 9))

    def weakened(self, draft: Draft, missing: Flags, window: Tile) -> Draft:
        """This scene's draft, from one of `at_full_strength`, without solving again."""
        progress, filled = draft.progress, window.of(missing)
        if self._removes_specks is False:
            progress = replace(progress, specks=False, dust=None)
        if progress.dust is not None:
            filled = filled | progress.dust
        if not draft.picture:
            return Draft(None, progress)
        given, new = (
            np.atleast_3d(tones).astype(float)
            for tones in (window.of(self.given.tones), draft.picture.tones)
        )
        removed = np.where(filled[..., None] | ~np.isfinite(given), 0, given - new)
        mixed = new + given_back(removed.astype(np.float32), self.strength, self.colour_strength)
        if not self.strength:  # to the last bit
            mixed = np.where(removed != 0, given, new)
        return Draft(draft.picture.with_tones(mixed), progress)


def _painted(start: Flags, strokes: Sequence[Stroke], *, erasing: bool) -> Flags:
    """Strokes of one kind, painting or erasing, set pixels; those of the other clear them."""
    canvas = Image.fromarray(start)
    pen = ImageDraw.Draw(canvas)
    for stroke in strokes:
        # The browser's pixel spans 0 to 1, and Pillow's is centred on 0.
        points, radius = np.reshape(stroke["points"], (-1, 2)) - 0.5, float(stroke["radius"])
        ink = int(bool(stroke["erase"]) == erasing)
        pen.line(points.ravel().tolist(), ink, round(2 * radius))
        for x, y in points:
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), ink)
    return np.array(canvas)
