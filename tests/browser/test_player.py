import re
import time

from playwright.sync_api import expect

from pages.shared.server.worker import LEASE

ENDLESS = "Matrices?solver=gibbs&rivals=&max_iter=20000&noise=gaussian&matrix.rows=400"
RECORD_WHAT_IS_SHOWN = """root => {
  window.shown = [];
  new MutationObserver(() => {
    const iteration = Number(root.dataset.iteration);
    if (iteration && iteration !== window.shown.at(-1)) window.shown.push(iteration);
  }).observe(root, { attributeFilter: ["data-iteration"] });
}"""


def test_a_quick_run_plays_through_its_iterates_and_fits_the_screen(lab):
    lab.open("Images")
    lab.finish()
    expect(lab.status).to_contain_text(re.compile(r"Converged.*PSNR \d\d\.\d dB, SSIM"))
    assert lab.page.locator(".player canvas").count() == 4
    expect(lab.page.locator(".plot .scatterlayer .trace").first).to_be_visible()
    for part in (".main canvas", ".bar", ".plot.wide"):
        expect(lab.page.locator(f".player {part}")).to_be_in_viewport(ratio=1)
    lab.page.select_option(".speed", label="½ speed")
    lab.player.evaluate(RECORD_WHAT_IS_SHOWN)
    lab.press("Restart")
    lab.page.wait_for_function("window.shown.includes(1) && window.shown.at(-1) > 3")
    shown = lab.page.evaluate("window.shown")
    assert shown[shown.index(1) :][:4] == [1, 2, 3, 4]


def test_slow_play_skips_no_iterate_when_the_server_is_slow(lab):
    def answer_late(route):
        time.sleep(0.7)
        route.continue_()

    lab.open("Matrices?lesson=06-power-law", playing=False)
    lab.shows("Make a prediction")
    lab.player.evaluate(RECORD_WHAT_IS_SHOWN)
    lab.page.route("**/lab/play/*", answer_late)
    lab.press("Play")
    lab.page.wait_for_function("window.shown.at(-1) > 3")
    assert lab.page.evaluate("window.shown")[:4] == [1, 2, 3, 4]
    lab.page.unroute_all(behavior="ignoreErrors")


def test_pause_step_and_scrub_by_mouse_and_keyboard(lab):
    lab.open(ENDLESS)
    lab.press("Pause")
    lab.page.wait_for_timeout(500)
    paused, solved = lab.shown(), lab.solved()
    lab.page.wait_for_timeout(500)
    assert (lab.shown(), lab.solved()) == (paused, solved)
    lab.press("Step")
    expect(lab.player).to_have_attribute("data-iteration", str(paused + 1))
    lab.page.locator(".main figcaption").click()
    lab.page.keyboard.press("ArrowLeft")
    expect(lab.player).to_have_attribute("data-iteration", str(paused))
    lab.page.keyboard.press("End")
    lab.page.keyboard.press("ArrowRight")  # past all that has been solved
    expect(lab.player).to_have_attribute("data-iteration", str(solved + 1))
    lab.page.locator(".scrub").fill("0")
    expect(lab.player).to_have_attribute("data-iteration", "1")
    lab.page.keyboard.press("Space")
    expect(lab.player).to_have_attribute("data-state", "playing")


def test_charts_keep_their_zoom_and_are_never_rebuilt(lab):
    lab.open(ENDLESS)
    plot = lab.page.locator(".plot.wide > div")
    expect(plot.locator(".trace").first).to_be_visible()
    plot.evaluate("plot => { window.line = plot.querySelector('.scatterlayer .trace') }")
    box = plot.locator(".nsewdrag").bounding_box()
    lab.page.mouse.move(box["x"] + 40, box["y"] + 20)
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + 160, box["y"] + 90, steps=4)
    lab.page.mouse.up()
    lab.page.wait_for_function(
        "document.querySelector('.plot.wide > div').layout.xaxis.autorange === false"
    )
    zoom, reach = plot.evaluate("plot => [plot.layout.xaxis.range, plot.data[0].x.at(-1)]")
    lab.details("The mathematics")  # a rerun of the whole page
    lab.page.wait_for_function(
        f"document.querySelector('.plot.wide > div').data[0].x.at(-1) > {reach + 20}"
    )
    assert plot.evaluate("plot => plot.layout.xaxis.range") == zoom
    assert lab.page.evaluate("window.line.isConnected")


def test_a_lost_connection_suspends_the_run_and_does_not_lose_it(lab):
    lab.open(ENDLESS)
    first = lab.rows()[0]
    lab.page.route("**/lab/play/*", lambda route: route.abort())
    expect(lab.status).to_contain_text("Waiting for the server")
    before = lab.solved()
    lab.page.unroute("**/lab/play/*")
    lab.page.wait_for_function(
        f"document.querySelector('.player').player.timeline.frontier > {before}"
    )
    assert lab.rows()[0] == first


def test_a_run_at_its_limit_offers_to_go_on(lab):
    lab.open("Matrices?rivals=&max_iter=5")
    lab.finish()
    expect(lab.status).to_contain_text("limit of 5 iterations")
    lab.press("Go on")
    expect(lab.status).to_contain_text("limit of 10 iterations")


def test_a_race_has_a_closing_table_and_says_why_a_run_failed(lab):
    lab.open("Matrices?svp.step=paper&sampling.density=0.04&rivals=als&max_iter=60")
    lab.finish()
    expect(lab.page.locator(".results tr")).to_contain_text(
        ["Algorithm", re.compile("SVPdiverged"), "ALS"]
    )
    expect(lab.status).to_contain_text(re.compile(r"Diverged.* \d+ rows have fewer than 5 samples"))
    lab.page.select_option(".axis", label="By seconds")
    expect(lab.page.locator(".plot.wide .xtitle")).to_have_text("Solver time, s")


def test_it_works_on_a_tablet_in_the_dark_theme(lab):
    lab.page.emulate_media(color_scheme="dark")
    lab.page.set_viewport_size({"width": 820, "height": 1180})
    lab.open("Images")
    expect(lab.page.locator(".plot.wide .xtitle")).to_have_css(
        "fill", re.compile(r"rgb\(2\d\d, 2\d\d, 2\d\d\)")
    )
    for part in (".main canvas", ".bar", ".plot.wide"):
        expect(lab.page.locator(f".player {part}")).to_be_in_viewport(ratio=1)


def test_a_hidden_tab_suspends_its_run_and_a_dropped_socket_keeps_it(lab):
    sockets = []
    lab.page.route_web_socket(
        "**/stream", lambda route: sockets.append((route, route.connect_to_server()))
    )
    lab.open(ENDLESS)
    show = lab.player.evaluate("root => root.player.show.id")
    hide = (
        "hidden => Object.defineProperty(document, 'hidden', {value: hidden, configurable: true})"
    )
    lab.page.evaluate(hide, True)
    lab.page.wait_for_timeout(1000 * LEASE + 1000)

    def solved():
        peek = {"playing": False, "until": 0, "goOn": 0, "axis": "", "have": [0], "want": None}
        reply = lab.page.request.post(f"{lab.url}/lab/play/{show}", data=peek).json()
        return reply["lanes"][0]["rows"][-1]["iteration"]

    suspended = solved()
    for end in sockets[0]:
        end.close()
    while len(sockets) < 2:
        lab.page.wait_for_timeout(200)
    assert solved() == suspended
    lab.page.evaluate(hide, False)
    lab.details("The mathematics")
    lab.shows("Alquier, Bayesian")
    lab.page.wait_for_function(
        f"document.querySelector('.player').player.timeline.frontier > {suspended}"
    )
    assert lab.player.evaluate("root => root.player.show.id") == show
