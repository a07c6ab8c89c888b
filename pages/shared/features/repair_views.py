"""What the Repair page draws of a picture, of what was taken out of it, and of its noise."""

from typing import Any

import numpy as np
import streamlit as st
from PIL import Image

from core.api.pictures import Progress
from core.arrays import Flags, Floats
from core.data.picture_file import Picture
from core.display.charts import COLOURS
from core.display.panels import data_uri
from core.display.traces import line
from core.pictures.noise_model import DETAIL_SIZES, TONES

from ..ui.figures import show_figure


def mask_uri(mask: Flags, most_pixels: int) -> str:
    marks = Picture(mask * np.uint8(255)).reduced(most_pixels).tones
    return data_uri(Image.fromarray(marks > 0), exact=True)


def show_noise(progress: Progress, picture: Picture) -> None:
    noise, levels = progress.noise, progress.levels
    unit = "grey levels" if picture.bits == 8 else "the picture's units"
    y = {"title": f"Noise, in {unit}", "rangemode": "tozero"}
    sizes = {"title": "Size of detail, in pixels", "type": "log", "tickvals": [1, 2, 4, 8, 16]}
    charts: list[tuple[str, Any, Floats, Floats]] = [
        (
            "**Noise against brightness.** Counting photons makes it rise with brightness. A "
            "camera's tone curve then lifts the shadows, and their noise with them.",
            f"Brightness, in {unit}", levels.own(TONES), noise.curve(),
        ),
        (
            "**Noise against size.** White noise is level. Demosaicing and JPEG smooth away the "
            "finest noise, and leave blotches.",
            sizes, DETAIL_SIZES, noise.spectrum,
        ),
    ]  # fmt: skip
    for place, (column, (words, axis, x, curves)) in enumerate(
        zip(st.columns(2), charts, strict=True)
    ):
        traces = [
            line(name, x, levels.step * curve, colour)
            for name, curve, colour in zip(noise.components, curves, COLOURS, strict=False)
        ]
        with column:
            st.markdown(words)
            show_figure(f"noise {place}", traces, axis, y, height=260)
