"""Each feature through the library, the command and the page, at its usual size and ten times that.

The library is timed warm, from the files. The command is a new process. The page is timed from the
upload, or from opening it, on a running server.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import Page

from core import fit_ratings, read_image, read_ratings, regress, restore, run_scene, sweep
from core.catalogue.scene_file import SavedScene
from core.data.gallery import built_in
from core.data.generated import Planted, example_ratings
from core.data.matrix_file import read_columns
from core.data.picture_file import Picture
from core.scenes.upload import read_file

from .harness import best_time
from .player import ITERATE, SCREEN
from .serving import CHROMIUM, ROOT, chromium, serve


@dataclass(frozen=True)
class Feature:
    name: str
    library: Callable[[], object]
    command: list[str | Path]
    address: str
    uploads: list[Path] = field(default_factory=list)
    begun: str = ITERATE  # selectors
    ended: str = ".player[data-state=ended]"


def scene(name: str, folder: Path, page: str, settings: dict[str, str], **files: Path) -> Feature:
    saved = folder / f"{page}.lowrank"
    saved.write_bytes(
        SavedScene(page, settings, {k: read_file(v) for k, v in files.items()}).encode()
    )
    address = f"{page.title()}?{urlencode(settings)}"
    return Feature(name, lambda: run_scene(saved), ["run", saved], address, [*files.values()])


def features(folder: Path, times: int) -> Iterator[Feature]:
    rng, grow = np.random.default_rng(times), times**0.5  # `grow` is for each of two sides
    photo, noisy, ratings, table, x, y = (
        folder / name for name in ("a.png", "b.png", "r.csv", "t.csv", "x.csv", "y.csv")
    )
    image = Image.fromarray(built_in("coffee").tones).resize((int(600 * grow), int(400 * grow)))
    image.save(photo)
    size = "{} x {}".format(*image.size)
    yield scene(
        f"Recover a picture, {size}", folder, "images", {"picture": "upload"}, picture=photo
    )

    Picture.from_values(rng.normal(np.asarray(image), 25) / 255).save(noisy)
    yield Feature(
        f"Denoise a photograph, {size}", lambda: restore(read_image(noisy)),
        ["image", noisy, folder / "out.png"], "Repair", [noisy],
        "text=/Found noise of 2/", "button[title='']:has-text('Download at full size')",
    )  # fmt: skip

    stars = example_ratings(rng, 1700 * times, int(1200 * grow))
    columns = {"user": stars.users[stars.rows], "item": stars.items[stars.cols]}
    pd.DataFrame(columns).assign(rating=stars.values).to_csv(ratings, index=False)
    yield Feature(
        f"{len(stars):,} ratings", lambda: fit_ratings(read_ratings(ratings)),
        ["ratings", ratings], "Ratings?data=upload", [ratings],
    )  # fmt: skip

    truth = Planted(rows=300 * times, columns=100, rank=6).draw(rng).to_array()
    blanked = np.where(rng.random(truth.shape) < 0.4, rng.normal(truth, 0.1), np.nan)
    pd.DataFrame(blanked).add_prefix("c").to_csv(table, index=False)
    yield scene(
        f"Complete a table, {len(truth)} x 100", folder, "matrices", {"data": "upload"}, table=table
    )

    side = str(int(200 * grow))
    yield scene(f"Race five, {side} x {side}", folder, "matrices", {"matrix.rows": side})
    side = str(int(80 * grow))
    sensing = {"target": "planted", "matrix.rows": side, "measurements": "fast-transform"}
    yield scene(f"Sensing, {side} x {side}", folder, "sensing", sensing)

    predictors = rng.normal(size=(500 * times, 100))
    responses = rng.normal(predictors @ Planted(rows=100, columns=20).draw(rng).to_array() / 10)
    for path, values in (x, predictors), (y, responses):
        pd.DataFrame(values).add_prefix(path.stem).to_csv(path, index=False)
    yield Feature(
        f"Regression, {len(predictors)} x 100 on 20",
        lambda: regress(read_columns(x), read_columns(y)),
        ["regress", x, y], "Regression?data=tables&rivals=", [x, y],
    )  # fmt: skip

    grid = {"matrix.rows": str(int(100 * grow)), "rows": "4", "repeats": "3"}
    yield Feature(
        "A sweep of 4 ranks, {0} x {0}".format(grid["matrix.rows"]), lambda: sweep(grid),
        ["threshold", *map("=".join, grid.items()), "--out", folder / f"{times}.csv"],
        f"Thresholds?{urlencode(grid)}", [], "text=/(Running|Finished): [1-9]/", "text=Finished:",
    )  # fmt: skip


def on_page(page: Page, url: str, feature: Feature) -> tuple[float, float]:
    started = time.perf_counter()
    page.goto(f"{url}/{feature.address}")
    for place, path in enumerate(feature.uploads):
        uploader = page.locator("input[type=file]").nth(place)
        uploader.wait_for(state="attached")
        page.wait_for_timeout(5000 if feature.address == "Repair" else 500)  # its example ends
        started = time.perf_counter()
        uploader.set_input_files(path)
    page.wait_for_selector(feature.begun)
    begun = time.perf_counter() - started
    if feature.begun == ITERATE:
        page.select_option(".speed", label="As solved")
    elif (whole := page.get_by_role("button", name="Repair all")).count():
        whole.click()
    page.wait_for_selector(feature.ended)
    return begun, time.perf_counter() - started


def main(data: Path | None, peers: Path) -> None:
    if not CHROMIUM:
        print("Skipped: there is no chromium on PATH.")
        return
    print("Seconds: library | command | page, first picture | page, the end")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, serve() as server:
        context = browser.new_context(viewport=SCREEN)
        context.set_default_timeout(100_000)
        for times in (1, 10):
            for feature in features(Path(folder), times):
                library = best_time(feature.library, 2 if times == 1 else 1)
                command = [sys.executable, "-m", "core.cli", *feature.command]
                run = partial(subprocess.run, command, cwd=ROOT, check=True, capture_output=True)
                seconds = best_time(run, 1)
                with context.new_page() as page:
                    begun, ended = on_page(page, server.url, feature)
                print(
                    f"{feature.name} | {library:.2f} | {seconds:.1f} | {begun:.1f} | {ended:.1f}",
                    flush=True,
                )
