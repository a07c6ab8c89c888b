"""Run by the peers' interpreter: OpenCV's subtractors on frames, or pyrpca on a matrix."""

import importlib
import sys
import time
from typing import Any

import numpy as np


def subtract(frames: np.ndarray) -> dict[str, Any]:
    cv2 = importlib.import_module("cv2")  # not installed where the project is type-checked
    cv2.setNumThreads(1)
    results = {}
    for name in "KNN", "MOG2":
        subtractor = getattr(cv2, f"createBackgroundSubtractor{name}")()
        started = time.process_time()
        results[name] = [cv2.medianBlur(subtractor.apply(frame), 5) for frame in frames]
        results[f"{name} seconds"] = time.process_time() - started  # type: ignore[assignment]
    return results


def pursue(matrix: np.ndarray) -> dict[str, Any]:
    pyrpca = importlib.import_module("pyrpca")
    started = time.process_time()
    low, sparse = pyrpca.rpca_pcp_ialm(matrix, max(matrix.shape) ** -0.5, verbose=False)
    seconds = time.process_time() - started
    gap = np.linalg.norm(matrix - low - sparse) / np.linalg.norm(matrix)
    return {"low": low, "gap": gap, "seconds": seconds}


if __name__ == "__main__":
    given = np.load(sys.argv[1])
    found = subtract(given["frames"]) if "frames" in given else pursue(given["matrix"])
    np.savez(sys.argv[2], **found)
