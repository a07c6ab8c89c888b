"""Measuring a sensor's noise from two frames of a stack, in whose difference texture cancels."""

import numpy as np

from ..arrays import Flags, Floats, Singles
from .noise_model import TONES, NoiseModel, ramp
from .quiet_blocks import COSINES, Blocks, quiet_power

FINE = slice(5, None)  # the bands in which a change of the subject shows least
UNLIKE_WHITE = 2  # times as much power in a middling band as in the finest
MOVING = 1.6  # times the line's variance: chance explains less
ROUNDING = 0.4, 0.8  # grey levels: from what rounding leaves to what is all noise


def measure_flicker(frame: Singles, other: Singles, known: Flags) -> NoiseModel | None:
    """White noise whose variance is a straight line in the brightness, as a photon count's is.

    None if what differs between the aligned frames is not such noise.
    """
    own, flicker = Blocks.of(frame, known), Blocks.of(frame, known, less=other)
    if len(own.tones) < 2:
        return None
    power = flicker.power.mean(axis=2) / 2
    quiet = quiet_power(flicker.power / 2)
    # Unlike pages or channels, whose shading does not cancel, may have unlike noise too.
    shading = np.median(own.power[:, 0, :, 0].mean(axis=1)) / 2
    same_subject = np.median(power[:, 0, 0]) < shading + np.median(power[:, 0, -1])
    if not same_subject or (quiet[:, 3] >= UNLIKE_WHITE * quiet[:, -1]).any():
        return None
    fine = np.average(power[..., FINE], axis=2, weights=COSINES.sum(axis=0)[FINE])
    usual = np.maximum(fine.mean(axis=0), 1e-6)[:, None]
    variances = np.array([_line(flicker.tones, each) for each in fine.T])
    spectrum = np.sqrt(usual) * np.ones_like(quiet)
    model = NoiseModel(spectrum, np.sqrt(variances / usual))
    return model.scaled(np.full(len(usual), ramp(model.sigma, *ROUNDING)))


def _line(tones: Floats, variances: Floats) -> Floats:
    """The variance at TONES, by a fit that leaves out the blocks where something moved."""
    least = 0.05 * np.median(variances) + 1e-6
    terms = np.column_stack([np.ones_like(tones), tones - tones.mean()])
    fitted, still = variances + least, np.ones(len(tones), bool)
    for _ in range(5):  # a variance is measured to within a share of itself, hence the weights
        weights = still / fitted
        line = np.linalg.lstsq(terms * weights[:, None], variances * weights, rcond=1e-3)[0]
        fitted = np.maximum(terms @ line, least)
        still = variances < MOVING * fitted
    return np.asarray(np.maximum(line[0] + line[1] * (TONES - tones.mean()), least))
