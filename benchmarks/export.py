"""Exported files: how large they are, and how fast a finished run scrubs, there and in the app."""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from core import to_html

from .player import ITERATE, SCREEN
from .serving import CHROMIUM, chromium, serve

RUNS: dict[str, tuple[str, dict[str, object]]] = {
    "Images": ("images", {}),
    "Images, a photograph": ("images", {"picture": "astronaut"}),
    "Matrices, five algorithms": ("matrices", {}),
    "Ratings": ("ratings", {}),
}
# The slider moves by an iterate at each of the screen's refreshes, to and fro.
SCRUB = """async (seconds) => {
    const root = document.querySelector('.player'), scrub = root.querySelector('.scrub');
    const last = root.player.timeline.frontier;
    let [pictures, shown, moves] = [0, root.dataset.iteration, 0];
    const count = () => {
        if (root.dataset.iteration !== shown) pictures++;
        shown = root.dataset.iteration;
    };
    const observer = new MutationObserver(count), started = performance.now();
    observer.observe(root, {attributeFilter: ['data-iteration']});
    while (performance.now() < started + 1000 * seconds) {
        scrub.value = (1.5 + Math.abs((moves++ % (2 * last - 4)) - (last - 2))) / last;
        scrub.dispatchEvent(new Event('input'));
        await new Promise(requestAnimationFrame);
    }
    observer.disconnect();
    return [pictures, (performance.now() - started) / 1000];
}"""


def scrubbing(page: Page, address: str) -> str:
    page.goto(address)
    page.wait_for_selector(ITERATE, timeout=90_000)
    page.select_option(".speed", label="As solved")
    page.wait_for_selector(".player[data-state=ended] .barlayer .trace", timeout=90_000)
    page.evaluate(SCRUB, 1)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    pictures, seconds = page.evaluate(SCRUB, 5)
    metrics = {
        each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]
    }
    page.close()
    each = 1000 * metrics["TaskDuration"] / pictures
    return f"{pictures / seconds:.0f} pictures a second; {each:.0f} ms of the page's CPU for each"


def main(data: Path | None, peers: Path) -> None:
    pages = {}
    for name, scene in RUNS.items():
        started = time.process_time()
        pages[name] = to_html(*scene).encode()
        seconds = time.process_time() - started
        print(f"{name}: {len(pages[name]) / 1e6:.1f} MB, solved and saved in {seconds:.1f} CPU s")
    if not CHROMIUM:
        print("Scrubbing is skipped: there is no chromium on PATH.")
        return
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, serve() as server:
        (file := Path(folder) / "images.html").write_bytes(pages["Images"])
        for name, address in {"the file": file.as_uri(), "the app": f"{server.url}/Images"}.items():
            found = scrubbing(browser.new_page(viewport=SCREEN), address)
            print(f"Scrubbing the Images run in {name}: {found}")
