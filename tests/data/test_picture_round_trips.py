"""A file comes back as what it was."""

import io

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from core import InputError, read_image
from core.data.picture_file import Picture, read_picture

RNG = np.random.default_rng(0)
COLOUR = RNG.integers(256, size=(16, 24, 3), dtype=np.uint8)
DEEP = RNG.integers(65536, size=(16, 24, 4), dtype=np.uint16)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
PROFILE = SRGB.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
TAKEN = "2019:07:14 18:30:00"


def tiff(*arrays, **settings):
    file = io.BytesIO()
    with tifffile.TiffWriter(file, imagej=settings.pop("imagej", False)) as writer:
        for array in arrays:
            writer.write(array, **settings)
    return io.BytesIO(file.getvalue())


def saved(tones, kind, **settings):
    file = io.BytesIO()
    Image.fromarray(tones).save(file, kind, **settings)
    return io.BytesIO(file.getvalue())


def again(file, ending=None):
    picture = read_picture(file)
    return io.BytesIO(picture.encode(ending or picture.endings[0]))


def camera_exif(orientation):
    exif = Image.Exif()
    exif.update({Base.Orientation: orientation, Base.Model: "Box"})
    exif[IFD.Exif] = {Base.DateTimeOriginal: TAKEN}
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N"}
    return exif.tobytes()


def check_details(file):
    image = Image.open(file)
    exif = image.getexif()
    assert exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] == TAKEN and exif[Base.Model] == "Box"
    assert exif.get_ifd(IFD.GPSInfo)[GPS.GPSLatitudeRef] == "N"
    assert exif.get(Base.Orientation, 1) == 1 and image.size == (16, 24)
    assert image.info["icc_profile"] == PROFILE
    return image


@pytest.mark.parametrize(
    ("array", "settings"),
    [
        (DEEP[..., :3], {"compression": "lzw"}),
        (DEEP, {"photometric": "rgb", "extrasamples": ["unassalpha"]}),
        (DEEP[..., :3].transpose(2, 0, 1), {"photometric": "rgb", "planarconfig": "separate"}),
        (COLOUR.transpose(2, 0, 1), {"photometric": "minisblack"}),
        (np.stack([COLOUR, 255 - COLOUR]), {}),
        (RNG.normal(102, 1, (9, 7)).astype("f4"), {}),
        (RNG.normal(0, 1e-9, (9, 7, 3)), {"photometric": "rgb"}),
        (RNG.integers(-900, 900, (5, 9, 7), "i2"), {}),
        (RNG.integers(10**6, size=(9, 7), dtype="u4"), {}),
    ],
)
def test_a_tiff_keeps_its_numbers_type_and_shape(array, settings):
    found = tifffile.imread(again(tiff(array, **settings)))
    assert found.dtype == array.dtype and np.array_equal(found, array)


def test_a_microscopes_stack_keeps_its_axes_and_scale():
    stack = RNG.integers(4096, size=(3, 2, 8, 9), dtype="u2")
    notes = {"axes": "ZCYX", "unit": "um", "spacing": 0.5}
    file = again(tiff(stack, imagej=True, metadata=notes, resolution=(6.25, 6.25)))
    with tifffile.TiffFile(file) as found:
        assert found.series[0].axes == "ZCYX" and np.array_equal(found.asarray(), stack)
        assert found.imagej_metadata["spacing"] == 0.5 and found.pages[0].resolution == (6.25, 6.25)


def test_pages_written_one_by_one_are_a_stack_and_a_thumbnail_is_not():
    pages = list(DEEP.transpose(2, 0, 1))
    assert np.array_equal(tifffile.imread(again(tiff(pages[0][:3, :3], *pages))), pages)
    with pytest.raises(InputError, match="differ in size"):
        read_picture(tiff(pages[0], pages[1][1:]))


@pytest.mark.parametrize("samples", [1, 2, 3, 4])
def test_a_png_keeps_16_bits(samples):
    array = np.ascontiguousarray(DEEP[..., :samples].squeeze())
    file = again(io.BytesIO(imagecodecs.png_encode(array)))
    assert np.array_equal(imagecodecs.png_decode(file.read()), array)


def test_a_heic_keeps_more_than_8_bits():
    ramp = np.dstack([np.tile(np.linspace(20_000, 24_000, 64).astype("u2"), (64, 1))] * 3)
    found = read_picture(io.BytesIO(Picture(ramp).encode(".heic"))).tones
    assert len(np.unique(found)) > 32 and found == pytest.approx(ramp, abs=200)


@pytest.mark.parametrize("kind", ["PNG", "GIF", "WEBP"])
def test_an_animation_keeps_its_frames_and_their_times(kind):
    first, *others = COLOUR.transpose(2, 0, 1)
    more = {"append_images": [Image.fromarray(each) for each in others], "duration": [50, 200, 90]}
    found = read_picture(again(saved(first, kind, save_all=True, lossless=True, **more)))
    assert found.details.timing["duration"] == [50, 200, 90]
    assert np.array_equal(np.atleast_3d(found.frames[2].tones)[..., 0], others[1])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("ending", [".jpg", ".png", ".tif", ".webp", ".heic"])
def test_exif_resolution_and_profile_are_kept(kind, ending):
    file = saved(COLOUR, kind, exif=camera_exif(6), dpi=(300, 150), icc_profile=PROFILE)
    image = check_details(again(file, ending))
    if ending not in (".webp", ".heic"):  # which have no place for it
        assert [float(each) for each in image.info["dpi"]] == pytest.approx([150, 300], abs=0.1)


@pytest.mark.parametrize("ending", [".png", ".tif"])
def test_deep_colour_keeps_its_details_too(ending):
    details = read_picture(saved(COLOUR, "JPEG", exif=camera_exif(6), icc_profile=PROFILE)).details
    tones = DEEP[..., :3].swapaxes(0, 1)
    file = again(io.BytesIO(Picture(tones, None, details).encode(ending)))
    check_details(file)
    assert np.array_equal(read_picture(file).tones, tones)


def test_tones_stay_in_their_own_gamut_unless_the_format_has_no_profiles():
    file = saved(COLOUR, "PNG", icc_profile=PROFILE)
    assert np.array_equal(Image.open(again(file)), COLOUR)
    assert read_image(again(file, ".bmp")) == pytest.approx(read_image(file))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_uncompressed_grey_tiff_is_upright_by_path(tmp_path, orientation):
    grey, path = COLOUR[..., 0], tmp_path / "turned.tif"
    tifffile.imwrite(path, grey, extratags=[(Base.Orientation, "H", 1, orientation, True)])
    expected = ImageOps.exif_transpose(
        Image.open(saved(grey, "PNG", exif=camera_exif(orientation)))
    )
    assert np.array_equal(read_picture(path).tones, expected)


@pytest.mark.parametrize("photometric", ["cfa", "minisblack"])
def test_a_raw_file_never_gives_its_thumbnail(photometric):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(COLOUR[:6, :8], subfiletype=1, subifds=1, metadata=None)
        writer.write(DEEP[..., 0], photometric=photometric, metadata=None)
    if photometric == "cfa":
        with pytest.raises(InputError, match="raw file"):
            read_picture(file)
    else:
        assert np.array_equal(read_picture(file).tones, DEEP[..., 0])


def test_a_64_megapixel_photo_is_read():
    assert read_picture(saved(np.zeros((6936, 9248), "u1"), "JPEG")).size == (9248, 6936)


def test_a_png_with_a_long_history_is_read_and_keeps_it():
    texts, history = PngImagePlugin.PngInfo(), "<rdf:li>edit</rdf:li>" * 100_000
    texts.add_itxt("XML:com.adobe.xmp", history, zip=True)
    file = saved(COLOUR, "PNG", pnginfo=texts)
    assert read_picture(again(file)).details.xmp == history.encode()
    assert read_picture(again(file, ".jpg")).size == (24, 16)


def test_what_a_format_would_lose_is_refused():
    stack = tiff(DEEP.transpose(2, 0, 1), photometric="minisblack")
    for file, words in (stack, "4 frames"), (tiff(np.ones((3, 5), "f4")), "float32"):
        with pytest.raises(InputError, match=rf"{words}; use \.tif"):
            again(file, ".png")
    with pytest.raises(InputError, match="4 frames together"):
        read_picture(stack, most_pixels=1000)


def test_a_dark_picture_has_contrast_on_request_and_a_usual_one_is_left():
    dark = Picture(DEEP[..., 0] >> 4)
    assert dark.values().max() < 0.07 and dark.values(dark.visible_span).std() > 0.25
    assert Picture(COLOUR).visible_span == (0, 255)


@pytest.mark.parametrize(
    "settings",
    [{}, {"metadata": None}, {"imagej": True}, {"compression": "zlib", "metadata": None}],
)
@pytest.mark.parametrize("share", [0.4, 0.7])
def test_a_cut_off_stack_is_refused_rather_than_shortened(settings, share):
    whole = tiff(RNG.integers(9999, size=(6, 32, 32), dtype="u2"), **settings).getvalue()
    with pytest.raises(InputError, match="cut off"):
        read_picture(io.BytesIO(whole[: int(share * len(whole))]))


def test_twelve_packed_bits_keep_their_counts():
    counts = DEEP[..., 0] >> 4
    file = tiff(counts, bitspersample=12)
    assert np.array_equal(tifffile.imread(again(file)), counts)
    assert read_image(again(file, ".png")) == pytest.approx(counts / 4095, abs=1e-4)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF"])
def test_a_picture_is_never_turned_twice(kind):
    pillow_heif.register_heif_opener()
    file = saved(COLOUR, kind, exif=camera_exif(6))
    for ending in (None, ".jpg"):
        assert read_picture(again(file, ending)).size == read_picture(file).size == (16, 24)
