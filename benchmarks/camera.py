"""The defaults on real cameras' noise: NAME_real against NAME_mean, the mean of many exposures."""

from pathlib import Path

import numpy as np

from core import read_image, restore

from .harness import find
from .pictures import psnr


def main(data: Path | None, peers: Path) -> None:
    if not data or not find(data, "*_real.*"):
        return
    for folder in sorted({path.parent for path in data.rglob("*_real.*")}):
        scores = []
        for path in sorted(folder.glob("*_real.*")):
            noisy, truth = map(read_image, (path, path.with_stem(path.stem[:-4] + "mean")))
            scores.append([psnr(noisy, truth), psnr(restore(noisy), truth)])
        before, after = np.transpose(scores)
        better, worse = (int(np.sum(sign * (after - before) > 0.01)) for sign in (1, -1))
        print(
            f"{folder.name}: {len(scores)} pictures, from {before.mean():.2f} to "
            f"{after.mean():.2f} dB; {better} better and {worse} worse"
        )
