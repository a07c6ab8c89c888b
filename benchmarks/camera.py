"""Denoising with no setting: a simulated camera, real cameras, clean pictures, photon counts."""

import hashlib
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd
import skimage
from scipy.ndimage import rotate, shift

from core import read_image, restore
from core.arrays import Floats
from core.problems.camera import photograph
from core.problems.picture import WHITE

from .harness import find
from .pictures import Row, psnr, run_bm3d, show

PHOTONS = 1000, 300, 100, 30  # at white: from mild noise to heavy
SIDE = 256  # of the crops that noise is added to
LEVEL_STEP = 1.25  # between the levels that BM3D is given
CACHE = Path(gettempdir(), "lowrank-lab-bm3d")
CLEAN = (
    "astronaut", "brick", "camera", "cell", "chelsea", "clock", "coffee", "coins", "grass",
    "gravel", "hubble_deep_field", "immunohistochemistry", "moon", "page", "retina", "rocket",
    "text",
)  # fmt: skip


def middle(picture: Floats, side: int) -> Floats:
    top, left = (max(0, (size - side) // 2) for size in picture.shape[:2])
    return picture[top : top + side, left : left + side]


def photos(data: Path | None) -> dict[str, Floats]:
    files = sorted((data / "photos").glob("*.*")) if data else []
    return {file.stem: read_image(file) for file in files}


def best_bm3d(noisy: Floats, truth: Floats, peers: Path) -> float:
    """BM3D's score at its best level, found by climbing. Scores are kept, since it is slow."""
    CACHE.mkdir(exist_ok=True)
    name = hashlib.sha256(noisy.tobytes() + truth.tobytes()).hexdigest()[:16]

    @cache
    def score(step: int) -> float:
        file = CACHE / f"{name}-{step}"
        if not file.exists():
            level = np.std(noisy - truth) * LEVEL_STEP**step
            file.write_text(str(psnr(run_bm3d(noisy, float(level), peers)[0], truth)))
        return float(file.read_text())

    step = 2
    while (best := max(step, step - 1, step + 1, key=score)) != step:
        step = best
    return score(step)


def simulated(truths: dict[str, Floats], peers: Path) -> None:
    rows = []
    for name, truth in truths.items():
        for photons in PHOTONS:
            noisy = photograph(truth, photons, np.random.default_rng(photons))
            ours, theirs = psnr(restore(noisy), truth), best_bm3d(noisy, truth, peers)
            scores = {"noisy": psnr(noisy, truth), "bm3d": theirs, "ours": ours}
            rows.append({"picture": name, "photons": photons} | scores | {"gain": ours - theirs})
    table = pd.DataFrame(rows)
    show("A simulated camera, in dB; BM3D is given its best level", table)
    print(f"Gain: mean {table.gain.mean():.2f}, least {table.gain.min():.2f}")


def real(folder: Path) -> None:
    """Each *_real file in the folder has a *_mean one: the mean of many shots of that scene."""
    rows = []
    for file in sorted(folder.glob("*_real.*")):
        noisy = read_image(file)
        truth = read_image(file.with_name(file.name.replace("_real", "_mean")))
        before, after = psnr(noisy, truth), psnr(restore(noisy), truth)
        rows.append({"picture": file.stem, "noisy": before, "ours": after, "gain": after - before})
    table = pd.DataFrame(rows)
    show(f"The five of {len(table)} in {folder.name} that gain least", table.nsmallest(5, "gain"))
    print(f"Mean: {table.noisy.mean():.2f} dB before, {table.ours.mean():.2f} after")


def clean(truths: dict[str, Floats]) -> None:
    errors = {name: np.mean((restore(truth) - truth) ** 2) for name, truth in truths.items()}
    changed = {name: -10 * np.log10(error) for name, error in errors.items() if error}
    table = pd.DataFrame({"picture": list(changed), "dB": list(changed.values())})
    show(f"The {len(table)} of {len(truths)} clean pictures that change at all", table)


def photon_stack() -> None:
    """Whole stacks of finely textured tissue, as floats so that the result is not rounded."""
    tissue = 1 - skimage.data.immunohistochemistry().mean(axis=2) / WHITE
    changes = {
        "still": lambda subject, at: subject,
        "drifts and fades": lambda subject, at: 0.97**at * shift(subject, (0.6 * at, -1.3 * at)),
        "turns 1 degree a frame": lambda subject, at: rotate(subject, at, reshape=False),
    }
    rows = []
    for change, frames in product(changes, (3, 8)):
        scenes = [middle(changes[change](tissue[:192, :192], at), 96) for at in range(frames)]
        row: Row = {"change": change, "frames": frames}
        for photons in 5, 200, 5000:
            truths = photons * np.clip(scenes, 0, None)
            counts = np.random.default_rng(photons).poisson(truths).astype(float)
            left = np.linalg.norm(restore(counts) - truths) / np.linalg.norm(counts - truths)
            row[str(photons)] = float(left)
        rows.append(row)
    show("The share of photon noise that is left, by the photons at white", pd.DataFrame(rows))


def main(data: Path | None, peers: Path) -> None:
    built_in = {name: getattr(skimage.data, name)() / WHITE for name in CLEAN}
    scenes = {name: x for name, x in photos(data).items() if x.ndim == 3}
    scenes |= {name: built_in[name] for name in ("coffee", "rocket")}
    simulated({name: middle(x, SIDE) for name, x in scenes.items()}, peers)
    clean({name: middle(x, 512) for name, x in (built_in | photos(data)).items()})
    photon_stack()
    if data and find(data, "*_real.*"):
        for folder in sorted({path.parent for path in data.rglob("*_real.*")}):
            real(folder)
