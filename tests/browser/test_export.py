"""Exported pages, opened from the disk with the network off."""

import html

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core import complete, to_html
from core.cli import main
from core.course.reading import FOLDER_VARIABLE
from core.display.stage import Stage
from core.export import scene_html
from core.scenes import SCENES
from tests.browser.lab import ITERATE, Lab
from tests.export.reading import COURSE, HOSTILE, parts_of

PIXELS = "c => [...c.getContext('2d').getImageData(0, 0, c.width, 40).data]"


@pytest.fixture
def offline(browser, tmp_path):
    context = browser.new_context(viewport={"width": 1366, "height": 768}, offline=True)
    lab = Lab(context.new_page(), tmp_path.as_uri())
    yield lab
    ran = [frame.evaluate("window.ran") for frame in lab.page.frames]
    context.close()
    assert not lab.faults and not any(ran)


def test_a_course_is_walked_from_the_disk(offline, tmp_path, monkeypatch):
    (tmp_path / "my #1.toml").write_text(COURSE)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    assert main(["site", str(tmp_path / "site"), "--only", "my*"]) == 0
    page = offline.page
    offline.open("site/index.html", playing=False)
    page.get_by_role("link", name=f"Two ranks {HOSTILE}").click()
    offline.shows("Make a prediction")
    expect(page.locator(".question math")).to_be_visible()
    page.get_by_label("No", exact=True).check()
    offline.press("Play")
    offline.finish()
    page.get_by_text("Explain", exact=True).click()
    offline.press("Use rank 2")
    offline.shows("Rank: 1 → 2")
    offline.shows("Now it fits.")
    offline.finish()
    expect(page.locator(".pinned .main figcaption")).to_contain_text("rank 1")
    expect(page.locator(".stage > .main figcaption")).to_contain_text("rank 2")
    expect(page.locator(".plot:visible:not(:has(.trace))")).to_have_count(0)
    page.locator(".stage > .main figcaption").click()
    page.keyboard.press("ArrowLeft")
    expect(offline.player).to_have_attribute("data-iteration", "5")
    page.get_by_role("link", name="Next").click()
    offline.shows("Step 2 of 3")
    expect(page.locator("main[data-change] .explainer")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    offline.shows("This needs the app.")
    page.get_by_role("link", name="Finish").click()
    offline.shows("Start the course")


@pytest.mark.parametrize("name", ["images", "matrices"])
def test_the_browser_multiplies_factors_into_the_servers_pictures(offline, tmp_path, name):
    scene = SCENES[name]({"solver": "svp", "rivals": [], "rank": 5, "max_iter": 2})
    runs = {label: run.finish() for label, run in scene.runs(replay=True).items()}
    (tmp_path / "run.html").write_text(page := scene_html(scene, runs), "utf-8")
    assert "factors" in parts_of(page)[0]["data"]["recording"]["lanes"][0]["frames"][0]["panels"][0]
    offline.open("run.html")
    offline.finish()
    for panel in Stage(scene.preview(), "").painter()(runs["SVP"].estimate):
        offline.page.click(f"[data-panel={panel.id}]")
        canvas = offline.page.locator(f".main [data-panel={panel.id}] canvas")
        zoom = canvas.evaluate("canvas => canvas.width") // panel.grid.shape[1]
        drawn = np.reshape(canvas.evaluate(PIXELS), (40, -1, 4))[::zoom, ::zoom, :3]
        assert np.abs(drawn - np.asarray(panel.image())[: len(drawn)]).mean() < 1


def test_one_file_plays_in_a_sandboxed_frame_and_labels_stay_text(offline, tmp_path):
    table = pd.DataFrame(np.outer(range(1, 9), range(1, 5)), dtype=float).add_prefix(HOSTILE)
    table.iloc[0, 0] = np.nan
    inner = html.escape(
        to_html({HOSTILE: complete(table, 1, "als"), "B": complete(table, 1, "svp")})
    )
    frame = f'<iframe sandbox="allow-scripts" width=1200 height=700 srcdoc="{inner}"></iframe>'
    (tmp_path / "slide.html").write_text(f"<meta charset=utf-8>{frame}", "utf-8")
    offline.open("slide.html", playing=False)
    inside = offline.page.frame_locator("iframe")
    expect(inside.locator(ITERATE)).to_be_visible()
    expect(inside.get_by_role("button", name=HOSTILE)).to_be_visible()
    expect(inside.locator(".plot .scatterlayer .trace").first).to_be_attached()


def test_the_page_gives_its_whole_run_and_scrubs_without_the_server(lab):
    lab.open("Matrices?solver=svp&rivals=&max_iter=12&matrix.rows=80&pin.max_iter=3")
    lab.details("Take it away")
    (part,) = parts_of(lab.download("Web page, HTML").decode())
    for each, length in (part, 12), (part["pinned"], 3):
        assert len(each["data"]["recording"]["lanes"][0]["frames"]) == length
    lab.finish()
    lab.page.locator(".scrub").fill("0.75")
    lab.page.wait_for_function("document.querySelector('.player').player.line.reels.size")
    lab.player.evaluate("root => root.player.frames.clear()")  # those that it has played
    lab.page.route("**/lab/play/*", lambda route: None)  # it is never answered
    for share, iteration in ("0.5", "6"), ("0.25", "3"):
        lab.page.locator(".scrub").fill(share)
        expect(lab.player).to_have_attribute("data-iteration", iteration)
    lab.page.unroute_all(behavior="ignoreErrors")
