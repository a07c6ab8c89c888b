"""The quantities worth watching in a run, beside its error. Each solver lists its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field

LEVEL = 0.9  # of the intervals whose coverage is scored


@dataclass(frozen=True, eq=False)
class Diagnostic:
    title: str
    axis: str  # what the values are
    series: Mapping[str, str]  # each one's key in a run's records, and its name
    index: str = ""  # if each record holds a list of values: what counts along it
    signed: bool = False  # such a list may go below 0, so its axis is not logarithmic
    from_zero: bool = False
    levels: Mapping[str, float] = field(default_factory=dict)  # values to compare with
    of_draw: bool = False  # a Markov chain gives its current draw's, not its mean's
    about: str = ""  # a short, plain sentence on how to read it


# The scenes' scorers record these for every solver.
INCOHERENCE = Diagnostic(
    "Coherence",
    "Peak ÷ typical entry",  # the paper's √m max|U|
    {"incoherence_u": "Rows", "incoherence_v": "Columns"},
    from_zero=True,
    of_draw=True,
    about="Low is incoherent: evenly spread. High is spiky, and easily missed.",
)
LEVERAGE = Diagnostic(
    "Leverage coherence",
    "Heaviest ÷ average",  # (m/k) max ‖row of U‖²
    {"leverage_u": "Rows", "leverage_v": "Columns"},
    from_zero=True,
    of_draw=True,
    about="How much rests on one row or column. At 1 they all count alike.",
)
SPECTRUM = Diagnostic(
    "Spectrum",
    "Singular value",
    {"singular_values": ""},
    "Index",
    of_draw=True,
    about="The size of each rank-one layer, the largest first.",
)
ITERATE_RANK = Diagnostic(
    "Rank",
    "Rank of the iterate",
    {"rank": "Rank"},
    from_zero=True,
    about="How many rank-one layers the estimate has.",
)
STRUCTURE = INCOHERENCE, SPECTRUM, ITERATE_RANK, LEVERAGE

# The Video page's scorer records this where the true masks are known.
F_MEASURE = Diagnostic(
    "F-measure",
    "F-measure of the masks",
    {"f_measure": "F-measure"},
    from_zero=True,
    about="How well the foreground matches the true one, if that is known. 1 is perfect.",
)
OF_CLIPS = INCOHERENCE, SPECTRUM, F_MEASURE, ITERATE_RANK, LEVERAGE

# They record these when the estimate is a posterior.
COVERAGE = Diagnostic(
    "Coverage",
    "Share in 90% intervals",
    {"coverage": "Measured"},
    levels={"Nominal": LEVEL},
    about="How often the 90% intervals hold the truth. Below 0.9 they are too sure.",
)
EFFECTIVE_DRAWS = Diagnostic(
    "Effective sample size",
    "Draws, median prediction",
    {"effective_draws": "Effective draws"},
    from_zero=True,
    about="How many independent draws the chain's are worth. More is better.",
)

# A solver gives these in its steps' details.
NOISE_LEVEL = Diagnostic(
    "Noise level σ", "σ", {"sigma": "σ"}, about="How large the algorithm takes the noise to be."
)
COLUMN_VARIANCES = Diagnostic(
    "Column variances γ",
    "γ",
    {"gammas": ""},
    "Column",
    about="The room given to each column of the factors. Tiny means switched off.",
)

# The scorer of quantum states records these.
FIDELITY = Diagnostic(
    "Fidelity",
    "Fidelity",
    {"fidelity": "Fidelity"},
    about="How like the target the estimate is, from 0 to 1.",
)
EIGENVALUES = Diagnostic(
    "Eigenvalues",
    "Eigenvalue",
    {"eigenvalues": ""},
    "Index",
    signed=True,
    about="They are chances, so a true state has none below 0.",
)
PURITY = Diagnostic(
    "Purity",
    "Sum of squared eigenvalues",
    {"purity": "Purity"},
    about="1 for a pure state, and less for a mixed one.",
)
NEGATIVITY = Diagnostic(
    "Negative eigenvalues",
    "Their sum",
    {"negative_eigenvalues": "Negative ones"},
    about="How far the estimate is from being a state, which has none.",
)
