"""Timing, and calling a peer in its own interpreter."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    """Warm: the shortest of several runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def ask_peer(python: Path, script: str, **arrays: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(source, **arrays)
        command = [python, Path(__file__).parent / "peers" / script, source, target]
        finished = subprocess.run(command, capture_output=True, text=True)
        if finished.returncode:
            raise RuntimeError(f"{script} failed:\n{finished.stderr[-2000:]}")
        return dict(np.load(target))


def in_new_process(work: Callable[..., Any], *arguments: Any) -> Any:
    """So that `peak_gigabytes` counts this work alone."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )


def find(data: Path | None, pattern: str) -> Path | None:
    """A real file under the caller's folder. If there is none, say what is skipped."""
    if not (found := next(data.rglob(pattern), None) if data else None):
        print(f"Skipped: no {pattern} under DATA.")
    return found


def geometric_mean(ratios: list[float]) -> float:
    return float(np.exp(np.mean(np.log(ratios))))
