"""What folds away beneath an exported run."""

from html import escape

from ..course.mathematics import mathematics_of
from ..display.comparison import in_words, label_of
from ..scenes import Scene, SolverScene
from .link import Link


def footer(link: Link) -> str:
    scene = link.scene
    if link.view:
        return ""
    mathematics = mathematics_of(scene) if isinstance(scene, SolverScene) else ""
    return _folded("The mathematics", mathematics) + _folded("Settings", _settings(scene))


def _settings(scene: Scene) -> str:
    """Those that could quote an uploaded file, such as its columns and sheets, are left out."""
    fields = scene.form.fields
    items = "".join(
        f"<li>{escape(f'{label_of(fields[key])}: {in_words(fields[key], value)}')}</li>"
        for key, value in scene.form.values.items()
        if value is not None and (isinstance(value, int | float) or not scene.files)
    )
    return items and f'<ul class="settings">{items}</ul>'


def _folded(summary: str, html: str) -> str:
    return html and f"<details><summary>{summary}</summary>{html}</details>"
