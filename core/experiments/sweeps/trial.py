"""One trial of a sweep: all that a worker needs to run it, and all that comes back."""

import hashlib
import io
import json
import math
import time
from base64 import b64encode
from collections.abc import Mapping
from copy import copy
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
from ...scenes.known import KnownTruth
from ...scenes.matrices import PlantedScene
from ...scenes.sensing import SensingScene
from ...scenes.upload import Upload
from .outlook import Outlook
from .parcel import Parcel
from .plan import Contestant

THUMBNAIL = 160
REFUSED, EARLY = "refused", "stopped early"


@dataclass(frozen=True)
class Finding:
    status: str  # the run's, or why it was refused
    error: float = math.nan  # relative for a planted matrix, else the RMSE
    noise: float = 0.0  # against the signal
    iterations: int = 0
    seconds: float = 0.0
    incoherence: float = math.nan  # the largest over the iterates, if it was asked for
    thumbnail: str = ""  # a picture's result, as a JPEG in base 64
    reason: str = ""  # what its iterates said of how it would end

    @property
    def refusal(self) -> str:
        return self.status.partition(f"{REFUSED}: ")[2]


@dataclass(frozen=True)
class Trial:
    subject: type[SolverScene]
    settings: Mapping[str, Any]
    files: Mapping[str, Upload]
    contestant: Parcel[Contestant]
    watches_incoherence: bool
    capacity: Capacity
    success: float | None = None  # the error to get below, noise aside, if that is all that counts
    stops_early: bool = False

    @cached_property
    def key(self) -> str:
        """Equal for trials that must find the same."""
        settings = {k: v for k, v in self.settings.items() if k not in ("solver", "rivals")}
        digests = {role: file.digest for role, file in self.files.items()}
        parts = [
            self.subject.page,
            settings,
            digests,
            self.contestant.fingerprint,  # of the solver's options, its code and this package's
            self.watches_incoherence,
            self.success,
            self.stops_early,
        ]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]

    def start(self) -> tuple[SolverScene, Run]:
        scene = self.subject(self.settings, self.files, capacity=self.capacity)
        solver, parts = self.contestant.open()
        parts.fit_into(scene)
        scene.solvers = {solver.label: copy(solver)}  # a user's may keep notes on itself
        return scene, scene.runs(scored=False)[solver.label]

    def run(self) -> Finding:
        # By the processor's clock, so that a busy machine cannot change what a trial finds.
        started, largest = time.thread_time(), math.nan
        with solving(1):  # the cores are shared out by trial
            try:
                scene, run = self.start()
            except InputError as error:
                return Finding(f"{REFUSED}: {error}")
            noise, outlook = _noise_of(scene), None
            if self.success and isinstance(scene, PlantedScene | SensingScene):
                outlook = Outlook(scene, run, self.success + noise)
            while not (self.stops_early and outlook and outlook.reason) and run.advance():
                if outlook:
                    outlook.follow()
                if self.watches_incoherence:
                    scores = structure(run.step.estimate)
                    largest = float(
                        np.fmax.reduce([largest, scores["incoherence_u"], scores["incoherence_v"]])
                    )
                if time.thread_time() - started > scene.capacity.trial_seconds:
                    break
            scorer = scene.judge.scorer() if isinstance(scene, KnownTruth) else scene.scorer()
            scores = scorer(run.estimate)
        assert scene.sweep_axis
        thumbnail = _thumbnail(picture) if (picture := scene.as_picture(run.estimate)) else ""
        seconds = time.thread_time() - started
        error_found = float(np.asarray(scores[scene.sweep_axis.score]))
        status, reason = run.status.value, outlook.reason.value if outlook else ""
        if run.status is Status.RUNNING:
            status = EARLY if self.stops_early and reason else Status.TIME_LIMIT.value
        elif not run.can_go_on:
            reason = ""  # it has ended of itself, and its error says the rest
        counts = run.iteration, seconds, largest
        return Finding(status, error_found, noise, *counts, thumbnail, reason)


def _noise_of(scene: SolverScene) -> float:
    """Against the signal, if the matrix is planted."""
    if "noise.level" in scene.form.values:
        return float(scene.form.values["noise.level"])
    unit = scene.planted.unit(scene.truth) if isinstance(scene, PlantedScene) else 1.0
    return (scene.noise_level or 0.0) / unit


def _thumbnail(picture: Picture) -> str:
    file, small = io.BytesIO(), Picture.from_values(picture.reduced(THUMBNAIL**2).on_white())
    Image.fromarray(small.tones).save(file, "JPEG", quality=90)
    return b64encode(file.getvalue()).decode()
