"""One trial of a sweep: all that a worker needs to run it, and all that comes back."""

import hashlib
import io
import json
import math
import time
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from ...capacity import Capacity
from ...data.picture_file import Picture
from ...errors import InputError
from ...linalg.threads import solving
from ...running.run import Run, Status
from ...running.scoring import structure
from ...scenes import SolverScene
from ...scenes.upload import Upload

VERSION = 2  # of what a trial means; trials kept on disk under another are not reused
THUMBNAIL = 160
REFUSED = "refused"


@dataclass(frozen=True)
class Finding:
    status: str  # the run's, or why it was refused
    error: float = math.nan  # relative for a planted matrix, else the RMSE
    noise: float = 0.0  # against the signal
    iterations: int = 0
    seconds: float = 0.0
    incoherence: float = math.nan  # the largest over the iterates, if it was asked for
    thumbnail: str = ""  # a picture's result, as a JPEG in base 64

    @property
    def refusal(self) -> str:
        return self.status.partition(f"{REFUSED}: ")[2]


@dataclass(frozen=True)
class Trial:
    subject: type[SolverScene]
    settings: Mapping[str, Any]
    files: Mapping[str, Upload]
    solver: str
    watches_incoherence: bool
    capacity: Capacity

    @cached_property
    def key(self) -> str:
        """Equal for trials that must find the same."""
        settings = {k: v for k, v in self.settings.items() if k not in ("solver", "rivals")}
        digests = {role: file.digest for role, file in self.files.items()}
        parts = [
            VERSION,
            self.subject.page,
            settings,
            digests,
            self.solver,
            self.watches_incoherence,
        ]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]

    def start(self) -> tuple[SolverScene, Run]:
        scene = self.subject(self.settings, self.files, capacity=self.capacity)
        scene.solvers = {self.solver: scene.solvers[self.solver]}
        return scene, scene.runs(scored=False)[self.solver]

    def run(self) -> Finding:
        # By the processor's clock, so that a busy machine cannot change what a trial finds.
        started, largest = time.thread_time(), math.nan
        with solving(1):  # the cores are shared out by trial
            try:
                scene, run = self.start()
            except InputError as error:
                return Finding(f"{REFUSED}: {error}")
            for step in run:
                if self.watches_incoherence:
                    scores = structure(step.estimate)
                    largest = float(
                        np.fmax.reduce([largest, scores["incoherence_u"], scores["incoherence_v"]])
                    )
                if time.thread_time() - started > scene.capacity.trial_seconds:
                    break
            scores = scene.scorer()(run.estimate)
        assert scene.sweep_axis
        noise = scene.form.values.get("noise.level", scene.noise_level or 0.0)
        thumbnail = _thumbnail(picture) if (picture := scene.as_picture(run.estimate)) else ""
        seconds = time.thread_time() - started
        error_found = float(np.asarray(scores[scene.sweep_axis.score]))
        status = Status.TIME_LIMIT if run.status is Status.RUNNING else run.status
        return Finding(status.value, error_found, noise, run.iteration, seconds, largest, thumbnail)


def _thumbnail(picture: Picture) -> str:
    file, small = io.BytesIO(), Picture.from_values(picture.reduced(THUMBNAIL**2).on_white())
    Image.fromarray(small.tones).save(file, "JPEG", quality=90)
    return b64encode(file.getvalue()).decode()
