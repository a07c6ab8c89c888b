"""Sampling schemes for pictures: damage is drawn on the picture, and the rest is observed."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from ..arrays import Indices, Shape
from ..options import Option
from .sampling import Sampling

WORDS = "a few rows and columns are enough to rebuild all the rest of a matrix with low rank"


@dataclass(frozen=True, kw_only=True)
class Damage(Sampling):
    def positions(self, shape: Shape, rng: Generator) -> Indices:
        canvas = Image.new("1", shape[::-1])
        self.paint(ImageDraw.Draw(canvas), shape, rng)
        return np.flatnonzero(~np.asarray(canvas))

    def paint(self, pen: ImageDraw.ImageDraw, shape: Shape, rng: Generator) -> None:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Blocks(Damage):
    """Rectangles are missing."""

    name = "blocks"
    label = "Missing blocks"
    count: Annotated[int, Option("Blocks", "How many blocks are missing.", 1, 100)] = 14
    size: Annotated[float, Option("Block size", "As a share of the side.", 0.01, 0.6)] = 0.12

    def paint(self, pen: ImageDraw.ImageDraw, shape: Shape, rng: Generator) -> None:
        height, width = (max(1, round(self.size * side)) for side in shape)
        for _ in range(self.count):
            top, left = rng.integers([shape[0] - height + 1, shape[1] - width + 1]).tolist()
            pen.rectangle((left, top, left + width - 1, top + height - 1), fill=1)


@dataclass(frozen=True, kw_only=True)
class Scratches(Damage):
    """Long, slightly curved lines are missing."""

    name = "scratches"
    label = "Scratches"
    count: Annotated[int, Option("Scratches", "How many scratches there are.", 1, 200)] = 30
    width: Annotated[int, Option("Scratch width", "In pixels.", 1, 20)] = 4

    def paint(self, pen: ImageDraw.ImageDraw, shape: Shape, rng: Generator) -> None:
        along = np.linspace(0, 1, 24)[:, None]
        for _ in range(self.count):
            start, end = rng.uniform(-0.1, 1.1, (2, 2))
            bend = rng.normal(0, 0.3, 2) * along * (1 - along)
            curve = (start + along * (end - start) + bend) * shape[::-1]
            pen.line(curve.ravel().tolist(), fill=1, width=self.width, joint="curve")


@dataclass(frozen=True, kw_only=True)
class Text(Damage):
    """Whatever lies under lines of writing is missing."""

    name = "text"
    label = "Overlaid text"
    lines: Annotated[int, Option("Lines of text", "Fewer lines have larger letters.", 2, 40)] = 10

    def paint(self, pen: ImageDraw.ImageDraw, shape: Shape, rng: Generator) -> None:
        spacing = shape[0] / self.lines
        font = ImageFont.load_default(max(4.0, 0.85 * spacing))
        letters = int(shape[1] / max(1.0, 0.3 * spacing)) + 1
        for line in range(self.lines):
            start = int(rng.integers(len(WORDS)))
            text = (f"{WORDS} " * (2 + letters // len(WORDS)))[start : start + letters]
            pen.text((0, line * spacing), text, 1, font, stroke_width=int(spacing / 40))
