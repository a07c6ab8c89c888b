"""A picture's similar patches, and its result beside what ordinary filters give."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from ...arrays import Floats
from ...experiments.analyses.filters import centre, ordinary_filters
from ...experiments.analyses.patch_group import PatchGroup, patch_group, strongest_edge
from ...problems.picture import WHITE
from ...running.scoring import picture_scores
from ...scenes.pictures import PictureScene
from ..charts import COLOURS
from ..panels import Look, data_uri
from ..traces import GREY, Chart, bars
from .parts import Part, Runs, chart, column, note, picture, row, words


def filters(scene: PictureScene, runs: Runs) -> Part:
    return beside_original(scene, [*results(scene, runs), *filtered(scene)])


def beside_original(scene: PictureScene, pictures: list[Part]) -> Part:
    return column(
        note(
            "The centre of the picture, at true pixels. scikit-image's filters each get the best "
            "of three strengths. Choose the patch algorithm to see low rank at its best on a "
            "photograph."
        ),
        row(_captioned(centre(scene.original), "**Original**"), *pictures),
    )


def results(scene: PictureScene, runs: Runs) -> Iterator[Part]:
    for label, run in runs.items():
        yield _scored(scene, label, centre(run.estimate.to_array().reshape(scene.original.shape)))


def filtered(scene: PictureScene) -> Iterator[Part]:
    return (_scored(scene, name, values) for name, values in ordinary_filters(scene))


def _scored(scene: PictureScene, name: str, values: Floats) -> Part:
    return _captioned(values, f"**{name}**\n{picture_scores(values, centre(scene.original))}")


def _captioned(values: Floats, caption: str) -> Part:
    return picture(_uri(values), caption, max(values.shape[1], 150))


def patches(scene: PictureScene) -> Part:
    damaged, (x, y) = scene.damaged(), strongest_edge(scene.original)
    group = patch_group(damaged, y, x)
    return row(chart(where_patches_are(damaged, group)), what_patches_share(group))


def where_patches_are(damaged: Floats, group: PatchGroup) -> Chart:
    side = group.patches.shape[1]
    boxes = [
        {
            "type": "rect",
            "x0": left - 0.5,
            "y0": top - 0.5,
            "x1": left + side - 0.5,
            "y1": top + side - 0.5,
            "line": {"color": "#00E0FF" if place else "#FF00C8", "width": 1 if place else 3},
        }
        for place, (top, left) in reversed(list(enumerate(group.positions)))
    ]
    bare = {"title": "", "visible": False}
    trace = {"type": "image", "source": _uri(damaged), "hoverinfo": "none"}
    layout = {"shapes": boxes, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    return Chart([trace], bare, bare, 480, layout)


def what_patches_share(group: PatchGroup) -> Part:
    places = range(1, len(group.singular_values) + 1)
    traces = [
        bars("Before", places, group.singular_values, GREY),
        bars("After", places, group.shrunk_values, COLOURS[0]),
    ]
    cut = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": group.cut, "y1": group.cut}
    cut |= {"line": {"color": COLOURS[1], "dash": "dash"}, "label": {"text": "noise edge"}}
    layout = {"barmode": "overlay", "shapes": [cut]}
    return column(
        words(
            f"The marked spot's {len(group.patches)} most similar patches, as a matrix's rows, "
            f"have **rank {group.rank}** above the noise, apart from their mean."
        ),
        row(
            picture(_uri(_mosaic(group.patches), 3), "The patches", 220),
            picture(_uri(_mosaic(group.shrunk_patches), 3), "After shrinking", 220),
        ),
        chart(Chart(traces, "Index", "Singular value", 230, layout)),
    )


def _uri(values: Floats, zoom: int = 1) -> str:
    pixels = Look(0, WHITE).colours(values).repeat(zoom, axis=0).repeat(zoom, axis=1)
    return data_uri(Image.fromarray(pixels), exact=max(values.shape) <= 256)


def _mosaic(patches: Floats, across: int = 10) -> Floats:
    spare = [(0, -len(patches) % across), (0, 1), (0, 1)] + [(0, 0)] * (patches.ndim - 3)
    tiles = np.pad(patches, spare, constant_values=np.nan)
    return np.vstack([np.hstack(list(row)) for row in tiles.reshape(-1, across, *tiles.shape[1:])])
