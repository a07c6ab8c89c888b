"""The live view in Chromium: how soon it starts, how smoothly it plays, and what it costs."""

import json
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from playwright.sync_api import Browser, Page, ViewportSize

from core.linalg.threads import solving
from core.scenes.pictures import PictureScene

from .serving import CHROMIUM, chromium, serve

SCREEN = ViewportSize(width=1366, height=768)
ITERATE = ".player[data-iteration]:not([data-iteration='0'])"
ENDLESS = {"picture": "astronaut", "tol": "0", "max_iter": "20000"}
LONG_RUNS = [
    ENDLESS | {"solver": "als", "rank": "30"},
    ENDLESS | {"solver": "svp", "rank": "20", "svp.step": "0.05"},
]
TRIALS = r"Number(document.body.textContent.match(/(?:Running|Finished): (\d+)/)?.[1])"
WINDOW = 6
WATCH = """async (seconds) => {
    const player = document.querySelector('.player');
    const solved = () => player.player.timeline.frontier, shown = new Set();
    const observer = new MutationObserver(() => shown.add(player.dataset.iteration));
    observer.observe(player, {attributeFilter: ['data-iteration']});
    const [first, started] = [solved(), performance.now()];
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    const elapsed = (performance.now() - started) / 1000;
    return [first, solved(), elapsed, shown.size / elapsed];
}"""


def seconds_until(page: Page, url: str, *selectors: str) -> list[float]:
    """By the page's own clock, which starts when it is asked for."""
    page.goto(url, wait_until="commit")
    found = "(selector) => document.querySelector(selector) && performance.now() / 1000"
    waits = (
        page.wait_for_function(found, arg=each, polling=25, timeout=90_000) for each in selectors
    )
    return [handle.json_value() for handle in waits]


def without_drawing(page: Page, url: str) -> list[float]:
    """As WATCH, but only asking for the frames: the server's side of a browser elsewhere."""
    show = page.evaluate(
        "(({player}) => (player.stop(), player.show.id))(document.querySelector('.player'))"
    )
    marks: list[tuple[int, float]] = []
    solved = 0
    while len(marks) < 2 or marks[-1][1] - marks[1][1] < WINDOW:
        want = {"lane": 0, "iteration": solved, "main": "estimate", "key": ""}
        request = {
            "playing": True,
            "until": 0,
            "goOn": 0,
            "axis": "",
            "have": [solved],
            "want": want,
        }
        asked = time.perf_counter()
        with urlopen(f"{url}/lab/play/{show}", json.dumps(request).encode()) as reply:
            rows = json.load(reply)["lanes"][0]["rows"]
        marks.append((solved := rows[-1]["iteration"] if rows else solved, asked))
        time.sleep(max(0, asked + 0.09 - time.perf_counter()))
    elapsed = marks[-1][1] - marks[1][1]
    return [marks[1][0], solved, elapsed, (len(marks) - 2) / elapsed]


def long_run(browser: Browser, url: str, settings: dict[str, str], drawn: bool = True) -> None:
    page = browser.new_page(viewport=SCREEN)
    seconds_until(
        page, f"{url}/Images?{urlencode(settings)}", ITERATE, ".plot .scatterlayer .trace"
    )
    page.select_option(".speed", label="As solved")
    page.wait_for_timeout(1000)
    first, last, elapsed, pictures = (
        page.evaluate(WATCH, WINDOW) if drawn else without_drawing(page, url)
    )
    page.close()
    time.sleep(3.5)  # for the lease to lapse
    (run,) = PictureScene(settings).runs(replay=True).values()
    with solving():
        while run.iteration < first:
            run.advance()
        started = time.perf_counter()
        while run.iteration < last:
            run.advance()
        alone = time.perf_counter() - started
    print(
        f"  {settings['solver']}, rank {settings['rank']}: {pictures:.1f} pictures and "
        f"{(last - first) / elapsed:.0f} steps a second, {alone / elapsed:.0%} of the library's"
    )


def default_diagram(browser: Browser, url: str) -> None:
    page, other = (browser.new_page(viewport=SCREEN) for _ in range(2))
    seconds_until(page, f"{url}/Images", ITERATE, ".scatterlayer .trace")
    for seed, visited in ((1, False), (2, True)):
        page.goto(f"{url}/Thresholds?seed={seed}")
        started = time.perf_counter()
        page.wait_for_function(f"{TRIALS} >= 48", polling=50)  # the first round: 4 in each row
        shape = time.perf_counter() - started
        if visited:
            (wait,) = seconds_until(other, f"{url}/Images", ITERATE)
            print(f"  meanwhile, another visitor's first iterate came after {wait:.1f} s")
            return
        page.get_by_text("Finished:").wait_for(timeout=120_000)
        print(
            f"The default phase diagram: its shape after {shape:.1f} s, and "
            f"{page.evaluate(TRIALS)} trials in {time.perf_counter() - started:.0f} s"
        )


def main(data: Path | None, peers: Path) -> None:
    if not CHROMIUM:
        print("Skipped: there is no chromium on PATH.")
        return
    with (
        tempfile.TemporaryDirectory() as cache,
        chromium() as browser,
        serve(NUMBA_CACHE_DIR=cache) as server,
    ):
        page = browser.new_page(viewport=SCREEN)
        times = seconds_until(page, f"{server.url}/Images", "[data-panel=given]", ITERATE)
        print(
            "First launch: damaged picture after {:.1f} s, first iterate after {:.1f} s".format(
                *times
            )
        )
        page.close()
        for again in (False, True):  # the first visit to a page may compile its own kernels
            times = []
            for name in (names := ["", "Images", "Ratings", "Matrices", "Sensing", "Regression"]):
                page = browser.new_page(viewport=SCREEN)
                times += seconds_until(page, f"{server.url}/{name}", ITERATE)
                page.close()
                time.sleep(1)
            listed = ", ".join(
                f"{name or 'home'} {t:.1f}" for name, t in zip(names, times, strict=True)
            )
            print(
                f"Seconds to the first iterate, {'later' if again else 'first'} visitors: {listed}"
            )
        print("A long run at 512 x 512 in colour, with the browser on the same cores")
        for settings in LONG_RUNS:
            long_run(browser, server.url, settings)
        print("The same, with the frames fetched but not drawn")
        for settings in LONG_RUNS:
            long_run(browser, server.url, settings, drawn=False)
        default_diagram(browser, server.url)
