"""TIFF in any depth and with any number of frames, which is more than Pillow can hold."""

import io
import logging
import math
import re
import struct
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import IFD, Base
from tifffile import EXTRASAMPLE, PHOTOMETRIC, RESUNIT

from ..errors import InputError
from .picture_details import ORIENTATION, Details, Frame, check_size, split_alpha, with_alpha

PLAIN = PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB
SENSOR = PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW
CAPTIONS = Base.Make, Base.Model, Base.DateTime, Base.Artist, Base.Copyright
FOLDERS = IFD.Exif, IFD.GPSInfo  # tags that point to more tags
RAW = "This is a camera's raw file. Export it from a raw converter as a 16-bit TIFF first."

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # we say what is wrong ourselves


def read_tiff(
    file: BinaryIO, most_pixels: int, every_frame: bool
) -> tuple[list[Frame], Details] | None:
    """None for the kinds whose tones are coded, such as a palette or CMYK: Pillow decodes them."""
    with tifffile.TiffFile(file) as tiff:
        if every_frame and is_cut_off(tiff):
            raise EOFError
        chosen = _full_pictures(tiff, every_frame)
        page: Any = chosen[0].keyframe
        premultiplied = EXTRASAMPLE.ASSOCALPHA in page.extrasamples and page.bitspersample == 8
        if page.photometric not in PLAIN or page.bitspersample < 8 or premultiplied:
            return None
        pixels = page.imagelength * page.imagewidth
        # Samples that are neither colours nor transparency are channels, and count as frames.
        as_one = page.photometric == PHOTOMETRIC.RGB or (
            page.samplesperpixel == 2 and any(page.extrasamples)
        )
        samples = page.samplesperpixel if as_one else 1
        if not every_frame:
            chosen = [page]
        check_size(pixels, sum(each.size for each in chosen) // (pixels * samples), most_pixels)
        if samples > 4 or page.dtype.kind not in "uif":
            raise InputError("The picture must have real numbers, and four or fewer to a pixel.")
        arrays = [frames_first(each.asarray(), each.axes, as_one) for each in chosen]
        details = _details(file, tiff, page)
    orientation = page.tags.valueof(ORIENTATION, 1)
    if len(arrays) == 1 and every_frame:
        details = replace(details, own={**details.own, "leading": arrays[0].shape[:-3]})
    frames = [
        split_alpha(upright(frame, orientation))
        for array in arrays
        for frame in array.reshape(-1, *array.shape[-3:])
    ]
    if page.photometric == PHOTOMETRIC.MINISWHITE and page.dtype.kind == "u":
        frames = [Frame(2**page.bitspersample - 1 - tones, alpha) for tones, alpha in frames]
    return frames if every_frame else frames[:1], details


def is_cut_off(tiff: tifffile.TiffFile) -> bool:
    """Whether the last page points to one beyond the end. tifffile would just give fewer."""
    handle, layout = tiff.filehandle, tiff.tiff
    handle.seek(tiff.pages.next_page_offset or 0)
    return bool(
        struct.unpack(layout.offsetformat, handle.read(layout.offsetsize))[0] >= handle.size
    )


def _full_pictures(tiff: tifffile.TiffFile, every_frame: bool) -> list[Any]:
    """The series of frames that are no thumbnails."""
    first: Any = tiff.pages.first
    tiff.filehandle.seek(8)
    from_canon = tiff.filehandle.read(3) == b"CR\x02"
    pages = [first, *(first.pages or ())]
    if from_canon or first.is_dng or any(page.photometric in SENSOR for page in pages):
        raise InputError(RAW)
    series: list[Any] = [each for each in tiff.series if not each.keyframe.is_reduced]
    if not series:
        raise InputError(f"The file has only a preview that can be read. {RAW}")
    largest = max(series, key=lambda each: each.keyframe.size).keyframe
    alike = [
        each
        for each in series
        if (each.keyframe.shape, each.dtype) == (largest.shape, largest.dtype)
    ]
    # Not every program marks its thumbnail as one.
    others = [each for each in series if each.keyframe.size > largest.size / 16]
    if every_frame and len(others) > len(alike):
        raise InputError("The file's pages differ in size or depth. Save each as its own file.")
    return alike


def frames_first(array: np.ndarray, axes: str, as_one: bool) -> np.ndarray:
    """Any leading axes, and then rows, columns and samples."""
    last = [axes.rindex(axis) for axis in ("YXS" if as_one else "YX")]
    moved = np.moveaxis(array, last, range(-len(last), 0))
    return moved if as_one else moved[..., None]


def upright(frame: np.ndarray, orientation: int) -> np.ndarray:
    turned = frame.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else frame
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return turned[::down, ::across]


def _details(file: BinaryIO, tiff: tifffile.TiffFile, page: Any) -> Details:
    resolution = page.resolution[:: -1 if page.tags.valueof(ORIENTATION, 1) > 4 else 1]
    per_inch = {RESUNIT.INCH: 1, RESUNIT.CENTIMETER: 2.54}.get(page.resolutionunit)
    own: dict[str, Any] = {"planarconfig": page.planarconfig, "extrasamples": page.extrasamples}
    if all(0 < each < math.inf for each in resolution):
        own |= {"resolution": resolution, "resolutionunit": page.resolutionunit}
    if not tiff.is_shaped:  # ImageJ and OME keep a stack's axes and scale here
        own["description"] = page.description.encode()
    has_dpi = per_inch and "resolution" in own and "XResolution" in page.tags
    file.seek(0)
    tags = Image.Exif()
    tags.load_from_fp(file)
    xmp = page.tags.valueof("XMP", b"")
    unused_bits = page.dtype.kind == "u" and page.bitspersample < 8 * page.dtype.itemsize
    return Details(
        "TIFF",
        page.iccprofile,
        exif_of_tiff(tags),
        re.sub(rb'(tiff:Orientation(?:="|>))\d', rb"\g<1>1", xmp if type(xmp) is bytes else b""),
        (per_inch * resolution[0], per_inch * resolution[1]) if per_inch and has_dpi else None,
        2**page.bitspersample - 1 if unused_bits else None,
        own=own,
    )


def exif_of_tiff(tags: Image.Exif) -> bytes:
    """Without the tags that say how this one file is laid out."""
    exif = Image.Exif()
    exif.update({tag: tags[tag] for tag in CAPTIONS if isinstance(tags.get(tag), str)})
    exif.update({tag: _folder(tags, tag) for tag in FOLDERS if tag in tags})
    return exif.tobytes() if exif else b""


def _folder(tags: Image.Exif, folder: int) -> dict[int, Any]:
    return {tag: value for tag, value in tags.get_ifd(folder).items() if tag != IFD.Interop}


def write_tiff(frames: list[Frame], details: Details) -> bytes:
    own = dict(details.own if details.kind == "TIFF" else {})
    has_alpha, colour = any(f.alpha is not None for f in frames), frames[0].tones.ndim == 3
    array = np.stack([with_alpha(frame, always=has_alpha) for frame in frames])
    leading = own.pop("leading", None)
    if leading is None or math.prod(leading) != len(frames):
        leading = array.shape[:1] if len(frames) > 1 else ()
    array = array.reshape(*leading, *array.shape[1:])
    if not (colour or has_alpha):
        own.pop("planarconfig", None)
    elif own.setdefault("planarconfig", 1) == tifffile.PLANARCONFIG.SEPARATE:
        array = np.moveaxis(array, -1, -3)
    alpha_kind = own.pop("extrasamples", ()) or [EXTRASAMPLE.UNASSALPHA]
    if details.dpi and "resolution" not in own:
        own["resolution"] = details.dpi
    exif = Image.Exif()
    exif.load(details.exif)
    folders = {tag: entries for tag in FOLDERS if (entries := _folder(exif, tag))}
    tags: list[Any] = [
        (tag, "s", 0, str(exif[tag]).encode("latin-1", "replace"), True)
        for tag in CAPTIONS
        if tag in exif
    ]
    tags += [(tag - 1, "I", 1, 0, True) for tag in folders]  # see _add_folders
    if details.xmp:
        tags.append((Base.XMLPacket, "B", len(details.xmp), details.xmp, True))
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        array,
        byteorder="<",
        photometric="rgb" if colour else "minisblack",
        extrasamples=alpha_kind if has_alpha else None,
        bitspersample=details.white.bit_length() if details.white else None,
        iccprofile=details.profile,
        metadata=None if own.get("description") else {},
        extratags=tags,
        **own,
    )
    _add_folders(file, folders)
    return file.getvalue()


def _add_folders(file: io.BytesIO, folders: dict[IFD, dict[int, Any]]) -> None:
    """tifffile writes no EXIF. Pillow's goes at the end, and a stand-in tag is pointed at it."""
    for tag, entries in folders.items():
        file.seek(0)
        with tifffile.TiffFile(file) as tiff:
            stand_in = tiff.pages.first.tags[tag - 1].offset
        directory = TiffImagePlugin.ImageFileDirectory_v2(group=tag)
        directory.update(entries)
        end = file.seek(0, io.SEEK_END)
        start = file.seek(end + end % 2)
        file.write(directory.tobytes(start))
        file.seek(stand_in)
        file.write(struct.pack("<HHII", tag, tifffile.DATATYPE.LONG, 1, start))
