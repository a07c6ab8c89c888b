import os
import subprocess
import sys

import pytest

from benchmarks.serving import ROOT
from core.cli import main
from core.cli.output import write_whole

SMALL = ["run", "matrices", "matrix.rows=30", "matrix.rank=2", "rivals="]
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs links, modes or limits")


@posix_only
def test_a_disk_that_fills_up_leaves_the_old_file_and_no_fragment(tmp_path):
    (out := tmp_path / "curves.csv").write_text("the old file")
    code = (
        "import resource, sys; from core.cli import main, parser; main(sys.argv[1:-1]);"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)); sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", code, *SMALL, f"--curves={out}"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert ended.returncode == 2 and "curves.csv cannot be written" in ended.stderr
    assert out.read_text() == "the old file" and list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize(
    "command",
    ["threshold --out", "reproduce --out", "run matrices --curves", "ratings r.csv --predictions"],
)
def test_an_ending_that_is_not_written_is_refused_before_the_work(command, tmp_path, capsys):
    assert main([*command.split(), str(tmp_path / "t.pdf")]) == 2
    printed = capsys.readouterr()
    assert "must end in .csv" in printed.err and not printed.out and not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a folder that nobody can write to")
def test_a_folder_that_cannot_be_written_is_refused_before_the_work(capsys):
    assert main([*SMALL, "--curves=/proc/curves.csv"]) == 2
    printed = capsys.readouterr()
    assert "cannot be written" in printed.err and not printed.out


@posix_only
def test_a_replaced_file_keeps_its_links_and_who_may_read_it(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    write_whole(link, b"new")
    assert link.is_symlink() and real.read_bytes() == b"new" and real.stat().st_mode & 0o77 == 0
