"""`python -m benchmarks.pictures_export IN OUT` restores a file, and prints its seconds and bytes.

It is a process of its own so that the peak memory is the export's alone.
"""

import resource
import sys
import time
from pathlib import Path

from core.api.pictures import restoring
from core.data.picture_file import read_picture


def peak_bytes() -> int:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage would count the parent's peak as well
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main(source: str, target: str) -> None:
    started = time.perf_counter()
    for progress in restoring(read_picture(source)):
        if progress.picture:
            progress.picture.save(Path(target))
    print(time.perf_counter() - started, peak_bytes())


if __name__ == "__main__":
    main(*sys.argv[1:])
