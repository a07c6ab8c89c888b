"""Writing a clip a frame at a time: an MP4 or, without PyAV, a TIFF stack."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from typing import BinaryIO

import numpy as np
import tifffile

from ...arrays import Pixels
from .clip import Clip
from .movie import has_pyav

Write = Callable[[Pixels], object]  # takes H x W x 3, or H x W for grey


def usual_ending() -> str:
    return ".mp4" if has_pyav() else ".tif"


def writing(file: BinaryIO, ending: str, like: Clip) -> AbstractContextManager[Write]:
    return _movie(file, like) if ending == ".mp4" else _stack(file)


@contextmanager
def _movie(file: BinaryIO, like: Clip) -> Iterator[Write]:
    import av

    height, width = like.shape
    options = {"preset": "ultrafast", "crf": "18"}
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream(
            "libx264", Fraction(like.rate).limit_denominator(1001), options
        )
        # Players expect colour at half size, which needs even sides.
        codec = stream.codec_context
        codec.pix_fmt = "yuv444p" if height % 2 or width % 2 else "yuv420p"
        codec.height, codec.width = height, width
        codec.colorspace = 6  # BT.601. Untold, a player takes a large frame for BT.709

        def write(pixels: Pixels) -> None:
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24" if np.ndim(pixels) == 3 else "gray")
            frame.color_range = 2  # from 0 to 255, where the file has from 16 to 235
            container.mux(stream.encode(frame.reformat(format=codec.pix_fmt, dst_color_range=1)))

        yield write
        container.mux(stream.encode(None))


@contextmanager
def _stack(file: BinaryIO) -> Iterator[Write]:
    with tifffile.TiffWriter(file, bigtiff=True) as tiff:
        yield lambda pixels: tiff.write(pixels, compression="zlib", metadata=None)
