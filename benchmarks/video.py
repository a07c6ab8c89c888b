"""Separating clips, against OpenCV, the median and pyrpca. Times are CPU seconds on one thread.

Real clips are folders as changedetection.net has them: input/ and groundtruth/.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from core import separate
from core.arrays import Flags, Pixels
from core.data.clips.clip import evenly, reduced
from core.data.clips.drawn import TROUBLES, street
from core.linalg.threads import solving
from core.problems.clip import ClipProblem
from core.running.run import Run
from core.solvers.clips.pursuit import PCP
from core.video.detection import f_measure

from .harness import ask_peer

MOVING, SHADOW = 255, 50  # in the true masks; what lies between is not scored
MEDIAN_THRESHOLD = 30  # grey levels


def clips(data: Path | None) -> Iterator[tuple[str, Pixels, Pixels]]:
    rng = np.random.default_rng(1)
    drawn = street(TROUBLES, 150, (240, 320), rng)
    noisy = drawn.frames + 3 * rng.standard_normal(drawn.frames.shape, np.float32)
    yield "drawn street", noisy.clip(0, 255).astype(np.uint8), drawn.masks * np.uint8(MOVING)
    for truth in sorted(data.rglob("groundtruth")) if data else ():
        yield truth.parent.name, _read(truth.parent / "input", "RGB"), _read(truth, "L")


def _read(folder: Path, mode: str) -> Pixels:
    return np.stack([np.asarray(Image.open(p).convert(mode)) for p in sorted(folder.iterdir())])


def by_median(frames: Pixels) -> Flags:
    scene = np.median(frames[evenly(len(frames), 100)], axis=0).astype(np.float32)
    differs = np.stack([np.abs(each - scene).max(axis=2) > MEDIAN_THRESHOLD for each in frames])
    # A 5 x 5 median filter, as OpenCV's masks get.
    return np.asarray(ndimage.uniform_filter(differs * np.uint8(250), (1, 5, 5)) > 125)


def compare_masks(name: str, frames: Pixels, truth: Pixels, peers: Path) -> None:
    started = time.process_time()
    masks = {"ours": separate(frames).mask}
    speeds = {"ours": len(frames) / (time.process_time() - started)}
    is_scored = (truth == MOVING) | (truth <= SHADOW)

    def score(mask: Flags) -> float:
        return f_measure(mask & is_scored, truth == MOVING)

    theirs = ask_peer(peers, "video_peer.py", frames=frames[..., ::-1])
    for peer in "KNN", "MOG2":
        # It marks shadows as 127. They count as whichever suits it better on this clip.
        masks[peer] = max(theirs[peer] > 0, theirs[peer] > 127, key=score)
        speeds[peer] = len(frames) / theirs[f"{peer} seconds"]
    masks["median"] = by_median(frames)
    scores = [f"{k} {score(mask):.3f}" for k, mask in masks.items()]
    rates = [f"{k} {speed:.0f}" for k, speed in speeds.items()]
    print(f"{name}: F {', '.join(scores)}; frames a second {', '.join(rates)}", flush=True)


def compare_pursuit(name: str, frames: Pixels, peers: Path) -> None:
    small = np.stack([reduced(frames[place], 3) for place in evenly(len(frames), 150)])
    problem = ClipProblem.from_frames(small.transpose(0, 3, 1, 2).astype(float))
    matrix = problem.to_array()
    started = time.process_time()
    run = Run(problem, PCP()).finish()
    seconds = time.process_time() - started
    theirs, low = ask_peer(peers, "video_peer.py", matrix=matrix), run.estimate.to_array()
    apart = np.linalg.norm(low - theirs["low"]) / np.linalg.norm(low)
    print(
        f"Pursuit on {name}, {matrix.shape[0]} x {matrix.shape[1]}: ours {seconds:.2f} s to a "
        f"residual of {run.result_record()['gap']:.1e}, pyrpca {theirs['seconds']:.2f} s to "
        f"{theirs['gap']:.1e}. The backgrounds differ by {apart:.1e}."
    )


def main(data: Path | None, peers: Path) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the peers
    with solving(1):
        warm = street(TROUBLES, 12, (240, 320), np.random.default_rng(0)).frames
        separate(warm)
        Run(ClipProblem.from_frames(warm[:, :8, :8].transpose(0, 3, 1, 2) / 1), PCP()).finish()
        for name, frames, truth in clips(data):
            compare_masks(name, frames, truth, peers)
        compare_pursuit(name, frames, peers)
