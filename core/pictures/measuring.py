"""Measuring a noise model from the picture itself.

The quietest blocks give a spectrum and a curve, texture is taken off, and what a camera has hidden
is added. Every sign counts by degrees, so that pictures which are alike are treated alike.
"""

import numpy as np

from ..arrays import Flags, Floats, Singles
from .clipping import variance_left
from .noise_level import above_grain
from .noise_model import TONES, NoiseModel, ramp
from .quiet_blocks import BLOCK, Blocks, quiet_power
from .texture import FAINT, colour_noise_share, without_texture

FEWEST_BLOCKS = 100
BINS, SMALLEST_BIN = 10, 120  # of brightness; blocks
STEEPEST = 0.7  # the level changes at most as this power of the brightness
LEAST_COLOUR = 0.6, 0.55, 0.35  # of the brightness's level, in the coarsest bands
UNLIKE = 0.17, 0.27  # from a white model that stands to one that is dropped
SOFT = 4.5, 3.0  # grey levels of the finest detail: from a sharp picture to a soft one
CLEAN, NOISY = 4.6, 7.0  # grey levels in the middle bands: from what is left to what is taken out
FLAT = 16, 8  # grey levels of coarse detail: from a textured block to a nearly flat one
ROUNDED = 1.5, 1.0  # grey levels of colour in the quiet blocks: from some to next to none
MOST_HIDDEN = 0.75  # of the level that flat parts show
OVER_QUIETEST = 1.2  # the most that noise exceeds its level in the very quietest blocks


def measure_noise(picture: Singles, known: Flags, white: NoiseModel) -> NoiseModel:
    """`white` is the best model of one level. It stands as far as the blocks agree with it."""
    if min(known.shape) < BLOCK or len((blocks := Blocks.of(picture, known)).tones) < FEWEST_BLOCKS:
        return white
    soft = _softness(blocks)
    by_tone = _curve(blocks.power, blocks.tones)
    shares = np.transpose([np.interp(blocks.tones, TONES, each**2) for each in by_tone])
    evened = blocks.power / shares[..., None, None]
    quiet, quietest = quiet_power(evened), quiet_power(evened, 0.02)[0]
    rounded = float(ramp(np.sqrt(quiet[1:, 1].mean()), *ROUNDED)) if len(quiet) > 1 else 0.0
    quiet[1:] = np.maximum(colour_noise_share(evened, quiet) * quiet[1:], quiet[1:, -1:])
    power = without_texture(quiet, soft, float(ramp(np.sqrt(quietest[1]), *FLAT)))
    # A camera smooths flat parts, and so does a JPEG that has rounded all their colour away.
    # In any other picture, noise cannot be much stronger than in the very quietest blocks.
    hiding = max(soft, rounded)
    room = OVER_QUIETEST**2 * quietest[2:5] / (power[0, 2:5] + 1e-9)
    power *= min(room.min(), 1) ** (1 - hiding)
    measured = NoiseModel(np.sqrt(power * _share_beyond_grain(power)), by_tone)
    trust = float(ramp(_unlikeness(measured, white, blocks, shares), *UNLIKE)) if white.sigma else 1
    # A small picture may have no flat part at all.
    textured = ramp(np.sqrt(quiet[0, 1] / (quiet[0, 2] + 1e-9)), 1.5, 1.9)
    trust *= float(1 - textured * ramp(len(blocks.tones), 2000, 1100))
    if not trust:
        return white
    smoothed = _smoothed_by_camera(np.sqrt(quiet[0]), measured.spectrum[0, 2])
    factor = _belief((1 + soft * smoothed) * measured.spectrum, rounded)
    factor *= 1 + MOST_HIDDEN * hiding * smoothed
    spectrum = trust * factor * measured.spectrum + (1 - trust) * white.spectrum
    # A JPEG rounds faint colour noise away in flat parts, and keeps it elsewhere.
    least = np.minimum(spectrum[0, :3], 2 * FAINT) * LEAST_COLOUR
    spectrum[1:, :3] = np.maximum(spectrum[1:, :3], least)
    return NoiseModel(spectrum, by_tone**trust)


def _softness(blocks: Blocks) -> float:
    """1 for a colour picture with next to no detail at the size of a pixel; 0 for a sharp one.

    A camera's own files are soft, so fine detail in their quiet parts is noise. A picture that is
    sharp has mostly been reduced, which averages noise away, and has fine texture to lose.
    """
    finest = blocks.power[:, 0, :, -1].mean(axis=1)
    level = (finest.mean() * np.median(finest)) ** 0.25
    return float(ramp(level, *SOFT)) if blocks.power.shape[1] > 1 else 0.0


def _belief(spectrum: Floats, rounded: float) -> float:
    """0 for no more noise than clean photographs have, so that they come back bit for bit.

    The middle bands need a second witness: the colours or, if there are none, the finer bands.
    """
    finer = spectrum[0, 3:5].mean()
    second = max(spectrum[1:, 1].mean(), rounded * finer) if len(spectrum) > 1 else finer
    return float(ramp(np.hypot(spectrum[0, 2:4].max(), second), CLEAN, NOISY))


def _unlikeness(measured: NoiseModel, white: NoiseModel, blocks: Blocks, shares: Floats) -> float:
    """By about what share the measured level strays from the white one, over tones and bands."""
    left = variance_left(blocks.cut * white.clipped)[:, None]
    tones = np.log(shares / left) / 2
    bands = np.log(np.maximum(measured.spectrum[:, 2:], 0.1) / white.sigma) + tones.mean()
    return float(tones.std() + np.abs(bands).mean())


def _smoothed_by_camera(seen: Floats, level: float) -> float:
    """From 0 to 1. A camera smooths mild noise most in the flat parts, where it is measured."""
    return float(ramp(seen[5] / (seen[2] + 1e-9), 0.4, 0.3) * ramp(level, 13, 4))


def _share_beyond_grain(power: Floats) -> float:
    """Faint, fine grain is part of any photograph's look, so it does not count."""
    loudest = power[power[:, 2:].sum(axis=1).argmax(), 2:] + 1e-9
    fine = min(loudest[-1] / loudest.mean(), 1)
    return float(1 - fine * (1 - above_grain(np.sqrt(loudest.mean())) ** 2))


def _curve(power: Floats, tones: Floats) -> Floats:
    """Components x TONES: the level against that at the usual brightness."""
    bins = np.array_split(np.argsort(tones), np.clip(len(tones) // SMALLEST_BIN, 1, BINS))
    quiet = np.array([quiet_power(power[each], 0.15) for each in bins]) + 1e-3
    places = _place(np.array([np.median(tones[each]) for each in bins]))
    noise = np.array([without_texture(each) for each in quiet])
    noise = np.maximum(noise, 0.5 * quiet.min(axis=0))
    levels = np.log(noise[..., 2:6].mean(axis=2)) / 2
    # A brightness that occurs only in texture says little about the noise.
    rise = quiet[:, 0, 1] / quiet[:, 0, 2:5].mean(axis=1)
    weights = np.minimum(max(rise.min(), 1.5) / rise, 1) ** 2
    # Texture only ever adds, so a level far above its neighbours' is brought down.
    apart = np.abs(places[:, None] - places)
    bounded = (levels + STEEPEST * apart[..., None] + 0.1).min(axis=1).clip(max=levels)
    weights *= np.exp(-2 * (levels - bounded)[:, 0])
    curve = []  # by a straight line through the bins near each tone
    for place in _place(TONES).clip(places[0] - 0.5, places[-1] + 0.3):
        near = weights * np.exp(-np.abs(places - place) / 0.4)
        near /= near.sum()
        offsets = places - near @ places
        slope = (near * offsets) @ bounded / (near @ offsets**2 + 0.02)
        curve.append(near @ bounded + slope * (place - near @ places))
    logs = np.transpose(curve) - np.average(bounded, axis=0, weights=weights)[:, None]
    belief = 1 - 0.5 * ramp(np.median(rise), 3, 8)  # little, if there is texture at most tones
    return np.asarray(np.exp(belief * (logs + logs[0]) / 2))


def _place(tones: Floats) -> Floats:
    """The axis on which the level of photon noise is a straight line."""
    return np.asarray(np.log(np.maximum(tones, 0) + 8))
