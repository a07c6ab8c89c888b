"""What the user chose or made stays, what belonged to a file goes with it, and downloads match."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from benchmarks.serving import serve
from core.catalogue.scene_file import SavedScene, decode
from core.data.gallery import tartan
from core.data.picture_file import Picture
from core.scenes.matrices.homework import export
from core.scenes.pictures import PictureScene
from core.scenes.upload import Upload
from tests.browser.lab import Lab

FIRST, SECOND = (Picture(tartan()[start : start + 120, :160]).encode() for start in (0, 50))
STARS = "user,item,rating\n" + "".join(f"{n % 23 + 1},i{n % 11},{n % 5 + 1}\n" for n in range(200))


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)))


def saved_mask(lab):
    return pixels(decode(lab.download("Scene file")).files["mask"].data)


def paint_a_dab(lab):
    lab.page.wait_for_function("document.querySelector('.repair canvas')?.width === 160")
    lab.page.locator(".repair canvas").click()


def test_a_painting_outlasts_a_reload_but_not_its_picture_and_stays_private(lab, browser):
    lab.open("Repair?sigma=0&specks=false", playing=False)
    lab.replace("first.png", FIRST)
    paint_a_dab(lab)
    mask = saved_mask(lab)
    assert mask.any()
    lab.page.reload()
    lab.shows("first.png")
    assert np.array_equal(saved_mask(lab), mask)
    with browser.new_context() as elsewhere:
        stranger = Lab(elsewhere.new_page(), lab.url)
        stranger.page.goto(lab.page.url)
        expect(stranger.alert).to_contain_text("a link cannot carry")
        assert "picture" not in decode(stranger.download("Scene file")).files

    lab.sidebar.get_by_text("More settings").click()
    lab.replace("mask.png", Picture(255 - mask).encode(), place=1)
    lab.replace("second.png", SECOND)
    assert not saved_mask(lab).any()
    paint_a_dab(lab)
    assert saved_mask(lab).any()
    lab.page.get_by_role("link", name="Low-Rank Lab").click()
    lab.shows("Seven pixels in ten")
    files = {"picture": Upload("reopened.png", SECOND)}
    lab.upload("a.lowrank", SavedScene("repair", {"sigma": 0}, files).encode())
    lab.shows("reopened.png")
    assert not saved_mask(lab).any()


def test_how_one_ratings_file_was_read_does_not_reach_the_next(lab):
    zeros = "name,a,b,c,d\n" + "".join(f"u{n},0,0,{n % 5 + 1},{n % 2 * 4}\n" for n in range(12))
    lab.open("Ratings?data=upload&file.missing=0&max_iter=3", playing=False)
    lab.replace("zeros.csv", zeros.encode())
    lab.shows("18 ratings")
    lab.sidebar.get_by_text("Test file and titles").click()
    lab.replace("test.csv", b"name,a,b,c,d\nu1,3,4,2,1\nu2,1,2,5,5\n", place=1)
    lab.replace("next.csv", STARS.replace(",1\n", ",0\n").encode())
    lab.shows("200 ratings")
    lab.page.go_back()
    expect(lab.page).to_have_url(re.compile("^(?!.*(revisit|file.missing=0))"))
    lab.details("Take it away")
    saved = decode(lab.download("Scene file"))
    assert list(saved.files) == ["ratings"] and saved.settings["file.missing"] is None


def test_regression_forgets_the_columns_of_the_last_table_and_reloads_with_thousands(lab):
    def table(prefix, columns):
        values = np.random.default_rng(0).normal(size=(12, columns)).round(2)
        return pd.DataFrame(values).add_prefix(prefix).to_csv(index=False).encode()

    lab.open("Regression?data=table&rivals=&solver=least-squares", playing=False)
    lab.replace("first.csv", table("a", 6))
    lab.choose("Responses, Y", "a0")
    expect(lab.page).to_have_url(re.compile("responses=a0"))
    lab.replace("second.csv", table("predictor ", 3000))
    lab.finish()
    assert len(lab.page.url) < 2000 and not lab.alert.count()
    lab.page.reload()
    lab.shows("second.csv")
    lab.finish()


def test_picks_outlast_a_change_of_tab_and_a_typed_user_is_that_user(lab):
    lab.open("Ratings?data=upload&max_iter=12", playing=False)
    lab.replace("stars.csv", STARS.encode())
    lab.details("Recommendations")
    lab.choose("User", "User 1")
    box = lab.page.get_by_role("combobox", name="User")
    box.click()
    box.press_sequentially("18", delay=100)
    box.press("Enter")
    expect(box).to_have_value("User 18")
    lab.page.get_by_text("Me", exact=True).click()
    lab.choose("I love", "i3")
    lab.page.keyboard.press("Escape")
    mine = lab.download("Download these")
    lab.details("The mathematics")
    lab.shows("Words on this page")
    lab.details("Recommendations")
    assert lab.download("Download these") == mine and b"i3," not in mine


def test_homework_is_for_the_secret_in_the_box_and_uploads_outlast_a_change_of_tab(lab):
    lab.open("Matrices?matrix.rows=20&matrix.rank=1&rivals=")
    lab.details("Homework")
    lab.page.get_by_role("textbox", name="Students, one to a line").fill("A")
    for secret in "old", "new":
        lab.page.get_by_role("textbox", name="Secret phrase").fill(secret)
        sheet = zipfile.ZipFile(io.BytesIO(lab.download("Download the problems"))).read("01 A.csv")
        true = export({"matrix.rows": 20, "matrix.rank": 1}, secret, ["A"])
        assert sheet == zipfile.ZipFile(io.BytesIO(true)).read("01 A.csv")
    lab.upload("01 A.csv", sheet.replace(b"NA", b"0"))
    marks = lab.download("Download the marks")
    lab.details("The mathematics")
    lab.shows("Words on this page")
    lab.details("Homework")
    assert lab.download("Download the marks") == marks


def test_a_ninth_row_is_refused_and_the_tiny_grid_stays(lab):
    lab.open(f"Matrices?data=tiny&grid={';'.join(f'{n}+?+{3 * n}' for n in range(1, 9))}", False)
    grid = lab.page.get_by_test_id("stDataFrame").filter(visible=True)
    expect(lab.page.locator(".figure .gtitle")).to_have_count(3)
    grid.click(position={"x": 110, "y": 52})
    lab.page.keyboard.press("Enter")
    lab.page.locator(".gdg-input").fill("7")
    lab.page.keyboard.press("Enter")
    expect(lab.page).to_have_url(re.compile(r"grid=7\+%3F\+3"))
    lab.settle()  # the address changes before the grid is replaced
    grid.click(position={"x": 110, "y": grid.bounding_box()["height"] - 15})
    expect(lab.alert).to_contain_text("1 to 8 rows")
    expect(lab.page.locator(".figure .gtitle")).to_have_count(3)
    expect(grid).to_be_visible()
    assert "grid=7+%3F+3" in lab.page.url and lab.page.url.count("%3B") == 7


def test_a_figures_run_opens_whatever_its_page_last_showed(lab):
    lab.open("Sensing?target=planted&matrix.rows=12&seed=5")
    lab.page.get_by_role("link", name="Papers").click()
    lab.choose("Paper", "Jain, Meka & Dhillon (2010)")
    lab.choose("Figure", "1b: A rank-4 logo from random measurements")
    lab.page.get_by_role("link", name="Watch one of these runs").click()
    lab.shows("d = 1,284 measurements")
    expect(lab.page).to_have_url(re.compile("Sensing.target=logo.*seed=0"))


def test_the_result_is_the_iterate_and_the_algorithm_on_the_screen(lab):
    settings = {"picture": "upload", "solver": "svp", "rivals": ["als"], "max_iter": 6, "rank": 4}
    lab.open("Images?picture=upload&solver=svp&rivals=als&max_iter=6&rank=4", playing=False)
    lab.replace("first.png", FIRST)
    lab.finish()

    def iterate(label, number, **changes):
        scene = PictureScene(settings | changes, {"picture": Upload("first.png", FIRST)})
        run = scene.runs()[label]
        while run.iteration < number:
            run.advance()
        return scene.as_picture(run.estimate).tones

    lab.page.locator(".lanes").get_by_role("button", name="ALS").click()
    lab.page.locator(".scrub").fill("0.4")
    assert np.array_equal(pixels(lab.download("Download the result")), iterate("ALS", 2))
    assert lab.shown() == 2
    lab.sidebar.get_by_text("More settings").click()
    lab.page.get_by_role("spinbutton", name="Seed").fill("3")  # and no Enter
    assert np.array_equal(pixels(lab.download("Download the result")), iterate("SVP", 6, seed=3))


def test_a_diverged_run_ends_on_its_result_and_a_saved_race_has_a_key(lab):
    lab.open("Matrices?svp.step=paper&sampling.density=0.2&rank=4&rivals=als")
    lab.finish()
    best = min(lab.rows(), key=lambda row: row["observed_rmse"])
    expect(lab.status).to_contain_text(f"fitted best: number {best['iteration']}.")
    expect(lab.page.locator(".main figcaption")).to_contain_text(
        f"Best iterate: RMSE {best['truth_rmse']:.3g}"
    )
    expect(lab.page.locator(".results tr").nth(1)).to_contain_text(f"{best['truth_rmse']:.4g}")
    lab.page.locator(".plot.wide").hover()
    with lab.page.expect_download() as started:
        lab.page.locator(".plot.wide [data-title='Save as SVG']").click()
    key = re.findall(r'class="legendtext"[^>]*>([^<]+)', started.value.path().read_text("utf-8"))
    assert {"SVP", "ALS"} <= set(key)


def test_a_class_link_names_the_server_as_students_reach_it(context):
    flags = "--class", "--server.address=127.0.0.1", "--browser.serverAddress=lab.example"
    with serve(*flags) as server, context.new_page() as page:
        lab = Lab(page, server.url)
        lab.open("Images?adaptive-als.max_rank=60")
        lab.details("Take it away")
        lab.shows(server.url.replace("127.0.0.1", "lab.example") + "/Images?picture=mondrian")
        assert not lab.alert.count() and "External" not in server.log()
