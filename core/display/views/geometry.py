"""Low-rank recovery where it can be seen: among the symmetric 2 x 2 matrices."""

import numpy as np

from .parts import Part, column, note

HIDDEN = [[2.5, -1.0], [-1.0, 0.4]]
# Each set is orthogonal. At unit length, a gradient step of 1 then lands on the measurements.
MEASUREMENTS = {
    "One sum: 3a + 2c": [[[3, 0], [0, 2]]],
    "Two: 3a + 2c, and b": [[[3, 0], [0, 2]], [[0, 1], [1, 0]]],
    "Two entries: a and b": [[[1, 0], [0, 0]], [[0, 1], [1, 0]]],
}
STAGES = {
    "cone": (
        "1. Rank one",
        "A symmetric 2 × 2 matrix has three numbers, a, b and c, so it is a point in space. It "
        "has **rank one** when ac = b², and those points make a double cone with the zero matrix "
        "at its tip. **Drag the hidden matrix** over the cone.",
    ),
    "plane": (
        "2. Measurements",
        "A **measurement** is a weighted sum of the entries. The matrices that agree with it "
        "make a plane, and two planes cross in a line. The hidden matrix is on that and on the "
        "cone. Is it the only such point?",
    ),
    "svp": (
        "3. SVP",
        "**Singular value projection** (SVP) starts at zero and repeats two moves: a **gradient "
        "step** straight towards the measurements (dashed), then a **projection** to the nearest "
        "point of the cone (solid). Take more moves, then try a longer or shorter step η.",
    ),
    "ball": (
        "4. Nuclear norm",
        "The **nuclear norm** is the sum of the singular values. The matrices in which it is at "
        "most some number make its **ball**: a drum whose two sharp rims lie on the cone. Singular "
        "value thresholding seeks the point where the growing ball first touches the "
        "measurements. **Grow it**: which part touches?",
    ),
}


def geometry(stage: str) -> Part:
    return column(
        {
            "kind": "geometry",
            "hidden": HIDDEN,
            "measurements": {
                name: [np.divide(each, np.linalg.norm(each)) for each in matrices]
                for name, matrices in MEASUREMENTS.items()
            },
            "stages": [{"name": name, "text": text} for name, text in STAGES.values()],
            "stage": list(STAGES).index(stage),
        },
        note(
            "The upright axis is (a + c)/√2 and the level ones are (a − c)/√2 and √2 b, so "
            "distances here are those between the matrices. Drag the background to turn it. The "
            "arrow keys also move the hidden matrix."
        ),
    )
