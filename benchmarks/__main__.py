"""Run the benchmarks: python -m benchmarks --peers PYTHON [--data FOLDER] [NAME ...]"""

import argparse
import importlib
from pathlib import Path

NAMES = (
    "completion",
    "default_solver",
    "tables",
    "bayes",
    "ratings",
    "ranking",
    "pictures",
    "camera",
    "video",
    "quantum",
    "player",
    "thresholds",
    "export",
    "features",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*NAMES, "classroom"]))
    parser.add_argument("--data", type=Path, help="a folder with the real data sets")
    parser.add_argument("--peers", type=Path, required=True, help="the Python that has the peers")
    arguments = parser.parse_args()
    for name in arguments.names or NAMES:
        print(f"\n== {name}", flush=True)
        importlib.import_module(f"benchmarks.{name}").main(arguments.data, arguments.peers)
