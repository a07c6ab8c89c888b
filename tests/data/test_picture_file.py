import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from core import InputError, read_image
from core.data.picture_file import MOST_PIXELS, Picture, read_mask, read_picture

GREY = np.add.outer(4 * np.arange(16), 6 * np.arange(32)).astype(np.uint8)
COLOUR = np.dstack([GREY, 255 - GREY, GREY // 2])
DEEP = GREY.astype(np.uint16) * 257 + 3


def saved(image, kind="PNG", **settings):
    file = io.BytesIO()
    image = image if isinstance(image, Image.Image) else Image.fromarray(image)
    image.save(file, kind, **settings)
    return io.BytesIO(file.getvalue())


def png(width, height, bits, colour_type, rows, key=b""):
    """For the kinds of PNG that Pillow reads but cannot write."""
    header = struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, 0)
    chunks = [
        b"IHDR" + header,
        *[b"tRNS" + key] * bool(key),
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    ]
    body = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return io.BytesIO(b"\x89PNG\r\n\x1a\n" + b"".join(body))


def tiff(tones, **settings):
    file = io.BytesIO()
    tifffile.imwrite(file, tones, **settings)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, GREY[:, ::-1]), (3, GREY[::-1, ::-1]), (6, np.rot90(GREY)), (8, np.rot90(GREY, -1))],
)
def test_exif_orientation(kind, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert read_image(saved(stored, kind, exif=exif)) == pytest.approx(GREY / 255, abs=0.02)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "CMYK"])
def test_modes_give_the_tones_shown(mode):
    image = Image.fromarray(COLOUR).convert(mode)
    shown = np.asarray(image.convert("L" if mode in "1L" else "RGB"))
    assert np.array_equal(read_picture(saved(image, "TIFF")).tones, shown)


def test_deep_grey_keeps_its_tones():
    files = saved(DEEP), tiff(DEEP, byteorder=">"), tiff(65535 - DEEP, photometric="miniswhite")
    assert read_image(tiff((DEEP / 65535).astype(np.float32))) == pytest.approx(DEEP / 65535)
    for file in files:
        assert np.array_equal(read_picture(file).tones, DEEP)


def test_twelve_bits_are_not_dark():
    packed = tiff(np.frombuffer(b"\xff\xf8\x00\0", "<u2")[None]).getvalue()
    sixteen, twelve = (struct.pack("<HHIH", 258, 3, 1, bits) for bits in (16, 12))
    values = read_image(io.BytesIO(packed.replace(sixteen, twelve)))
    assert values[0] == pytest.approx([1, 0.5], abs=1e-3)


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    usual = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = usual.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    shown = read_image(saved(COLOUR, icc_profile=swapped))
    assert shown == pytest.approx(COLOUR[..., ::-1] / 255, abs=0.01)
    assert np.array_equal(read_picture(saved(COLOUR, icc_profile=b"broken")).tones, COLOUR)


@pytest.mark.parametrize(
    ("file", "shape"),
    [
        (png(2, 1, 4, 0, b"\0\xf3", key=b"\0\x0f"), (1, 2)),
        (png(2, 1, 2, 0, b"\0\x60", key=b"\0\x01"), (1, 2)),
        (png(2, 1, 16, 0, b"\0\x12\x34\x34\x34", key=b"\x12\x34"), (1, 2)),
        (png(2, 1, 16, 2, b"\0" + b"\x12\x34" * 3 + b"\x34" * 6, key=b"\x12\x34" * 3), (1, 2, 3)),
        (png(2, 1, 16, 4, b"\0\x11\x11\0\0\x22\x22\xff\xff"), (1, 2)),
    ],
)
def test_transparency_at_every_depth(file, shape):
    picture = read_picture(file)
    assert (picture.alpha.tolist(), picture.tones.shape) == ([[0, 255]], shape)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp"])
def test_transparency_survives_saving(suffix):
    picture = read_picture(io.BytesIO(Picture(COLOUR, GREY).encode(suffix)))
    assert np.array_equal(picture.tones, COLOUR)
    assert np.array_equal(picture.alpha, GREY)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_sixteen_bits_survive_saving(suffix):
    assert np.array_equal(read_picture(io.BytesIO(Picture(DEEP).encode(suffix))).tones, DEEP)


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".tiff", ".heic", ".avif", ".bmp"])
def test_files_are_opened_by_content(tmp_path, suffix):
    (tmp_path / "wrong.png").write_bytes(Picture(COLOUR).encode(suffix))
    assert read_image(tmp_path / "wrong.png") == pytest.approx(COLOUR / 255, abs=0.05)


@pytest.mark.parametrize("tones", [COLOUR, DEEP, GREY[:1]])
def test_reduced(tones):
    small = Picture(tones).reduced(8)
    assert 0 < small.size[0] * small.size[1] <= 8
    assert small.tones.dtype == tones.dtype
    assert small.tones.mean() == pytest.approx(tones.mean(), rel=0.02)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".webp", ".heic", ".avif"])
def test_a_cut_off_file_is_refused(suffix):
    whole = Picture(np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype="u1"))
    content = whole.encode(suffix)
    with pytest.raises(InputError, match=r"cut off|not a picture"):
        read_picture(io.BytesIO(content[: len(content) // 2]))


def test_other_refusals(tmp_path):
    assert MOST_PIXELS >= 50_000_000
    for action, words in [
        (lambda: read_picture(io.BytesIO(b"%PDF-1.7\n")), "not a picture"),
        (lambda: read_picture(tmp_path / "absent.png"), "No such file"),
        (lambda: read_picture(png(9000, 9000, 8, 0, b"")), "65 megapixels"),
        (lambda: read_picture(png(90_000, 90_000, 8, 0, b"")), "65 megapixels"),
        (lambda: read_mask(saved(GREY.T), Picture(GREY)), "16 x 32 pixels, but"),
        (lambda: Picture(GREY).encode(".pdf"), "picture type"),
        (lambda: Picture(GREY, GREY).encode(".jpg"), "transparency"),
        (lambda: Picture(np.zeros((1, 20_000), np.uint8)).encode(".webp"), "cannot hold"),
        (lambda: Picture(GREY).save(tmp_path / "absent" / "out.png"), "cannot be written"),
    ]:
        with pytest.raises(InputError, match=words):
            action()


def test_masks():
    marked = GREY > 100
    ones = marked.astype(np.uint8)
    for mask in (marked, ones, 255 * ones, np.dstack([0 * COLOUR, 255 * ones])):
        assert np.array_equal(read_mask(saved(mask), Picture(GREY)), marked)


def test_a_mask_fits_the_upright_picture():
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = read_picture(saved(np.rot90(GREY), exif=exif))
    assert np.array_equal(read_mask(saved(GREY > 100), picture), picture.tones > 100)
