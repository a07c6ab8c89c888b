"""The built-in pictures. All but the photographs are drawn here."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from PIL import Image

from ..arrays import Pixels
from .picture_file import Picture

SIDE = 512
WHITE, GREY, BLACK = (240, 238, 228), (205, 207, 205), (22, 22, 26)
RED, BLUE, YELLOW = (212, 40, 30), (25, 65, 155), (248, 208, 40)


def composition(seed: int, cuts: int) -> Pixels:
    """After Mondrian: cut large rectangles in two, colour some, and rule the cuts in black."""
    rng = np.random.default_rng(seed)
    boxes = [np.array([[0, SIDE], [0, SIDE]])]
    for _ in range(cuts):
        areas = np.array([np.diff(box).prod() for box in boxes], float)
        box = boxes.pop(rng.choice(len(boxes), p=areas**2 / (areas**2).sum()))
        axis = int(np.diff(box).argmax())
        first, second = box.copy(), box.copy()
        first[axis, 1] = second[axis, 0] = box[axis, 0] + np.ptp(box[axis]) * rng.uniform(
            0.25, 0.75
        )
        boxes += [first, second]
    canvas = np.full((SIDE, SIDE, 3), BLACK, np.uint8)
    colours = [RED, WHITE, BLUE, WHITE, YELLOW, WHITE, GREY]
    for place, index in enumerate(rng.permutation(len(boxes))):
        (top, bottom), (left, right) = boxes[index] + [5, -5] * (boxes[index] % SIDE > 0)
        canvas[top:bottom, left:right] = colours[place % len(colours)]
    return canvas


def tartan() -> Pixels:
    """Each point is the mean of a warp thread and a weft thread, so the rank is tiny."""
    green, navy = (20, 105, 65), (20, 35, 100)
    threads = np.repeat(
        [RED, navy, YELLOW, green, WHITE, green, BLACK], [24, 16, 4, 18, 3, 11, 9], 0
    )
    stripes = np.resize(np.vstack([threads, threads[::-1]]), (SIDE, 3)) // 2
    return np.asarray(stripes[:, None] + stripes[None], np.uint8)


def rotated(tones: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(tones).rotate(30, Image.Resampling.BICUBIC, fillcolor=WHITE))


def logo() -> Pixels:
    """The letters LRL: 38 x 73 and of rank 4, like the logo in the SVP paper."""
    canvas = np.full((38, 73), 255, np.uint8)
    for left in (4, 52):  # each L
        canvas[3:35, left : left + 6] = canvas[29:35, left : left + 17] = 30
    canvas[3:35, 27:33] = canvas[3:9, 27:42] = canvas[16:22, 27:42] = 130  # R: stem and bars
    canvas[9:16, 41:47] = canvas[22:35, 41:47] = 130
    return canvas


def _photograph(name: str) -> Pixels:
    from skimage import data

    return np.asarray(getattr(data, name)())


_first = partial(composition, 11, 24)
_GALLERY: dict[str, tuple[str, Callable[[], Pixels]]] = {
    "mondrian": ("After Mondrian I (our drawing)", _first),
    "mondrian-2": ("After Mondrian II (our drawing)", partial(composition, 3, 8)),
    "rotated": ("After Mondrian I, rotated", lambda: rotated(_first())),
    "tartan": ("Tartan (our drawing)", tartan),
    "astronaut": ("Astronaut (NASA photograph)", partial(_photograph, "astronaut")),
    "camera": ("Cameraman (photograph)", partial(_photograph, "camera")),
    "coffee": ("Coffee (photograph)", partial(_photograph, "coffee")),
    "cat": ("Cat (photograph)", partial(_photograph, "chelsea")),
}
LABELS = {name: label for name, (label, _) in _GALLERY.items()}


@cache
def built_in(name: str) -> Picture:
    return Picture(_GALLERY[name][1]())
