"""A run as a Python program."""

import io
import re
import sys
import zipfile

from core.scenes import Scene, SolverScene
from core.solvers.own_file import watched

from ..paths import ROOT
from ..player.playback import Playback

NAME = "run.py"


def script(playback: Playback) -> str:
    scene = playback.scene
    settings = "".join(f"    {key!r}: {value!r},\n" for key, value in scene.form.values.items())
    lines = [*_imports(scene), *_own_solvers(scene), "", f"settings = {{\n{settings}}}"]
    arguments = f"{scene.page!r}, settings"
    if paths := _paths(scene):
        files = ", ".join(f"{role!r}: here / {path!r}" for role, path in paths.items())
        lines += ["here = Path(__file__).parent", f"files = {{{files}}}"]
        arguments += ", files"
    lines.append(f"results = run_scene({arguments})")
    for label, times in playback.went_on.items():
        if times:
            lines.append(f"results[{label!r}]{'.go_on()' * times}")
    lines += [
        "for name, result in results.items():",
        "    print(name, result.message)",
        '    print(result.history.filter(regex="iteration|rmse").tail(1).to_csv(index=False))',
    ]
    return "\n".join(lines) + "\n"


def script_with_files(playback: Playback) -> bytes:
    """A zip of the program and the uploads that it reads."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(NAME, script(playback))
        for role, path in _paths(playback.scene).items():
            archive.writestr(path, playback.scene.used[role].data)
    return buffer.getvalue()


def _imports(scene: Scene) -> list[str]:
    """A class's students have a copy of their own, if any, and not this one."""
    paths = ["from pathlib import Path"] if scene.used else []
    installed = "from lowrank_lab.core import run_scene"
    if scene.capacity.shared:
        return ['# It needs Low-Rank Lab: "pip install ." in a copy of it.', *paths, installed]
    runner = f"# Run it with the app's own Python: {sys.executable} {NAME}"
    if ROOT.name == "lowrank_lab":
        return [runner, *paths, installed]
    finding = f"sys.path.insert(0, {str(ROOT)!r})"
    return [runner, "import sys", *paths, "", finding, "from core import run_scene"]


def _own_solvers(scene: SolverScene) -> list[str]:
    """The file that the app was started with. A class is not told where the server keeps it."""
    file = watched()
    if not file or not any(solver.is_own() for solver in scene.solvers.values()):
        return []
    package = "lowrank_lab.core" if scene.capacity.shared or ROOT.name == "lowrank_lab" else "core"
    path = file.path.name if scene.capacity.shared else str(file.path)
    return [f"from {package}.solvers.own_file import watch", "", f"watch({path!r})"]


def _paths(scene: Scene) -> dict[str, str]:
    """A folder for each, since two uploads may have one name."""
    names = {role: re.sub(r"[^\w .-]", "_", file.name) for role, file in scene.used.items()}
    return {role: f"{role}/{name.strip('. ') or role}" for role, name in names.items()}
