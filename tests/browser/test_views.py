"""The named views. They need no server, so most are opened straight from the scripts."""

import numpy as np
import pytest
from playwright.sync_api import expect

from core.display.views import VIEWS
from core.display.views.geometry import MEASUREMENTS
from core.paths import ASSETS
from core.problems.problem import Problem
from core.problems.sensing import Stored
from core.scenes import SCENES
from core.solvers.svp import SVP

PAGE = """<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<link rel="stylesheet" href="view.css">"""
MOUNT = "async (data) => (await import('/view.js')).mount({ parentElement: document.body, data })"
SOLVE = """async ([matrices, truth, eta]) => {
  const { leastNuclear, svpPath, toMatrix, toPoint } = await import("/cone.js");
  const [normals, hidden] = [matrices.map(toPoint), toPoint(truth)];
  return [svpPath(normals, hidden, eta, 16).map(toMatrix), toMatrix(leastNuclear(normals, hidden))];
}"""


@pytest.fixture
def phone(browser):
    def answer(route):
        if name := route.request.url.rpartition("/")[2]:
            return route.fulfill(path=ASSETS / "player" / name)
        return route.fulfill(body=PAGE, content_type="text/html")

    page, faults = browser.new_page(viewport={"width": 375, "height": 667}, has_touch=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.route("**/*", answer)
    page.goto("http://127.0.0.1/")  # answered above, so nothing is asked of that address
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= 375 and not faults
    page.close()


def show(page, name):
    page.evaluate(MOUNT, VIEWS[name].show(SCENES["matrices"]({}), {}))


def hidden_matrix(page):
    cells = page.locator(".readout.hidden span").all_inner_texts()
    return np.array([cell[1:].replace("−", "-") for cell in cells], float).reshape(2, 2)


def test_the_geometry_agrees_with_the_cores_svp_and_finds_the_least_nuclear_norm(phone):
    rng = np.random.default_rng(0)
    for weights in MEASUREMENTS.values():
        matrices = np.array([np.divide(each, np.linalg.norm(each)) for each in weights])
        flat = matrices.reshape(len(matrices), 4)
        unmeasured = np.linalg.svd(flat)[2][len(flat) :]  # not only the symmetric directions
        for eta, sign in (0.5, 1), (1, -1), (1, 1), (1.75, 1):
            truth = sign * np.outer(*[rng.normal(size=2)] * 2)
            path, touch = map(
                np.array, phone.evaluate(SOLVE, [matrices.tolist(), truth.tolist(), eta])
            )
            steps = SVP(rank=1, step=eta).steps(
                Problem(Stored(matrices), flat @ truth.ravel()), rng
            )
            assert np.allclose(path[2::2], [next(steps).estimate.to_array() for _ in range(8)])
            assert np.allclose(flat @ touch.ravel(), flat @ truth.ravel())
            shifts = rng.normal(size=(3000, len(unmeasured))) * np.geomspace(1e-4, 3, 3000)[:, None]
            others = touch + (shifts @ unmeasured).reshape(-1, 2, 2)
            least = np.linalg.norm(others, "nuc", axis=(1, 2)).min()
            assert np.linalg.norm(touch, "nuc") <= least + 1e-9


def test_the_hidden_matrix_follows_mouse_finger_and_keys_and_keeps_rank_one(phone):
    show(phone, "geometry")
    handle, seen = phone.locator(".cone-handle"), [hidden_matrix(phone)]

    def centre():
        box = handle.bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def moved():
        expect(phone.locator(".readout.hidden")).not_to_have_text(before)
        seen.append(hidden_matrix(phone))
        return phone.locator(".readout.hidden").text_content()

    before, target = phone.locator(".readout.hidden").text_content(), centre() - [50, 10]
    phone.mouse.move(*centre())
    phone.mouse.down()
    phone.mouse.move(*target)
    phone.mouse.up()
    before = moved()
    assert np.allclose(centre(), target, atol=1.5)
    finger = phone.context.new_cdp_session(phone)
    for kind, spots in ("Start", [target]), ("Move", [target + 25]), ("End", []):
        points = [{"x": x, "y": y} for x, y in spots]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    before = moved()
    handle.press("ArrowUp")
    moved()
    assert np.trace(seen[-1]) > np.trace(seen[-2])
    assert all(np.linalg.svd(each)[1][1] < 0.011 for each in seen)


def test_the_ball_touches_with_its_rim_until_the_matrix_is_mostly_unmeasured(phone):
    show(phone, "geometry-ball")
    phone.get_by_role("button", name="Two entries").click()
    phone.get_by_role("slider", name="Grow the ball").fill("100")
    expect(phone.locator(".verdict")).to_contain_text("It is the hidden matrix")
    for _ in range(7):
        phone.locator(".cone-handle").press("ArrowLeft")
    expect(phone.locator(".verdict")).to_contain_text("its side, at rank two")
    (a, b), _ = hidden_matrix(phone)
    assert abs(b) > abs(a)
    phone.get_by_role("button", name="3. SVP").click()
    phone.get_by_role("slider", name="Moves").fill("120")
    expect(phone.locator(".verdict")).to_contain_text("found the hidden matrix")


def test_typing_in_a_factor_moves_a_row_of_the_product(phone):
    show(phone, "factors")
    phone.get_by_label("Viewer 1, taste 2").fill("3")
    expect(phone.locator(".factor-sum")).to_contain_text("2 × 1 + 3 × 1 = 5")
    assert phone.locator("[data-side=product]").all_inner_texts()[:7] == [*"4657322"]


def test_a_view_on_a_page_draws_the_last_layer_and_follows_its_buttons(lab):
    lab.open("Sensing?rivals=&max_iter=5")
    lab.details("Layers")
    lab.page.get_by_role("slider", name="Layers").fill("4")
    lab.shows("it is exact")
    drawn = lab.page.locator("canvas.product").last.evaluate(
        "(canvas) => [...canvas.getContext('2d').getImageData(0, 0, 73, 38).data]"
    )
    assert np.abs(np.reshape(drawn[::4], (38, 73)) - 255 * SCENES["sensing"]({}).truth).max() < 5
    lab.finish()
    lab.details("Theorems")
    lab.shows("nothing is guaranteed")
    lab.press("A case where they hold")
    lab.shows("the hypotheses hold")
    lab.page.get_by_role("slider", name="Measurements", exact=True).fill("1")
    lab.shows("the hypothesis fails")
