"""Starting the app."""

import os
import subprocess
import sys
from pathlib import Path

from ..capacity import CLASS, CLASS_VARIABLE

APP = Path(__file__).resolve().parents[2] / "app.py"


def serve(flags: list[str]) -> int:
    """In a process of its own, since there the core goes by another name."""
    if "--class" in flags:
        os.environ[CLASS_VARIABLE] = "1"
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # or glibc hoards memory for each thread
        # A user's own flags come last, so they win.
        flags = [
            "--server.address=0.0.0.0",
            f"--server.maxUploadSize={CLASS.upload_megabytes}",
            "--client.showErrorDetails=none",
            *(flag for flag in flags if flag != "--class"),
        ]
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP), *flags]
    if os.name == "posix":
        os.execv(sys.executable, command)
    return subprocess.call(command)
