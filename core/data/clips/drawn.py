"""A street that is drawn here, so that its background and its masks are known exactly."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw
from scipy import ndimage

from ...arrays import Flags, Pixels, Shape, Singles

TROUBLES = {
    "light": "Changing light",
    "standing": "Someone stands still",
    "shadows": "Shadows",
    "leaves": "Swaying leaves",
    "shake": "A shaking camera",
}
SIZE = 320, 240  # in which the shapes are laid out
Colour = tuple[int, int, int]


class Drawn(NamedTuple):
    frames: Pixels  # T x H x W x 3
    backgrounds: Pixels  # the same, had nobody come
    masks: Flags


def street(troubles: Collection[str], count: int, shape: Shape, rng: Generator) -> Drawn:
    scene, crown, grain = _houses(rng), _crown(rng), _grain(rng, 1.5, 0.05)
    jolts, gusts = rng.normal(0, [0.4, 2.5, 2.5], (count, 3)), rng.normal(0, 1.5, (count, 2))
    across = np.linspace(-1, 1, SIZE[0], dtype=np.float32)[:, None]
    frames: list[Pixels] = []
    backgrounds: list[Pixels] = []
    masks = []
    for place, time in enumerate(np.linspace(0, 1, count).tolist()):
        empty = scene.copy()
        sway = gusts[place].round().astype(int) if "leaves" in troubles else (0, 0)
        empty.paste(crown, (236 + int(sway[0]), 40 + int(sway[1])), crown)
        figures, shade = _figures(time, "standing" in troubles)
        cover = np.asarray(figures)[..., 3] > 0
        behind = np.asarray(empty, np.float32)
        lit = behind * (1 - 0.35 * shade[..., None]) if "shadows" in troubles else behind
        full = np.where(cover[..., None], np.asarray(figures)[..., :3] * grain, lit)
        # The day dims and brightens, and a cloud's edge comes and goes.
        light = 0.9 + 0.15 * np.cos(5 * time) + 0.12 * np.sin(9 * time) * across
        jolt = jolts[place] if "shake" in troubles else None
        for clip, values in (frames, full), (backgrounds, behind):
            clip.append(_filmed(values * light if "light" in troubles else values, jolt, shape))
        masks.append(_filmed(255.0 * cover, jolt, shape) > 127)
    return Drawn(np.stack(frames), np.stack(backgrounds), np.stack(masks))


def _filmed(values: np.ndarray, jolt: np.ndarray | None, shape: Shape) -> Pixels:
    image = Image.fromarray(values.clip(0, 255).astype(np.uint8))
    if jolt is not None:
        image = image.rotate(jolt[0], Image.Resampling.BILINEAR, translate=(jolt[1], jolt[2]))
    inner = 12, 9, SIZE[0] - 12, SIZE[1] - 9  # so that a jolt shows no blank edge
    return np.asarray(image.resize(shape[::-1], Image.Resampling.BILINEAR, inner))


def _grain(rng: Generator, width: float, strength: float) -> Singles:
    grain = ndimage.gaussian_filter(rng.standard_normal(SIZE[::-1]), width)
    return np.asarray(1 + strength * grain / grain.std(), np.float32)[..., None]


def _houses(rng: Generator) -> Image.Image:
    image = Image.new("RGB", SIZE, (160, 195, 225))
    draw = ImageDraw.Draw(image)
    walls = (190, 120, 95), (215, 195, 150), (140, 160, 170), (200, 160, 150)
    for left, wall in zip(range(0, 240, 60), walls, strict=True):
        top = int(rng.integers(25, 60))
        draw.rectangle((left, top, left + 58, 140), wall)
        draw.polygon([(left - 2, top), (left + 29, top - 16), (left + 60, top)], (105, 75, 70))
        for y in range(top + 8, 115, 26):
            for x in left + 9, left + 35:
                draw.rectangle((x, y, x + 14, y + 16), (70, 90, 115), (230, 230, 220))
    draw.rectangle((240, 120, 320, 140), (105, 150, 85))
    draw.rectangle((268, 90, 276, 140), (95, 70, 50))
    draw.rectangle((0, 140, 320, 172), (190, 180, 160))
    draw.rectangle((0, 172, 320, 240), (115, 115, 122))
    for x in range(0, 320, 40):
        draw.rectangle((x, 203, x + 20, 205), (225, 225, 215))
    return Image.fromarray((np.asarray(image) * _grain(rng, 0.8, 0.03)).astype(np.uint8))


def _crown(rng: Generator) -> Image.Image:
    image = Image.new("RGBA", (72, 72))
    for x, y, tone in rng.normal([33, 33, 0], [12, 12, 22], (260, 3)).clip(-45, 66).tolist():
        leaf = int(65 + tone), int(125 + tone), int(55 + tone)
        ImageDraw.Draw(image).ellipse((x, y, x + 5, y + 4), leaf)
    return image


def _figures(time: float, standing: bool) -> tuple[Image.Image, Flags]:
    """Those who pass by, on a clear sheet, and their shadows."""
    sheet, shade = Image.new("RGBA", SIZE), Image.new("1", SIZE)
    draw, ground = ImageDraw.Draw(sheet), ImageDraw.Draw(shade)

    def person(x: float, coat: Colour) -> None:
        stride = 6 * np.sin(x / 6)
        ground.polygon([(x - 6, 164), (x + 6, 164), (x + 42, 146), (x + 26, 144)], 1)
        for foot in x - stride, x + stride:
            draw.line((x, 138, foot, 164), (40, 45, 80), 7)
        draw.rounded_rectangle((x - 10, 108, x + 10, 142), 5, coat)
        draw.ellipse((x - 7, 94, x + 7, 109), (150, 100, 70))

    def car(x: float, y: float, paint: Colour) -> None:
        ground.polygon([(x, y), (x + 70, y), (x + 92, y - 16), (x + 22, y - 16)], 1)
        draw.rounded_rectangle((x + 14, y - 32, x + 54, y - 12), 7, paint)
        draw.rectangle((x + 20, y - 28, x + 48, y - 20), (175, 210, 230))
        draw.rounded_rectangle((x, y - 20, x + 70, y - 4), 5, paint)
        for wheel in x + 9, x + 48:
            draw.ellipse((wheel, y - 11, wheel + 13, y + 2), (25, 25, 28))

    stops = ([0, 0.15, 0.8, 1], [-20, 130, 130, 340]) if standing else ([0, 1], [-20, 340])
    person(float(np.interp(time, *stops)), (200, 40, 60))
    person(340 - 620 * time % 400, (30, 120, 130))
    car(330 - 1100 * time % 520, 199, (235, 190, 40))
    car((200 + 800 * time) % 560 - 100, 229, (40, 80, 190))
    return sheet, np.asarray(shade)
