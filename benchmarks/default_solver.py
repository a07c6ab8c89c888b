"""The default against every other solver, on random problems of every sort.

python -m benchmarks.default_solver [FIRST_SEED COUNT]
"""

import sys
from pathlib import Path

from core.linalg.threads import solving
from core.solvers import SOLVERS

from .harness import geometric_mean
from .random_cases import EXACT, MARGIN, draw_case, judge

FIRST_SEED, COUNT = 800_100, 200
GOOD = 0.1  # an error, in the truth's standard deviations


def compare(first_seed: int, count: int) -> None:
    rivals = [k.name for k in SOLVERS if "entries" in k.handles and k.name != "adaptive-als"]
    verdicts = []
    for seed in range(first_seed, first_seed + count):
        with solving(1):
            verdict = judge(case := draw_case(seed), rivals)
        verdicts.append(verdict)
        if not verdict.keeps_up:
            print(f"  seed {seed}: {case.label}\n    {verdict}", flush=True)
    behind = [each for each in verdicts if not each.keeps_up]
    good = [each for each in verdicts if each.error < GOOD]
    ratios = [max(each.error, EXACT) / max(each.rival_error, EXACT) for each in verdicts]
    print(
        f"Within {MARGIN} times the best of {len(rivals)} others, or below {EXACT}: "
        f"{count - len(behind)} of {count}.\n"
        f"Unsure in {sum(each.unsure for each in behind)} of the other {len(behind)}, and in "
        f"{sum(each.unsure for each in good)} of the {len(good)} with an error below {GOOD}.\n"
        f"Its error over the best other's, geometric mean: {geometric_mean(ratios):.2f}."
    )


def main(data: Path | None, peers: Path) -> None:
    compare(FIRST_SEED, COUNT)


if __name__ == "__main__":
    compare(*map(int, sys.argv[1:] or (FIRST_SEED, COUNT)))
