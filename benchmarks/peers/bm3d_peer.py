"""Run by the peers' interpreter: `bm3d_peer.py NOISY.npy SIGMA OUT.npy` prints BM3D's seconds."""

import importlib
import sys
import time

import numpy as np


def main(source: str, sigma: str, target: str) -> None:
    bm3d = importlib.import_module("bm3d")  # not installed where the project is type-checked
    noisy = np.load(source)
    denoise = bm3d.bm3d_rgb if noisy.ndim == 3 else bm3d.bm3d
    started = time.perf_counter()
    result = denoise(noisy, float(sigma))
    print(time.perf_counter() - started)
    np.save(target, result)


if __name__ == "__main__":
    main(*sys.argv[1:])
