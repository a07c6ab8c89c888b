"""Learning the background, with the foreground as missing entries."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import ndimage

from ..arrays import Flags, Singles
from .background import Background, mixed
from .detection import detect, has_colour
from .medians import quantile
from .noise import rough_noise
from .regions import blur, outlines

MOST_RANK = 6
FRAMES_PER_LAYER = 6  # with fewer, a layer could be one frame's objects
GHOST = 0.25  # the share of an outline by which the background must have more of it than the frame
GRAIN = 0.02  # steps in contrast that noise alone makes
SOFT = 0.25  # a region whose contrast varies by less than this share, edge and all, is only light


@dataclass(frozen=True, eq=False)
class Round:
    background: Background
    weights: Singles  # T x k: how much of each layer each frame has
    hidden: Flags  # T x H x W: the pixels that the fit left out


def rounds(frames: Singles, most_rank: int = MOST_RANK) -> Iterator[Round]:
    """From the median, for ever: find the objects, and fit the background without them."""
    unknown = np.isnan(frames[:, 0])
    most_rank = max(1, min(most_rank, len(frames) // FRAMES_PER_LAYER))
    background, weights = _start(frames, unknown)
    yield Round(background, weights, unknown)
    for number in count(1):
        # Until the changes of light have been learnt, any smooth one is allowed for.
        known_weights = weights if number > 1 else None
        hidden, ghosts = _objects(frames, known_weights, background)
        if (mended := _without_ghosts(frames, weights, background, ghosts)) is not background:
            hidden, _ = _objects(frames, known_weights, background := mended)
        hidden |= unknown
        # The rank grows slowly, so that objects are found before a layer can learn them.
        weights = _weights(frames, weights, background, hidden, min(2 * number + 1, most_rank))
        background = Background.fit(frames, weights, hidden, background)
        yield Round(background, weights, hidden)


def _start(frames: Singles, unknown: Flags) -> tuple[Background, Singles]:
    """The median, of frames that are made equally bright."""
    stride = max(1, int(frames[0, 0].size * (1 - unknown.mean())) // 2000) | 1
    greys = frames.reshape(len(frames), 3, -1)[..., ::stride].mean(axis=1) + 1
    gains = np.nan_to_num(quantile((greys / quantile(greys)).T), nan=1).clip(0.05, 20)
    scene = _filled(quantile(frames / gains[:, None, None, None]))
    noise = rough_noise(frames - gains[:, None, None, None] * scene, scene)
    return Background(scene[None], noise), gains[:, None]


def masks_given(frames: Singles, backgrounds: Singles) -> Flags:
    """The objects in front of any method's backgrounds, so that all are judged by one rule."""
    scene = backgrounds.mean(axis=0)
    noise, shadows = rough_noise(frames - backgrounds, scene), has_colour(scene)
    pairs = zip(frames, backgrounds, strict=True)
    return np.stack([detect(frame, behind, noise, shadows=shadows) for frame, behind in pairs])


def _objects(
    frames: Singles, weights: Singles | None, background: Background
) -> tuple[Flags, Flags]:
    """Where each frame has an object, and where it shows that the background has one.

    An object brings its outline with it. So if a region's outline is in the background and not in
    the frame, someone has stood there long enough to be taken for the scene.
    """
    objects, ghosts = np.zeros((2, len(frames), *frames.shape[2:]), bool)
    backgrounds: Iterator[Singles]
    if weights is None:
        backgrounds = map(_in_any_light(background).behind, frames)
    else:
        backgrounds = (mixed(each, background.layers) for each in weights)
    for place, (frame, behind) in enumerate(zip(frames, backgrounds, strict=True)):
        mask = detect(frame, behind, background.noise, shadows=False)
        labels, steps = outlines(mask, frame, behind)
        in_frame, in_background, in_difference, contrast, inside, across = steps.T
        is_light = np.maximum(inside, across) < SOFT**2 * contrast + GRAIN**2
        is_ghost = (in_background - in_frame > GHOST * in_difference) & ~is_light
        mask &= ~is_light.take(labels)
        objects[place] = blur(mask.astype(np.float32), 1) > 0.01  # with their blurred edges
        if is_ghost.any():
            ghosts[place] = is_ghost[labels]
    return objects, ghosts


def _in_any_light(background: Background) -> Background:
    """Its layers are the scene times the slowest waves across and down it."""
    scene = background.layers[0]
    down, across = (np.linspace(0, np.pi, side, dtype=np.float32) for side in scene.shape[1:])
    waves = [np.outer(np.cos(a * down), np.cos(b * across)) for a in range(4) for b in range(4 - a)]
    return Background(np.stack(waves)[:, None] * scene, background.noise)


def _without_ghosts(
    frames: Singles, weights: Singles, background: Background, ghosts: Flags
) -> Background:
    """Where several frames say so, the scene becomes what they show."""
    haunted = np.count_nonzero(ghosts, axis=0) >= max(2, len(frames) / 10)
    if not haunted.any():
        return background
    layers, noise = background.layers.copy(), background.noise.copy()
    shown = frames[:, :, haunted] / weights[:, :1, None]
    scene = quantile(np.where(ghosts[:, None, haunted], shown, np.nan))
    layers[0][:, haunted] = np.where(np.isnan(scene), layers[0][:, haunted], scene)
    layers[1:, :, haunted] = 0
    noise[:, haunted] = np.median(noise, axis=(1, 2))[:, None]
    return Background(layers, noise)


def _weights(
    frames: Singles, weights: Singles, background: Background, hidden: Flags, most_rank: int
) -> Singles:
    """Each frame's brightness, then the leading singular vectors of what that leaves.

    Hidden entries are taken from the last fit. Only vectors that stand clear of the noise are kept.
    """
    stride = max(1, int(hidden[0].size * (1 - hidden.mean())) // 5000) | 1
    total, rank = len(frames), len(background.layers)
    layers = background.layers.reshape(rank, 3, -1)[..., ::stride]
    fitted = (weights @ layers.reshape(rank, -1)).reshape(total, 3, -1)
    seen = frames.reshape(total, 3, -1)[..., ::stride]
    known = ~hidden.reshape(total, 1, -1)[..., ::stride]
    misfits = np.where(known, seen - fitted, 0)
    # As in SVP, a frame of which a share p is seen takes a step of 1 / p.
    filled = fitted + misfits / known.mean(axis=2, keepdims=True, dtype=np.float32).clip(0.02)
    deviations = np.sqrt(background.noise[0].ravel()[::stride])
    filled, scene = (filled / deviations).reshape(total, -1), (layers[0] / deviations).ravel()
    gains = ((filled @ scene + 1e-6) / (scene @ scene + 1e-6)).clip(0.02)
    gains /= gains.mean()
    rest = filled - np.outer(gains, gains @ filled / (gains @ gains))
    values, vectors = np.linalg.eigh((rest @ rest.T).astype(float))
    clear = np.count_nonzero(values > 4 * np.median(values) + 1e-3 * rest.shape[1])
    changes = vectors[:, ::-1][:, : min(clear, most_rank - 1)] * total**0.5
    return np.column_stack([gains, changes]).astype(np.float32)


def _filled(scene: Singles) -> Singles:
    """A pixel that no frame shows is as the nearest that one does."""
    if not (unseen := np.isnan(scene[0])).any():
        return scene
    rows, cols = ndimage.distance_transform_edt(unseen, return_distances=False, return_indices=True)
    return np.ascontiguousarray(np.nan_to_num(scene[:, rows, cols]))
