"""What three kinds of method do to a singular value."""

import numpy as np

from ...solvers.colours import Colour
from ...solvers.one_step import shrink
from ..traces import GREY, Chart, line
from .parts import BELOW, Part, chart, column, row, words


def ways_to_shrink() -> Part:
    values = np.union1d(np.linspace(0, 3, 151), [1.0001])
    rules = {
        "Keep or drop": (Colour.VERMILION, np.where(values > 1, values, 0)),
        "Lower them all": (Colour.SKY, np.maximum(values - 1, 0)),
        "Optimal shrinkage": (Colour.GREEN, shrink(values, 0.5, 1)),  # whose noise edge is then 1
    }
    traces = [line("Unchanged", [0, 3], [0, 3], GREY, "dot", mode="lines")] + [
        line(name, values, kept, colour, mode="lines") for name, (colour, kept) in rules.items()
    ]
    x = "Singular value, in units of the noise edge"
    return row(
        chart(Chart(traces, x, "What is kept of it", 340, {"legend": BELOW})),
        column(
            words(
                "Noise alone gives singular values up to a certain size, the **noise edge**. These "
                "methods all keep the singular vectors and drop the small values. They differ in "
                "what they do to the large ones."
            ),
            words(
                "**Keep or drop**, as SVP and the truncated SVD do, leaves them as they are, with "
                "the noise that they hold."
            ),
            words(
                "**Lower them all** by one amount, as the nuclear-norm methods SVT and Soft-Impute "
                "do. That takes as much from a strong layer as from a doubtful one."
            ),
            words(
                "**Optimal shrinkage** (Gavish and Donoho) takes much from a value near the edge "
                "and little from one far above. The curve is that for a square matrix."
            ),
        ),
    )
