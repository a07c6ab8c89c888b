"""A run as an animated GIF: the truth, what was given and the iterate, above the error curve."""

import io
import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from core.display.charts import charts_for
from core.display.panels import Panel
from core.estimates.protocol import Estimate

from .playback import Playback, Shown

FRAMES, SIDE, GAP, HEADING, STRIP = 40, 320, 8, 28, 230


def animate(shown: Shown, playback: Playback, veiled: bool = False) -> bytes:
    """It ends on the iterate that is shown."""
    from .error_strip import ErrorStrip

    stage, font = playback.stage, ImageFont.load_default(16)
    stills = [panel for panel in stage.stills if not (veiled and panel.secret)]
    pictures, paint = [_fitted(panel) for panel in stills], stage.painter()
    width = max(len(stills) + 1, 2) * (SIDE + GAP) + GAP
    errors = charts_for(playback.scene, {})[0]
    strip = ErrorStrip(errors, playback.runs, shown.reached, (width, STRIP))
    frames: list[Image.Image] = []
    iterates = _iterates(shown)
    for iteration, estimate in iterates:
        row = [*pictures, _fitted(paint(estimate)[0])]
        titles = [*(panel.title for panel in stills), f"{shown.label}, iteration {iteration:,}"]
        foot = HEADING + row[0].height + GAP
        frame = Image.new("RGB", (width, foot + STRIP), "white")
        for place, (image, title) in enumerate(zip(row, titles, strict=True)):
            left = GAP + place * (SIDE + GAP)
            frame.paste(image, (left + (SIDE - image.width) // 2, HEADING))
            ImageDraw.Draw(frame).text((left + SIDE // 2, 4), title, "black", font, "ma")
        # Rivals go on after this run's end, and so does its own curve if it diverged.
        is_last = len(frames) == len(iterates) - 1
        frame.paste(strip.draw(math.inf if is_last else iteration), (0, foot))
        frames.append(frame)
    return _gif(frames)


def _iterates(shown: Shown) -> list[tuple[int, Estimate]]:
    """Early ones differ most, so they get the most frames."""
    last = shown.reached[shown.label]
    wanted = np.geomspace(1, max(last, 1), FRAMES).round().astype(int).tolist()
    steps = dict(kept for iteration in wanted if (kept := shown.run.replay.at(iteration)))
    iterates = {number: step.estimate for number, step in steps.items() if number <= last}
    if shown.iteration == last:
        iterates.pop(last, None)
    return [*iterates.items(), (shown.iteration, shown.estimate)]


def _fitted(panel: Panel) -> Image.Image:
    method = Image.Resampling.NEAREST if panel.grid.crisp else Image.Resampling.BOX
    if panel.grid.labels:  # a matrix's cells need not be square, and a thin one would be a sliver
        return panel.image().resize((SIDE, SIDE), method)
    return ImageOps.contain(panel.image(), (SIDE, SIDE), method)


def _gif(frames: list[Image.Image]) -> bytes:
    """With one palette for all frames, what stands still neither flickers nor is stored again."""
    sample = np.vstack([np.asarray(frames[place]) for place in (0, len(frames) // 2, -1)])
    palette = Image.fromarray(sample).quantize(method=Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    file, pauses = io.BytesIO(), [200] * len(rest) + [2000]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)
    return file.getvalue()
