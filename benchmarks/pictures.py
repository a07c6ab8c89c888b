"""Picture restoration against BM3D and biharmonic inpainting, and the cost of a large export.

python -m benchmarks.pictures --data FOLDER --peers PYTHON [--quick] [--side PIXELS]
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import numpy as np
import pandas as pd
import skimage
from skimage.restoration import denoise_tv_chambolle, inpaint_biharmonic

from core import read_image, restore
from core.arrays import Floats
from core.data.picture_file import Picture
from core.pictures.tiles import OVERLAP, tiles
from core.problems.picture import WHITE, PictureProblem
from core.running.run import Run
from core.solvers.patches import Patches

HERE = Path(__file__).parent
PHOTOGRAPHS = "camera", "astronaut", "coffee", "chelsea"
SIGMAS = 15, 25, 50
TV_WEIGHTS = 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3
Row = dict[str, float | str]


def pictures(data: Path | None, side: int) -> dict[str, Floats]:
    """Centre crops, from 0 to 1."""
    found = {name: getattr(skimage.data, name)() / WHITE for name in PHOTOGRAPHS}
    if data is None:
        print("Without --data, the pictures in its photos and paintings folders are skipped.")
    else:
        files = [file for part in ("photos", "paintings") for file in (data / part).glob("*.*")]
        found |= {file.stem: read_image(file) for file in sorted(files)}
    for name, picture in found.items():
        top, left = (max(0, (size - side) // 2) for size in picture.shape[:2])
        found[name] = picture[top : top + side, left : left + side]
    return found


def psnr(estimate: Floats, truth: Floats) -> float:
    return float(-10 * np.log10(np.mean((np.clip(estimate, 0, 1) - truth) ** 2)))


def with_noise(truth: Floats, sigma: int) -> Floats:
    return truth + sigma / WHITE * np.random.default_rng(sigma).standard_normal(truth.shape)


def run_bm3d(noisy: Floats, sigma: float, peers: Path) -> tuple[Floats, float]:
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "noisy.npy"), Path(folder, "result.npy")
        np.save(source, noisy)
        script = HERE / "peers" / "bm3d_peer.py"
        seconds = subprocess.check_output([peers, script, source, str(sigma), target])
        return np.load(target), float(seconds)


def denoising(truth: Floats, sigma: int, peers: Path) -> Row:
    noisy = with_noise(truth, sigma)
    theirs, their_seconds = run_bm3d(noisy, sigma / WHITE, peers)
    started = time.perf_counter()
    ours = psnr(restore(noisy, sigma=sigma / WHITE), truth)
    seconds = time.perf_counter() - started
    run = Run(PictureProblem.from_picture(WHITE * noisy, np.ones(truth.shape[:2], bool)), Patches())
    run.advance()
    first_step = run.seconds
    blind = run.finish().estimate.to_array().reshape(truth.shape) / WHITE
    return {
        "bm3d dB": psnr(theirs, truth),
        "ours dB": ours,
        "gain dB": ours - psnr(theirs, truth),
        "bm3d s": their_seconds,
        "ours s": seconds,
        "time ratio": seconds / their_seconds,
        "first step s": first_step,
        "found sigma": cast(float, run.step.details["sigma"]),
        "its cost dB": ours - psnr(blind, truth),
    }


def inpainting(truth: Floats, sigma: int, scratch: bool = False) -> Row:
    """From 30% of the pixels or, with `scratch`, all but a level and a slanting line across."""
    missing = np.random.default_rng(0).random(truth.shape[:2]) >= 0.3
    if scratch:
        rows, cols = np.ogrid[: len(truth), : truth.shape[1]]
        missing = (abs(rows - len(rows) // 2) < 3) | (abs(rows - cols) < 4)
    damaged, axis = with_noise(truth, sigma), -1 if truth.ndim == 3 else None
    damaged[missing] = 0
    smooth = inpaint_biharmonic(damaged, missing, channel_axis=axis)
    filtered = [denoise_tv_chambolle(smooth, w, channel_axis=axis) for w in TV_WEIGHTS if sigma]
    theirs = max(psnr(each, truth) for each in [smooth, *filtered])
    started = time.perf_counter()
    ours = psnr(restore(damaged, missing), truth)  # it is not told the noise level
    seconds = time.perf_counter() - started
    return {"biharmonic dB": theirs, "ours dB": ours, "gain dB": ours - theirs, "ours s": seconds}


def export(height: int, width: int) -> Row:
    """A noisy 8-bit file, made by mirroring a photograph, from reading it to writing the result."""
    photograph = skimage.data.coffee()[:height, :width]
    more = [(0, height - len(photograph)), (0, width - photograph.shape[1]), (0, 0)]
    truth = np.pad(photograph, more, mode="symmetric") / WHITE
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "noisy.png"), Path(folder, "result.png")
        Picture.from_values(with_noise(truth, 25)).save(source)
        command = [sys.executable, "-m", "benchmarks.pictures_export", str(source), str(target)]
        seconds, peak = map(float, subprocess.check_output(command, cwd=HERE.parent).split())
        result = read_image(target)
    joins = np.zeros((height, width), bool)
    for tile in tiles(joins.shape):
        tile.of(joins)[: OVERLAP if tile.rows.start else 0] = True
        tile.of(joins)[:, : OVERLAP if tile.cols.start else 0] = True
    megapixels = height * width / 1e6
    return {
        "megapixels": megapixels,
        "seconds": seconds,
        "s per megapixel": seconds / megapixels,
        "peak GB": peak / 1e9,
        "dB": psnr(result, truth),
        "dB where tiles join": psnr(result[joins], truth[joins]) if joins.any() else np.nan,
    }


def compare(
    title: str,
    truths: dict[str, Floats],
    sigmas: tuple[int, ...],
    measure: Callable[[Floats, int], Row],
) -> None:
    table = pd.DataFrame(
        {"picture": name, "sigma": sigma} | measure(truth, sigma)
        for name, truth in truths.items()
        for sigma in sigmas
    )
    means = table.groupby("sigma").mean(numeric_only=True).reset_index()
    overall = pd.DataFrame([table.mean(numeric_only=True).to_dict() | {"sigma": "all"}])
    summary = pd.concat([means, overall] if len(sigmas) > 1 else [means]).assign(picture="mean")
    show(title, pd.concat([table, summary]))


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.to_string(index=False, float_format='{:.2f}'.format)}", flush=True)


def main(data: Path | None, peers: Path, quick: bool = False, side: int = 512) -> None:
    side, sigmas = (min(side, 128), (25,)) if quick else (side, SIGMAS)
    truths = pictures(data, side)
    colour = {name: truth for name, truth in truths.items() if truth.ndim == 3}
    grey = truths | {name: truth @ [0.299, 0.587, 0.114] for name, truth in colour.items()}
    print(f"Centre crops of at most {side} x {side}; sigma is in grey levels of 255.")
    restore(with_noise(np.zeros((64, 64)), 25))  # compile the kernels before anything is timed
    for kind, group in (("grey", grey), ("colour", colour)):
        compare(f"Denoising in {kind}", group, sigmas, lambda t, s: denoising(t, s, peers))
    compare("30% of the pixels (biharmonic, then the best TV filter)", truths, (0, 25), inpainting)
    compare("Two scratches right across", truths, (0,), lambda t, s: inpainting(t, s, True))
    sizes = [(400, 1200)] if quick else [(1500, 2000), (3000, 4000)]
    show("Export in colour, sigma 25", pd.DataFrame(export(*size) for size in sizes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds photos/ and paintings/")
    parser.add_argument("--peers", type=Path, required=True, help="a Python that has bm3d")
    parser.add_argument("--quick", action="store_true", help="small crops and one noise level")
    parser.add_argument("--side", type=int, default=512, help="the largest side of a crop")
    main(**vars(parser.parse_args()))
