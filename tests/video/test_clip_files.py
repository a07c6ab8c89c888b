import io
from functools import partial

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from core import InputError, read_image, separate
from core.cli import main
from core.data.clips import movie
from core.data.clips.reading import open_clip, read_clip
from core.video.detection import f_measure
from tests.video.clips import as_gif, as_movie, as_tiff, as_zip, passing_square

FRAMES, SCENE, MASKS = passing_square(23, (48, 64))
FILES = {
    "gif": as_gif,
    "tiff": as_tiff,
    "16-bit tiff": lambda frames: as_tiff(frames * np.uint16(257)),
    "zip": as_zip,
    "mp4": as_movie,
    "webm": partial(as_movie, kind="webm"),
    "upright mov": lambda frames: as_movie(np.rot90(frames, 1, (1, 2)), "mov", -90),
}


def is_near(found, frames):
    return np.abs(np.stack(list(found)) - 1.0 * frames).mean(axis=(1, 2, 3)).max() < 6


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_of_file_gives_its_frames_in_order_and_upright(kind):
    clip = read_clip(io.BytesIO(FILES[kind](FRAMES)))
    assert (clip.count, clip.shape) == (23, (48, 64)) and is_near(clip.frames(), FRAMES)
    assert is_near(clip.sample(40, 1), FRAMES)
    assert [each.shape for each in clip.sample(4, 2)] == [(24, 32, 3)] * 4


@pytest.mark.parametrize("kind", FILES)
def test_a_file_that_is_cut_off_is_refused(kind):
    data = FILES[kind](FRAMES)
    with pytest.raises(InputError, match="damaged or cut off"):
        list(read_clip(io.BytesIO(data[: len(data) * 2 // 3])).frames())


def test_a_loop_in_step_with_the_key_frames_leaves_no_trace_in_the_scene(tmp_path):
    (source := tmp_path / "loop.webm").write_bytes(as_movie([*FRAMES[::6]] * 50, "webm", 0, 4))
    assert np.abs(separate(source).background - 1.0 * SCENE)[MASKS[0]].mean() < 8


def test_a_hurried_sample_comes_from_just_after_every_key_frame(monkeypatch):
    monkeypatch.setattr(movie, "HURRIED_PIXELS", 1)
    clip = read_clip(io.BytesIO(as_movie(FRAMES, "webm", key_every=8)))
    assert is_near(clip.sample(3, 1, hurry=True), FRAMES[::8])
    assert is_near(clip.sample(6, 1, hurry=True), FRAMES[[0, 1, 8, 9, 16, 17]])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "not a clip"),
        (b"#EXTM3U\nother.ts\n", "not a clip"),
        (as_gif(FRAMES[:1]), "single frame"),
        (as_zip([]), "no pictures"),
        (as_zip([*FRAMES[:4], FRAMES[0, :20]]), "Frame 5 differs"),
    ],
    ids=range(5),
)
def test_the_command_says_what_is_wrong_and_leaves_nothing(data, words, tmp_path, capsys):
    (source := tmp_path / "clip").write_bytes(data)
    assert main(["video", str(source), str(tmp_path / "out")]) == 2
    assert words in capsys.readouterr().err and list(tmp_path.iterdir()) == [source]


def test_the_command_writes_the_scene_the_foreground_and_the_masks(tmp_path, capsys):
    (source := tmp_path / "clip.mp4").write_bytes(as_movie(FRAMES))
    out = tmp_path / "out"
    assert main(["video", str(source), str(out)]) == 0
    assert "100%" in capsys.readouterr().err
    assert np.abs(255 * read_image(out / "background.png") - SCENE).mean() < 5
    with open_clip(out / "mask.mp4") as masks, open_clip(out / "foreground.mp4") as foreground:
        found = np.stack(list(masks.frames()))[..., 0] > 127
        assert f_measure(found, MASKS) > 0.9 and masks.rate == 10
        assert is_near(foreground.frames(), FRAMES * found[..., None])


def test_without_pyav_the_other_formats_work(tmp_path, monkeypatch):
    monkeypatch.setattr(movie, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install av"):
        read_clip(io.BytesIO(as_movie(FRAMES)))
    (source := tmp_path / "clip.zip").write_bytes(as_zip(FRAMES))
    assert main(["video", str(source), str(tmp_path)]) == 0
    assert_array_equal(tifffile.imread(tmp_path / "mask.tif") > 0, separate(source).mask)
