"""The threshold sweep that the page, the command and the library share.

Trials go in rounds, and each round is chosen from the earlier rounds' findings alone. So the
result is the same on any number of workers, and a sweep resumes by replaying what it knows.
"""

import time
from collections.abc import Iterator, MutableMapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache
from itertools import islice, pairwise, product
from typing import TYPE_CHECKING

from ...api.warm_up import rehearse
from ...linalg.threads import solving
from ...running.run import Status
from .outlook import WAIT, Reason
from .plan import Cell, Plan
from .trial import EARLY, REFUSED, Finding, Trial
from .workers import Workers

if TYPE_CHECKING:
    import pandas as pd

RECOVERED, FAILED, UNFINISHED = "recovered", "failed", "out of iterations"
PROBE_ITERATIONS = 5
FOUND = "status", "reason", "error", "iterations", "incoherence", "seconds"


class Sweep:
    def __init__(self, plan: Plan, known: MutableMapping[str, Finding] | None = None) -> None:
        """`known` holds finished trials by key. They are reused, and new ones are added to it."""
        plan.check()
        self.plan, self.known = plan, {} if known is None else known
        self.findings: dict[Cell, Finding] = {}

    def trial(self, cell: Cell) -> Trial:
        plan = self.plan
        watches = plan.measure == "incoherence"
        scene = plan.subject, plan.settings(cell), plan.trial_files
        success = plan.success if plan.measure == "success" else None
        contestant = plan.contestant(cell.solver, cell.row)
        return Trial(*scene, contestant, watches, plan.capacity, success, plan.stops_early)

    def run(self, workers: Workers) -> Iterator[Cell | None]:
        """Yields each cell as it is found, and None now and then while it waits."""
        for cells in self._rounds():
            waiting: list[tuple[Cell, Trial]] = []
            for cell in cells:
                if (trial := self.trial(cell)).key in self.known:
                    self.findings[cell] = self.known[trial.key]
                    yield cell
                else:
                    waiting.append((cell, trial))
            # Few trials are handed out at a time, so a sweep that is stopped leaves little running.
            queue, running = iter(waiting), dict[Future[Finding], tuple[Cell, Trial]]()
            while True:
                for pair in islice(queue, workers.backlog - len(running)):
                    if workers.executor:
                        pair[1].contestant.pack()
                    running[workers.submit(pair[1])] = pair
                if not running:
                    break
                for future in wait(running, 0.2, FIRST_COMPLETED).done:
                    cell, trial = running.pop(future)
                    self.findings[cell] = self.known[trial.key] = future.result()
                    yield cell
                yield None

    def _rounds(self) -> Iterator[list[Cell]]:
        """Coarse to fine. For a success rate, only around the boundary."""
        plan, last = self.plan, len(self.plan.xs) - 1
        lines = list(product(plan.scene.solvers, range(len(plan.ys))))

        def new(stride: int, repeats: int, margin: int) -> list[Cell]:
            cells = [
                Cell(solver, row, column, repeat)
                for repeat in range(repeats)
                for solver, row in lines
                for column in self._doubtful(solver, row, margin)
                if column % stride == 0 or column == last
            ]
            return [cell for cell in cells if cell not in self.findings]

        for power in range(max(last // 3, 1).bit_length() - 1, -1, -1):
            yield new(2**power, 1, margin=0)
        while cells := new(1, plan.repeats, margin=1):
            yield cells

    def _doubtful(self, solver: str, row: int, margin: int) -> list[int]:
        """The columns in or between cells that disagree, and `margin` more on either side."""
        everywhere, seen = range(len(self.plan.xs)), self.successes(solver, row)
        if self.plan.measure != "success" or not seen:
            return list(everywhere)
        spans = [(a, b) for a, b in pairwise(sorted(seen)) if len({*seen[a], *seen[b]}) > 1]
        return [c for c in everywhere if any(a - margin <= c <= b + margin for a, b in spans)]

    def line(self, solver: str, row: int) -> dict[int, dict[Cell, Finding]]:
        """One solver's findings along a row, by column."""
        columns: dict[int, dict[Cell, Finding]] = {}
        for cell in sorted(c for c in self.findings.copy() if c.row == row and c.solver == solver):
            columns.setdefault(cell.column, {})[cell] = self.findings[cell]
        return columns

    def successes(self, solver: str, row: int) -> dict[int, list[bool]]:
        return {
            column: [self.verdict(finding) == RECOVERED for finding in found.values()]
            for column, found in self.line(solver, row).items()
        }

    def verdict(self, finding: Finding) -> str:
        if finding.refusal:
            return REFUSED
        if not self.plan.planted:
            return ""
        if finding.error < self.plan.success + finding.noise:
            return RECOVERED
        if finding.status == EARLY and finding.reason == Reason.ON_COURSE:
            return RECOVERED
        is_cut_short = finding.status == EARLY or finding.status.endswith("limit")
        has_hope = finding.reason not in (Reason.STUCK, Reason.TOO_FEW)
        return UNFINISHED if is_cut_short and has_hope else FAILED

    def likely_seconds(self, workers: int) -> float:
        """A rough forecast, from a few timed iterations of each solver in the middle cell."""
        plan, total = self.plan, 0.0
        for label, solver in plan.scene.solvers.items():
            rehearse(type(solver))
            middle = Cell(label, len(plan.ys) // 2, 2 * len(plan.xs) // 3, 0)
            with solving(1):  # this thread's own time, whatever else the machine is doing
                started = time.thread_time()
                _, run = self.trial(middle).start()
                run.advance()
                ready = time.thread_time()
                taken = sum(1 for _ in islice(run, PROBE_ITERATIONS))
                each = (time.thread_time() - ready) / max(taken, 1)
            # Trials near a boundary converge slowly, and there they use much of their allowance.
            allowed = plan.scene.limits.max_iter or min(solver.usual_iterations, 200)
            if plan.stops_early:
                allowed = min(allowed, WAIT // 2 if solver.is_steady else WAIT)
            steps = allowed / 2 if run.status is Status.RUNNING else taken
            total += ready - started + steps * each
        return total / len(plan.scene.solvers) * plan.expected_trials / workers

    def forecast(self, workers: int) -> tuple[float, str]:
        seconds = self.likely_seconds(workers)
        amount = (
            f"{seconds / 60:,.0f} minutes" if seconds > 120 else f"{max(seconds, 2):.0f} seconds"
        )
        crew = "1 worker" if workers == 1 else f"{workers} workers"
        return seconds, f"About {self.plan.expected_trials:,} trials: roughly {amount} on {crew}."

    def table(self) -> "pd.DataFrame":
        """A row for each trial: its place, what it found, and then every setting."""
        import pandas as pd

        plan, order, record = self.plan, list(self.plan.scene.solvers), cache(self.plan.record)
        rows = []
        for cell in sorted(self.findings.copy(), key=lambda c: (order.index(c.solver), c)):
            finding = self.findings[cell]
            found = {
                "solver": cell.solver,
                **({plan.against: plan.ys[cell.row]} if plan.planted else {}),
                plan.x_key.removeprefix("sampling."): plan.xs[cell.column],
                "repeat": cell.repeat,
                "seed": plan.settings(cell)["seed"],
                "verdict": self.verdict(finding),
                **{name: getattr(finding, name) for name in FOUND},
            }
            settings = record(cell.solver, cell.row)
            if plan.against == "noise":  # that column has the level
                settings = settings | {"noise.model": settings["noise"]}
            rows.append(found | {k: v for k, v in settings.items() if k not in found})
        return pd.DataFrame(rows)
