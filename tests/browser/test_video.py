import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from core.data.clips.reading import read_clip
from core.video.detection import f_measure
from tests.video.clips import as_movie, passing_square

LIT = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return Array.from({ length: data.length / 4 }, (_, pixel) => data[4 * pixel] > 127);
}"""


def test_an_upload_plays_frame_by_frame_and_comes_back_as_files(lab):
    frames, scene, masks = passing_square(20, (48, 64))
    lab.open("Video?clip=upload", playing=False)
    lab.upload("cut.mp4", as_movie(frames)[:900])
    expect(lab.alert).to_contain_text("damaged or cut off")
    lab.replace("square.mp4", as_movie(frames))
    lab.finish()
    for place in 3, 16:
        lab.page.get_by_role("slider", name="Frame", exact=True).fill(str(place))
        lab.shows(f"Frame {place + 1} of 20")
        lit = lab.player.locator("[data-panel=foreground] canvas").evaluate(LIT)
        assert f_measure(np.reshape(lit, (48, 64)), masks[place]) > 0.9
    lab.press("Separate the whole clip")
    empty = Image.open(io.BytesIO(lab.download("Download the empty scene")))
    assert np.abs(np.asarray(empty, float) - scene).mean() < 5
    found = np.stack(list(read_clip(io.BytesIO(lab.download("Download the masks"))).frames()))
    assert f_measure(found[..., 0] > 127, masks) > 0.9
