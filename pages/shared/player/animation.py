"""A run as an animated GIF."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from core.display.stage import Stage

from .playback import Shown

FRAMES, SIDE, MARGIN = 40, 360, 28


def animate(shown: Shown, stage: Stage) -> bytes:
    """What the solver was given, beside its iterates up to the one shown.

    Early ones get the most frames.
    """
    run, paint, font = shown.run, stage.painter(), ImageFont.load_default(16)
    last = shown.reached[shown.label]
    wanted = np.geomspace(1, max(last, 1), FRAMES).round().astype(int).tolist()
    steps = dict(kept for iteration in wanted if (kept := run.replay.at(iteration)))
    iterates = [(number, step.estimate) for number, step in steps.items() if number <= last]
    if not iterates or iterates[-1][0] != shown.iteration:
        iterates.append((shown.iteration, shown.estimate))
    frames = []
    for iteration, estimate in iterates:
        panels = [*stage.stills[-1:], paint(estimate)[0]]
        titles = [*(panel.title for panel in panels[:-1]), f"{run.solver.label}: {iteration}"]
        method = Image.Resampling.NEAREST if stage.grid.crisp else Image.Resampling.BOX
        images = [ImageOps.contain(panel.image(), (SIDE, SIDE), method) for panel in panels]
        width, height = images[0].size
        frame = Image.new("RGB", (len(images) * (SIDE + 8) - 8, height + MARGIN), "white")
        for place, (image, title) in enumerate(zip(images, titles, strict=True)):
            frame.paste(image, (place * (SIDE + 8) + (SIDE - width) // 2, MARGIN))
            ImageDraw.Draw(frame).text((place * (SIDE + 8), 4), title, "black", font)
        frames.append(frame.quantize(method=Image.Quantize.FASTOCTREE))
    file, pauses = io.BytesIO(), [200] * (len(frames) - 1) + [2000]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=pauses, loop=0)
    return file.getvalue()
