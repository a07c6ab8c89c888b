import io
import re
import zipfile

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from benchmarks.serving import serve
from core.catalogue.scene_file import decode
from core.data.gallery import tartan
from core.data.generated import PlantedRegression
from core.data.picture_file import Picture
from tests.browser.lab import Lab

PICTURE = Picture(tartan()[:120, :160]).encode()
NASTY = ["=1+1", "*M*A*S*H*", "<b>bold</b>", "![x](http://127.0.0.1:1/x.png)"]


def test_an_upload_is_recovered_survives_a_page_switch_and_downloads(lab):
    lab.open("Images?picture=upload&noise=none", playing=False)
    lab.upload("tartan.png", PICTURE)
    lab.finish()
    first = lab.rows()
    lab.page.get_by_role("link", name="Papers").click()
    lab.shows("Time for random measurements, rank 5.")
    lab.page.get_by_role("link", name="Images").click()
    lab.finish()
    assert lab.rows() == first  # even its seconds: the same run, not another like it
    result = np.asarray(Image.open(io.BytesIO(lab.download("Download the result"))))
    assert np.abs(result - tartan()[:120, :160].astype(int)).max() <= 1
    for name, text in (
        ("Layers", "numbers:"),
        ("Similar patches", "most similar patches"),
        ("Against ordinary filters", "Biharmonic"),
    ):
        lab.details(name)
        lab.shows(text)


def test_bad_input_gets_one_message_and_loses_no_settings(lab):
    lab.open("Images?picture=upload&noise.level=40&solver=svp&rank=90", playing=False)
    lab.upload("notes.png", b"%PDF-1.4")
    expect(lab.alert).to_have_text(re.compile("^This is not a picture"))
    lab.upload("small.png", Picture(tartan()[:50, :50]).encode())
    expect(lab.alert).to_have_text(re.compile("rank at most 50"))
    lab.page.get_by_role("slider", name="Share observed").press("Home")
    expect(lab.alert).to_have_text(re.compile("no samples"))
    assert "noise.level=40" in lab.page.url and "solver=svp" in lab.page.url


def test_a_link_gives_the_same_run_and_a_bad_one_a_message(lab):
    lab.open("Matrices?rivals=&seed=4")
    lab.choose("Algorithm", "ALS")
    expect(lab.page).to_have_url(re.compile("solver=als"))
    lab.page.wait_for_function("document.querySelector('.player').player.focus.label === 'ALS'")
    lab.finish()
    errors = [row["truth_rmse"] for row in lab.rows()]
    lab.page.reload()
    lab.finish()
    assert [row["truth_rmse"] for row in lab.rows()] == errors
    lab.open("Matrices?matrix.rows=99999&colour=**red**&hide=all&veil=true")
    expect(lab.alert).to_contain_text(
        re.compile("matrix.rows must be a whole number from 2 to 5000.*colour")
    )
    expect(lab.page.get_by_role("combobox", name="Algorithm")).to_have_count(0)
    expect(lab.page.locator("[data-panel=original] canvas")).to_be_hidden()
    lab.press("Reveal")
    expect(lab.page.locator("[data-panel=original] canvas")).to_be_visible()


def test_a_lesson_opens_from_home_and_a_scene_file_reopens_there(lab):
    lab.open("")
    lab.page.get_by_role("link", name="Power-law sampling").click()
    lab.shows("Which survive")
    lab.shows("Make a prediction")
    assert lab.shown() == 0
    lab.press("Play")
    lab.finish()
    lab.page.get_by_text("Explain", exact=True).click()
    lab.shows("one step size cannot suit")
    expect(lab.page.locator(".player .main canvas")).to_be_in_viewport(ratio=0.9)
    lab.details("Take it away")
    assert lab.download("Animation, GIF").startswith(b"GIF")
    assert set(pd.read_csv(io.BytesIO(lab.download("Curves, CSV")))["algorithm"]) == {
        "SVP",
        "ALS",
        "ICMC",
    }
    scene = lab.download("Scene file")
    lab.press("Leave the lesson")
    expect(lab.page).to_have_url(re.compile("sampling=uniform(?!.*lesson)"))
    lab.open("")
    lab.upload("mine.lowrank", scene)
    expect(lab.page).to_have_url(re.compile("Matrices.*sampling=power-law"))


def test_a_button_sets_up_alquiers_denoising(lab):
    lab.open("Images")
    lab.press("Denoise with Gibbs, as Alquier does")
    expect(lab.page).to_have_url(re.compile("sampling=everything.*solver=gibbs"))
    lab.shows("Posterior s.d.")


def test_a_download_outlasts_the_reruns_that_come_before_it_is_fetched(lab):
    lab.open("Images")
    with lab.page.expect_download() as started:
        lab.press("Download the result")
    for name, text in (
        ("The mathematics", "anneals"),
        ("Layers", "numbers:"),
        ("Take it away", "run_scene"),
    ):
        lab.details(name)
        lab.shows(text)
    assert lab.page.request.get(started.value.url).body().startswith(b"\x89PNG")


def test_a_chart_is_saved_as_svg_or_png(lab):
    lab.open("Matrices?rivals=")
    expect(lab.page.locator(".plot.wide .trace").first).to_be_visible()
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        lab.page.locator(".plot.wide").hover()
        with lab.page.expect_download() as started:
            lab.page.locator(f".plot.wide [data-title='Save as {kind}']").click()
        assert started.value.path().read_bytes().startswith(start)


def test_a_class_survey_is_read_fitted_and_its_titles_stay_text(lab):
    rng = np.random.default_rng(0)
    stars = (3 + np.outer(rng.normal(size=40), rng.normal(size=12))).round().clip(1, 5)
    stars[rng.random(stars.shape) < 0.3], stars[0, :4] = np.nan, np.nan
    survey = pd.DataFrame(
        stars, pd.Index([f"s{n}" for n in range(40)], name="Name"), [*NASTY, *"abcdefgh"]
    )
    lab.open("Ratings?data=upload", playing=False)
    lab.upload("survey.csv", survey.to_csv(sep=";", decimal=",").encode("cp1252"))
    lab.shows("by 40 users of 12 items")
    lab.finish()
    assert lab.rows()[-1]["held_out_rmse"] < 0.8
    lab.details("Map of the items")
    expect(lab.page.locator(".figure .point")).to_have_count(12)
    labels = set(lab.page.locator(".figure .textpoint").all_text_contents()) - {""}
    assert labels & set(NASTY) and labels <= set(survey)
    lab.details("Recommendations")
    lab.page.get_by_text("Me", exact=True).click()
    lab.choose("I love", "a")
    lab.page.keyboard.press("Escape")
    expect(
        lab.page.get_by_test_id("stMultiSelect").filter(has_text="I love", visible=True)
    ).to_contain_text("a")
    table = pd.read_csv(io.BytesIO(lab.download("Download these")))
    assert len(table) == 10 and {"low", "high"} < set(table) and "=1+1" not in set(table["title"])
    lab.details("Where it errs")
    expect(lab.page.locator(".figure .main-svg .trace")).to_have_count(4)


def test_offline_movielens_says_where_to_get_it(lab):
    lab.open("Ratings?data=movielens", playing=False)
    lab.shows("belongs to GroupLens")
    lab.press("Download it")
    expect(lab.sidebar.locator(".notice.error")).to_contain_text("ml-latest-small.zip yourself")


def test_a_table_is_completed_and_homework_is_set(lab):
    lab.open("Matrices?data=upload&find_rank=false&rank=1", playing=False)
    lab.upload("t.csv", b"name,a,b,c\nx,1,2,3\ny,2,,6\nz,3,6,9\n")
    table = pd.read_csv(io.BytesIO(lab.download("Download the completed table")), index_col=0)
    assert table.loc["y", "b"] == 4
    lab.finish()
    lab.page.locator(".main canvas").hover()
    expect(lab.page.locator(".main canvas")).to_have_attribute("title", "y, b: 4")
    lab.open("Matrices?matrix.rows=20&matrix.rank=1&rivals=")
    lab.details("Samples and leverage")
    expect(lab.page.locator(".figure .gtitle")).to_have_count(3)
    lab.details("Homework")
    for label, text in (("Secret phrase", "phrase"), ("Students, one to a line", "A\nB")):
        lab.page.get_by_role("textbox", name=label).fill(text)
        lab.page.get_by_role("textbox", name=label).blur()
    problems = zipfile.ZipFile(io.BytesIO(lab.download("Download the problems")))
    assert problems.namelist() == ["01 A.csv", "02 B.csv", "README.txt"]
    answers = [problems.read("01 A.csv").replace(b"NA", b"0"), problems.read("02 B.csv")]
    lab.page.locator("input[type=file]").set_input_files([
        {"name": name, "mimeType": "text/csv", "buffer": answer}
        for name, answer in zip(["01 A.csv", "mine.csv"], answers, strict=True)
    ])  # fmt: skip
    expect(lab.page.get_by_test_id("stDataFrame")).to_contain_text("blank cells")
    marks = pd.read_csv(io.BytesIO(lab.download("Download the marks")), index_col=0)
    assert 0.5 < marks.loc["A", "Handed in"] < 1 and np.isnan(marks.loc["B", "Handed in"])
    assert marks["File"].tolist() == ["01 A.csv", "mine.csv"]
    lab.page.get_by_role("textbox", name="Secret phrase").fill("another")
    lab.page.get_by_role("textbox", name="Secret phrase").blur()
    expect(lab.alert).to_contain_text("nothing is marked")


def test_the_tiny_grid_shows_both_halves_of_a_step(lab):
    lab.open("Matrices?data=tiny&grid=2+4;4+?&svp.step=1", playing=False)
    expect(lab.page.locator(".figure").nth(1).locator(".heatmap-label")).to_have_text(
        ["2", "4", "4", "0"]
    )
    expect(lab.page.locator(".figure").nth(2)).to_contain_text("Rank 1")


def test_a_class_on_one_link_shares_a_run_and_each_has_a_playhead(context):
    with serve("--class", "--server.address=127.0.0.1") as server:
        first, second = (Lab(context.new_page(), server.url) for _ in range(2))
        first.open("Matrices?seed=2")
        first.finish()
        second.open("Matrices?seed=2")
        second.finish()
        assert second.rows() == first.rows()  # even its seconds
        end = first.shown()
        second.page.locator(".scrub").fill("0")
        expect(second.player).to_have_attribute("data-iteration", "1")
        assert first.shown() == end > 1 and not first.faults + second.faults
        first.page.close()
        second.page.close()


def test_sensing_recovers_the_logo_and_refuses_too_large_an_operator(lab):
    lab.open("Sensing?rivals=")
    lab.shows("d = 1,284 measurements, against 428 degrees of freedom")
    lab.finish()
    assert lab.rows()[-1]["truth_rmse"] < 1e-4
    lab.details("Restricted isometry")
    lab.shows("lower bound")
    lab.open("Sensing?target=mondrian&measurements=gaussian", playing=False)
    expect(lab.alert).to_contain_text("at most 762 fit")


def test_regression_on_ones_own_table(lab):
    x, y, _ = PlantedRegression(predictors=6, responses=3, rank=1).draw(np.random.default_rng(0))
    lab.open("Regression?data=table", playing=False)
    lab.upload("t.csv", x.join(y).assign(town="Leeds").to_csv(index=False).encode())
    lab.finish()
    for name, text in (
        ("Error against rank", "cross-validated"),
        ("Loadings", "factor 1"),
        ("Coefficients", "also give each one's uncertainty"),
    ):
        lab.details(name)
        lab.shows(text)
    lab.choose("From the run of", "Gibbs sampler")
    lab.shows("Posterior standard")
    table = pd.read_csv(io.BytesIO(lab.download("Download the coefficients")), index_col=0)
    assert list(table) == list(y) and list(table.index) == ["(intercept)", *x]


def test_a_sweep_fills_in_and_a_cell_opens_its_trial(lab):
    lab.open(
        "Thresholds?rows=2&matrix.rows=40&rank.to=3&repeats=2&rivals=&max_iter=100", playing=False
    )
    lab.shows("Finished:")
    trials = pd.read_csv(io.BytesIO(lab.download("Export CSV")))
    scene = lab.download("Scene file")
    lab.page.get_by_role("button", name="Save the figure").click()
    assert b"k samples in every row and column" in lab.download("SVG")
    lab.page.keyboard.press("Escape")
    expect(lab.page.get_by_role("button", name="SVG", exact=True)).to_be_hidden()
    box = lab.page.locator(".figure .nsewdrag").first.bounding_box()
    lab.page.mouse.click(box["x"] + box["width"] - 4, box["y"] + box["height"] / 4)
    expect(lab.page).to_have_url(re.compile("Matrices"))
    lab.finish()
    lab.shows("Back to the sweep")
    clicked = trials.query("rank == 3 and density == 1 and repeat == 0")
    judged = lab.rows()[clicked["iterations"].item() - 1]
    assert np.isclose(judged["relative_error"], clicked["error"].item(), rtol=1e-9, atol=0)
    lab.page.go_back()
    lab.shows(f"Finished: {len(trials)} trials")
    assert not lab.alert.count()
    lab.open("")
    lab.upload("sweep.lowrank", scene)
    lab.shows(f"Finished: {len(trials)} trials")


def test_papers_computes_a_figure_and_skips_movielens(lab):
    held = []  # the chart's script comes late, after several reruns have each asked for it
    lab.page.route("**/figure.js", lambda route: held.append(route))
    lab.open("Papers?figure=theorem-1.1", playing=False)
    lab.shows("Computed here")
    while not held:
        lab.page.wait_for_timeout(100)
    held[0].continue_()
    lab.shows(re.compile(r"multiplies it on average by: d = 3 × dof, 0\.\d+;"))
    expect(lab.page.locator(".figure").first.locator(".scatterlayer .trace")).to_have_count(3)
    lab.open("Papers?figure=3a", playing=False)
    expect(lab.alert).to_contain_text("This needs MovieLens")


def test_a_painted_scratch_is_repaired_and_undo_takes_it_back(lab):
    clean = np.tile(np.linspace(60, 180, 900).astype(np.uint8), (200, 1))
    scratched = clean.copy()
    scratched[99:102, 300:600] = 255
    lab.open("Repair?sigma=0&specks=false", playing=False)
    lab.upload("scratched.png", Picture(scratched).encode())
    lab.shows("Repair all 900 × 200 pixels")
    lab.page.wait_for_function("document.querySelector('.repair canvas')?.width === 900")
    lab.settle()
    box = lab.page.locator(".repair canvas").bounding_box()
    lab.page.mouse.move(box["x"] + box["width"] * 0.32, box["y"] + box["height"] / 2)
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + box["width"] * 0.68, box["y"] + box["height"] / 2, steps=5)
    lab.page.mouse.up()
    for expected in (clean, scratched):
        lab.page.wait_for_timeout(500)
        lab.press("Repair all 900 × 200 pixels")
        result = np.asarray(Image.open(io.BytesIO(lab.download("Download at full size"))))
        assert np.abs(result - expected.astype(int)).max() <= 3
        if expected is clean:
            lab.press("Undo")


def test_damage_is_painted_by_keyboard_and_kept_in_a_scene_file(lab):
    lab.open("Repair?sigma=0", playing=False)
    lab.upload("tartan.png", PICTURE)
    lab.page.wait_for_function("document.querySelector('.repair canvas')?.width === 160")
    lab.settle()
    lab.page.locator(".repair canvas").focus()
    lab.page.keyboard.down("Shift")
    for _ in range(10):
        lab.page.keyboard.press("ArrowRight")
    lab.page.keyboard.up("Shift")
    lab.page.wait_for_timeout(1000)
    scene = lab.download("Scene file")
    mask = np.asarray(Image.open(io.BytesIO(decode(scene).files["mask"].data)))
    assert mask[60, 80:98].all() and not mask[:55].any() and not mask[:, :75].any()
    lab.open("")
    lab.upload("mine.lowrank", scene)
    lab.shows("tartan.png")
    again = decode(lab.download("Scene file"))
    assert again.files["mask"].data == decode(scene).files["mask"].data
    assert again.settings["sigma"] == 0


def test_a_mask_of_another_size_is_refused_and_the_picture_stays(lab):
    lab.open("Repair", playing=False)
    lab.sidebar.get_by_text("More settings").click()
    lab.upload("mask.png", PICTURE, place=1)
    expect(lab.alert).to_contain_text("The mask is 160 x 120 pixels, but the picture is 512 x 512")
    expect(lab.page.locator(".repair canvas")).to_be_visible()


def test_a_lessons_link_can_change_or_clear_one_setting(lab):
    lab.open("Matrices?lesson=07-svt-noise&seed=3&svt.sigma=auto", playing=False)
    expect(lab.page).to_have_url(re.compile("noise.level=0.2"))
    lab.page.reload()
    lab.press("Play")
    lab.finish()
    expect(lab.status).to_contain_text("fallen to the noise level")
    assert "seed=3" in lab.page.url and not lab.alert.count()
