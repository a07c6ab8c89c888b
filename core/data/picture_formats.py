"""Every format but plain TIFF: Pillow, with help for the depths that it would cut to 8 bits."""

import io
import logging
from dataclasses import replace
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import pillow_heif
from PIL import Image, ImageOps, ImageSequence, PngImagePlugin

from .picture_details import (
    ORIENTATION,
    Details,
    Frame,
    at_depth,
    check_size,
    split_alpha,
    with_alpha,
)
from .picture_tiff import exif_of_tiff, upright
from .picture_tones import on_screen

FORMATS = ["PNG", "JPEG", "WEBP", "TIFF", "HEIF", "AVIF", "GIF", "BMP", "PPM"]
WITH_FRAMES = "TIFF", "PNG", "GIF", "WEBP", "AVIF"  # a JPEG's or HEIC's others are depth maps
SETTINGS: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 3},
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True, "exact": True},
    "HEIF": {"quality": 95},
    "AVIF": {"quality": 95},
}
PNG_HEADER = 33  # bytes, up to the end of the first chunk
JPEG_SEGMENT = 65_000  # bytes
XMP_KEY = "XML:com.adobe.xmp"

logging.getLogger("imagecodecs").addHandler(logging.NullHandler())  # it warns of interlacing
pillow_heif.register_heif_opener()
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # editors write long histories


def read_frames(file: BinaryIO, most_pixels: int, every_frame: bool) -> tuple[list[Frame], Details]:
    with Image.open(file, formats=FORMATS) as opened:
        kind = "JPEG" if opened.format == "MPO" else str(opened.format)
        count = getattr(opened, "n_frames", 1) if every_frame and kind in WITH_FRAMES else 1
        check_size(opened.width * opened.height, count, most_pixels)
        stored = str(opened.tile[0].args) if kind == "PNG" and opened.tile else ""
        image = ImageOps.exif_transpose(opened)
        details = _details(opened, image, kind)
        if "16" in stored or opened.info.get("bit_depth", 8) > 8:
            file.seek(0)
            samples = upright(_deep_samples(file, kind), opened.getexif().get(ORIENTATION, 1))
            return [split_alpha(samples)], details
        if count == 1:
            return [_frame(image, stored)], details
        frames, durations = [], []
        for each in ImageSequence.Iterator(opened):
            frames.append(_frame(ImageOps.exif_transpose(each), stored))
            durations.append(each.info.get("duration", 100))
        timing = {"duration": durations} | {k: image.info[k] for k in ["loop"] if k in image.info}
        return frames, replace(details, timing=timing)


def _deep_samples(file: BinaryIO, kind: str) -> np.ndarray:
    if kind == "PNG":
        return np.atleast_3d(imagecodecs.png_decode(file.read()))
    return np.atleast_3d(np.asarray(pillow_heif.open_heif(file, convert_hdr_to_8bit=False)))


def _details(opened: Image.Image, image: Image.Image, kind: str) -> Details:
    """`image` is the upright copy, from whose EXIF and XMP the turn has been taken out."""
    info, exif = image.info, image.getexif()
    dpi = [float(each) for each in info.get("dpi", ()) if each > 1]
    if opened.getexif().get(ORIENTATION) in (5, 6, 7, 8):
        dpi.reverse()
    # As they are, where possible: a maker's notes do not survive being written anew.
    tags = info.get("exif") or (exif.tobytes() if exif and kind != "TIFF" else b"")
    texts = getattr(opened, "text", {})
    return Details(
        kind,
        None if image.mode == "CMYK" else info.get("icc_profile"),
        exif_of_tiff(opened.getexif()) if kind == "TIFF" else tags,
        info.get("xmp") or b"",
        (dpi[0], dpi[1]) if len(dpi) == 2 else None,
        texts={k: v for k, v in texts.items() if k != XMP_KEY and not k.startswith("Raw profile")},
        own={key: info[key] for key in ("comment", "nclx_profile") if info.get(key)},
    )


def _frame(image: Image.Image, stored: str) -> Frame:
    if image.mode[0] in "IF":  # deep grey, which Pillow's own conversions would clip to white
        return Frame(np.asarray(image, np.float32 if image.mode == "F" else np.uint16))
    if image.mode == "CMYK":
        return Frame(on_screen(image, "RGB", image.info.get("icc_profile")))
    mode = "L" if Image.getmodebase(image.mode) == "L" and image.mode[0] != "P" else "RGB"
    if not image.has_transparency_data:
        return Frame(np.asarray(image.convert(mode)))
    # Pillow rescales a PNG's tones to 8 bits, but not the one tone that stands for transparent.
    key = image.info.get("transparency")
    if key is not None and stored in ("L;2", "L;4"):
        largest = 2 ** int(stored[-1]) - 1
        image.info["transparency"] = key * 255 // largest if key <= largest else key
    return split_alpha(np.asarray(image.convert("RGBA").convert(f"{mode}A")))


def write_frames(frames: list[Frame], details: Details, kind: str) -> bytes:
    """The tones are of 8 or 16 bits, and are cut to 8 if the format has no more."""
    settings = SETTINGS.get(kind, {}) | _kept(details, kind)
    deep = frames[0].tones.itemsize > 1
    if deep and kind == "PNG":
        # Pillow writes the details for a stand-in, and they go in after the true header.
        stand_in = _saved(Image.new("L", (1, 1)), kind, settings)
        chunks = stand_in[PNG_HEADER : stand_in.rindex(b"IDAT") - 4]
        bare = bytes(imagecodecs.png_encode(np.ascontiguousarray(with_alpha(frames[0])), level=3))
        return bare[:PNG_HEADER] + chunks + bare[PNG_HEADER:]
    if deep and kind == "HEIF":
        samples, file = with_alpha(frames[0]), io.BytesIO()
        mode = ("L", "LA", "RGB", "RGBA")[np.atleast_3d(samples).shape[2] - 1]
        pillow_heif.encode(f"{mode};16", samples.shape[1::-1], samples.tobytes(), file, **settings)
        return file.getvalue()
    has_alpha = any(frame.alpha is not None for frame in frames)
    first, *others = (
        Image.fromarray(at_depth(with_alpha(frame, always=has_alpha), np.dtype(np.uint8)))
        for frame in frames
    )
    if others:
        settings |= {"save_all": True, "append_images": others, **details.timing}
    return _saved(first, kind, settings)


def _kept(details: Details, kind: str) -> dict[str, Any]:
    kept: dict[str, Any] = {"icc_profile": details.profile, "dpi": details.dpi}
    for name, data in ("exif", details.exif), ("xmp", details.xmp):
        if kind != "JPEG" or len(data) < JPEG_SEGMENT:
            kept[name] = data
    if kind == "PNG":
        kept["pnginfo"] = texts = PngImagePlugin.PngInfo()
        for key, text in details.texts.items():
            texts.add_text(key, text)
        if details.xmp:
            texts.add_itxt(XMP_KEY, details.xmp)
    own = details.own if kind == details.kind else {}
    return {name: value for name, value in {**kept, **own}.items() if value}


def _saved(image: Image.Image, kind: str, settings: dict[str, Any]) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **settings)
    return file.getvalue()
