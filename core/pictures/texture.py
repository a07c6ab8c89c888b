"""Telling texture from noise.

Even the quietest blocks hold some texture. Its spectrum keeps rising towards coarse detail, where
noise's levels off, and it is nearly all in the brightness, where noise is in the colours too.
"""

import numpy as np

from ..arrays import Floats
from .noise_model import ramp, whiteness
from .quiet_blocks import quiet_power

TEXTURE = np.array([4.5, 2.05, 1, 0.56, 0.34, 0.19, 0.1]) ** 2  # a typical photograph's power
RISE = 1.35  # the most that the power of noise in the brightness rises from band to band
COLOUR_RISE = 2.5
FAINT = 3.2  # grey levels: up to here, taking texture for noise does little harm
GREY = 4, 2.7  # the brightness's level over the colours': from a texture's to a sensor's
SMOOTHED = np.array([1.9, 1.9, 1.9, 1.4, 1, 0.5, 0.25]) ** 2  # smoothed noise's power


def colour_noise_share(power: Floats, quiet: Floats) -> float:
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


def without_texture(power: Floats, soft: float = 0, flat: float = 0) -> Floats:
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
        signs.append(
            (1 - white) * min(2 * seen[5], (2.5 + 2.5 * soft) * blotches)
        )  # fine noise, with colour
        noise = np.maximum(noise, np.minimum(seen, 0.8 * blotches * np.sqrt(seen / seen[3])))
        colours[:, 0] = np.minimum(colours[:, 0], COLOUR_RISE * colours[:, 1])
    noise = np.minimum(noise, max(signs))
    # In a soft picture, faint and fine detail is noise; the more surely if some part is flat.
    fine = min(max(seen[4], seen[5] / SMOOTHED[5]), (0.8 * FAINT) ** 2)
    fine *= (soft * (0.65 + 0.35 * flat)) ** 2
    noise = np.maximum(noise, np.minimum(seen, fine * SMOOTHED))
    for band in 1, 0:  # the coarsest bands are mostly shading
        noise[band] = min(seen[band], RISE ** (1 - white) * noise[band + 1])
    return np.vstack([noise, colours])
