import io
import zipfile

import numpy as np
import tifffile
from PIL import Image
from playwright.sync_api import expect
from skimage import data

from core.data.picture_file import Picture

CAT = data.chelsea()[60:180, 100:260] / 255
GRAINY = Picture.from_values(CAT + np.random.default_rng(0).normal(0, 0.06, CAT.shape))


def test_strength_mixes_at_once_and_the_noise_is_drawn(lab):
    lab.open("Repair?strength=0.1", playing=False)
    lab.replace("cat.png", GRAINY.encode())
    expect(lab.page.locator(".figure .scatterlayer .trace")).to_have_count(6)
    lab.page.wait_for_function("document.querySelector('.repair .after')?.naturalWidth === 160")
    weak = np.asarray(Image.open(io.BytesIO(lab.download("Download at full size"))))
    assert 0.5 < np.std(weak - GRAINY.tones.astype(float)) < 2
    after = lab.page.locator(".repair .after").get_attribute("src")
    lab.page.select_option(".repair .view", label="What was removed")
    expect(lab.page.locator(".repair .after")).not_to_have_attribute("src", after)
    lab.sidebar.get_by_role("slider").first.press("ArrowLeft")
    lab.page.wait_for_url(lambda url: "strength=0.0&" in url)
    same = np.asarray(Image.open(io.BytesIO(lab.download("Download at full size"))))
    assert np.array_equal(same, GRAINY.tones)


def test_several_files_are_repaired_past_a_bad_one(lab):
    stack = io.BytesIO()
    tifffile.imwrite(stack, GRAINY.tones[:48, :48, :2].T * np.uint16(16), photometric="minisblack")
    files = {
        "broken.png": b"no picture",
        "cat.jpg": GRAINY.encode(".jpg"),
        "stack.tif": stack.getvalue(),
    }
    lab.open("Repair", playing=False)
    lab.page.locator("input[type=file]").first.set_input_files(
        [{"name": name, "mimeType": "image/png", "buffer": data} for name, data in files.items()]
    )
    lab.choose("Picture to preview", "3. stack.tif")
    lab.shows("Repair all 2 frames")
    lab.shows("Show with more contrast")
    lab.press("Repair the 3 files")
    archive = zipfile.ZipFile(io.BytesIO(lab.download("Download 2 of 3 as a zip")))
    expect(lab.alert).to_contain_text("broken.png is left out. This is not a picture")
    assert np.std(np.asarray(Image.open(archive.open("cat.jpg"))) / 255 - CAT) < 0.035
    assert tifffile.imread(io.BytesIO(archive.read("stack.tif"))).shape == (2, 48, 48)
    lab.replace("alone.png", GRAINY.encode())
    expect(lab.sidebar.get_by_text("Picture to preview")).to_have_count(0)
