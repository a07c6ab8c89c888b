"""Measuring a noise model from the picture itself.

Even the quietest blocks hold some texture. Its spectrum keeps rising towards coarse detail, where
noise's levels off, and it is nearly all in the brightness, where noise is in the colours too.
Every such sign counts by degrees, so that pictures which are alike are treated alike.
"""

import numpy as np

from ..arrays import Flags, Floats, Singles
from .clipping import variance_left
from .noise_level import above_grain
from .noise_model import TONES, NoiseModel, ramp, whiteness
from .quiet_blocks import BLOCK, Blocks, quiet_power

FEWEST_BLOCKS = 100
BINS, SMALLEST_BIN = 10, 120  # of brightness; blocks
TEXTURE = np.array([4.5, 2.05, 1, 0.56, 0.34, 0.19, 0.1]) ** 2  # a typical photograph's power
RISE = 1.35  # the most that the power of noise in the brightness rises from band to band
COLOUR_RISE = 2.5
FAINT = 3.5  # grey levels: up to here, taking texture for noise does little harm
STEEPEST = 0.7  # the level changes at most as this power of the brightness
LEAST_COLOUR = 0.6, 0.55, 0.35  # of the brightness's level, in the coarsest bands
UNLIKE = 0.17, 0.27  # from a white model that stands to one that is dropped
SOFT = 4.5, 3.0  # grey levels of the finest detail: from a sharp picture to a soft one
CLEAN, NOISY = 4.6, 7.0  # grey levels in the middle bands: from what is left to what is taken out
FLAT = 24, 12  # grey levels in band 1: from a textured block to a nearly flat one
MOST_HIDDEN = 0.75  # of the level that flat parts show
GREY = 4, 2.7  # the brightness's level over the colours': from a texture's to a sensor's
OVER_QUIETEST = 1.2  # the most that noise exceeds its level in the very quietest blocks
SMOOTHED = np.array([1.9, 1.9, 1.9, 1.4, 1, 0.5, 0.25]) ** 2  # smoothed noise's power, against band 4


def measure_noise(picture: Singles, known: Flags, white: NoiseModel) -> NoiseModel:
    """`white` is the best model of one level. It stands as far as the blocks agree with it."""
    if min(known.shape) < BLOCK or len((blocks := Blocks.of(picture, known)).tones) < FEWEST_BLOCKS:
        return white
    by_tone = _curve(blocks.power, blocks.tones)
    shares = np.transpose([np.interp(blocks.tones, TONES, each**2) for each in by_tone])
    evened = blocks.power / shares[..., None, None]
    quiet = quiet_power(evened)
    quiet[1:] = np.maximum(_colour_noise_share(evened, quiet) * quiet[1:], quiet[1:, -1:])
    soft = _softness(blocks)
    power = _without_texture(quiet, soft)
    room = OVER_QUIETEST**2 * quiet_power(evened, 0.02)[0, 2:5] / (power[0, 2:5] + 1e-9)
    power *= min(room.min(), 1) ** (1 - soft)
    measured = NoiseModel(np.sqrt(power * _share_beyond_grain(power)), by_tone)
    trust = float(ramp(_unlikeness(measured, white, blocks, shares), *UNLIKE)) if white.sigma else 1
    # A small picture may have no flat part at all.
    textured = ramp(np.sqrt(quiet[0, 1] / (quiet[0, 2] + 1e-9)), 1.5, 1.9)
    trust *= float(1 - textured * ramp(len(blocks.tones), 2000, 1100))
    if not trust:
        return white
    hidden = soft * _smoothed_by_camera(measured.spectrum)
    factor = _belief((1 + hidden) * measured.spectrum) * (1 + MOST_HIDDEN * hidden)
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


def _belief(spectrum: Floats) -> float:
    """0 for as little noise as clean photographs have, which then come back exactly as they are."""
    blotches = spectrum[1:, 1].mean() if len(spectrum) > 1 else spectrum[0, 3:].mean()
    return float(ramp(np.hypot(spectrum[0, 2:4].max(), blotches), CLEAN, NOISY))


def _unlikeness(measured: NoiseModel, white: NoiseModel, blocks: Blocks, shares: Floats) -> float:
    """By about what share the measured level strays from the white one, over tones and bands."""
    left = variance_left(blocks.cut * white.clipped)[:, None]
    tones = np.log(shares / left) / 2
    bands = np.log(np.maximum(measured.spectrum[:, 2:], 0.1) / white.sigma) + tones.mean()
    return float(tones.std() + np.abs(bands).mean())


def _smoothed_by_camera(spectrum: Floats) -> float:
    """From 0 to 1. A camera smooths mild noise most in the flat parts, where it is measured."""
    middle, fine = spectrum[0, [2, 5]]
    smoothed = ramp(fine / (middle + 1e-9), 0.5, 0.38)
    return float(smoothed * ramp(middle, 13, 4))


def _share_beyond_grain(power: Floats) -> float:
    """Faint, fine grain is part of any photograph's look, so it does not count."""
    loudest = power[power[:, 2:].sum(axis=1).argmax(), 2:] + 1e-9
    fine = min(loudest[-1] / loudest.mean(), 1)
    return float(1 - fine * (1 - above_grain(np.sqrt(loudest.mean())) ** 2))


def _colour_noise_share(power: Floats, quiet: Floats) -> float:
    """How much of the `quiet` blocks' colour is noise. Texture is uneven, and rises steeply."""
    if len(quiet) == 1:
        return 1.0
    quietest, usual = (quiet_power(power, share)[0, 2:5].mean() + 1e-9 for share in (0.02, 0.4))
    uneven = np.sqrt(usual / quietest)
    rise = quiet[1:, 0].sum() / (quiet[1:, 1].sum() + 1e-9)
    share = ramp(rise, 9, COLOUR_RISE) * min(1.5 / uneven, 1) ** 2
    share = 1 - (1 - share) * ramp(uneven, 1.2, 1.45) * ramp(rise, 1.8, 3.5)
    # Even a grey texture has a little colour.
    greyness = np.sqrt(quiet[0, 2] / (quiet[1:, 1].mean() + 1e-9))
    return float(share * ramp(greyness, *GREY))


def _without_texture(power: Floats, soft: float) -> Floats:
    """Components x bands: the part of the quiet blocks' power that is noise."""
    seen, colours = power[0] + 1e-9, power[1:].copy()
    texture = max(seen[1] - RISE * seen[2], 0) / (TEXTURE[1] - RISE) * TEXTURE
    noise = np.maximum(seen - texture, 0.05 * seen)
    # Noise is believed up to the power that any one sign speaks for.
    rises = np.sqrt(seen[:2] / seen[2:4].max())
    levels_off = np.maximum(ramp(np.sqrt(rises.prod()), 1.8, 1.35), ramp(rises[1], 1.33, 1.15))
    white = whiteness(np.sqrt(seen)) * ramp(np.sqrt(seen[4] / seen[6]), 1.7, 1.3)
    signs = [levels_off**2 * noise[2:].max(), white * noise[6]]
    signs.append(FAINT**2 * ramp(np.sqrt(seen[2]), 4 * FAINT, 2 * FAINT))
    if len(colours):
        blotches = colours[:, 1].mean()
        signs.append((1.3 - 0.3 * white) ** 2 * blotches)
        signs.append((1 - white) * min(2 * seen[5], (2.5 + 2.5 * soft) * blotches))  # fine noise, with colour
        noise = np.maximum(noise, np.minimum(seen, 0.8 * blotches * np.sqrt(seen / seen[3])))
        colours[:, 0] = np.minimum(colours[:, 0], COLOUR_RISE * colours[:, 1])
    noise = np.minimum(noise, max(signs))
    # In a soft picture whose quiet blocks are nearly flat, their fine detail is all noise.
    fine = min(seen[4], (0.75 * FAINT) ** 2) * (soft * ramp(np.sqrt(seen[1]), *FLAT)) ** 2
    noise = np.maximum(noise, np.minimum(seen, fine * SMOOTHED))
    for band in 1, 0:  # the coarsest bands are mostly shading
        noise[band] = min(seen[band], RISE ** (1 - white) * noise[band + 1])
    return np.vstack([noise, colours])


def _curve(power: Floats, tones: Floats) -> Floats:
    """Components x TONES: the level against that at the usual brightness."""
    bins = np.array_split(np.argsort(tones), np.clip(len(tones) // SMALLEST_BIN, 1, BINS))
    quiet = np.array([quiet_power(power[each], 0.15) for each in bins]) + 1e-3
    places = _place(np.array([np.median(tones[each]) for each in bins]))
    noise = np.array([_without_texture(each, 0) for each in quiet])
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
