"""Denoising with no setting: a simulated camera, real cameras, clean pictures, photon counts."""

import hashlib
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd
import skimage

from core import read_image, restore
from core.arrays import Floats
from core.problems.camera import photograph
from core.problems.picture import WHITE, PictureProblem
from core.running.run import Run
from core.solvers.patches import Patches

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
    rows = [{"picture": name, "dB": -10 * np.log10(x + 1e-10)} for name, x in errors.items()]
    show("Clean pictures against themselves (100 is unchanged)", pd.DataFrame(rows))


def photon_stack() -> None:
    """The middle one of three frames that drift by a pixel a frame."""
    tissue = 1 - skimage.data.immunohistochemistry().mean(axis=2) / WHITE
    subjects = {"cell": skimage.data.cell()[200:, 250:] / WHITE, "tissue": tissue}
    rows = []
    for (name, subject), photons in product(subjects.items(), (10, 50, 200)):
        truths = np.array([middle(subject[shift:, shift:], SIDE) for shift in (0, 2, 4)])
        counts = np.random.default_rng(photons).poisson(photons * truths)
        frames, truth = WHITE * counts / counts.max(), WHITE * photons * truths[1] / counts.max()
        row: Row = {"subject": name, "photons at white": photons}
        for title, others in ("alone", ()), ("with neighbours", (frames[0], frames[2])):
            problem = PictureProblem.from_picture(frames[1], np.ones(truth.shape, bool), others)
            result = Run(problem, Patches()).finish().estimate.to_array()
            row[title] = float(np.linalg.norm(result - truth) / np.linalg.norm(frames[1] - truth))
        rows.append(row)
    show("The share of photon noise that is left", pd.DataFrame(rows))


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
