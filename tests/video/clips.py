"""Clips for tests, and the files that people keep them in."""

import io
import zipfile

import numpy as np
import tifffile
from PIL import Image


def passing_square(count=12, shape=(24, 32), seed=0):
    """The frames, the scene behind them, and the masks."""
    rng = np.random.default_rng(seed)
    coarse = rng.integers(60, 160, (shape[0] // 4, shape[1] // 4, 3), np.uint8)
    scene = np.asarray(Image.fromarray(coarse).resize(shape[::-1], Image.Resampling.BICUBIC))
    frames, masks, side = np.stack([scene] * count), np.zeros((count, *shape), bool), shape[0] // 3
    for mask, left in zip(masks, np.linspace(0, shape[1] - side, count).astype(int), strict=True):
        mask[side : 2 * side, left : left + side] = True
    frames[masks] = 250, 20, 230
    return frames, scene, masks


def small_clip(seed=0):
    return as_gif(passing_square(seed=seed)[0])


def as_gif(frames):
    file, (first, *rest) = io.BytesIO(), map(Image.fromarray, frames)
    first.save(file, "GIF", save_all=True, append_images=rest, duration=100)
    return file.getvalue()


def as_tiff(frames):
    tifffile.imwrite(file := io.BytesIO(), frames)
    return file.getvalue()


def as_zip(frames):
    """As a Mac packs a folder, with names that sort wrongly as text."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for number, frame in enumerate(frames):
            Image.fromarray(frame).save(picture := io.BytesIO(), "PNG")
            archive.writestr(f"clip/frame{number}.png", picture.getvalue())
            archive.writestr(f"__MACOSX/clip/._frame{number}.png", b"?")
    return file.getvalue()


def as_movie(frames, kind="mp4", rotation=0, key_every=5):
    import av

    file = io.BytesIO()
    with av.open(file, "w", format=kind) as container:
        codec = "libvpx-vp9" if kind == "webm" else "libx264"
        stream = container.add_stream(codec, 10, {"crf": "10", "g": str(key_every), "b": "0"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = "yuv444p"
        if rotation:
            stream.set_display_rotation(rotation)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame))))
        container.mux(stream.encode(None))
    return file.getvalue()
