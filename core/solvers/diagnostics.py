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
    from_zero: bool = False
    levels: Mapping[str, float] = field(default_factory=dict)  # values to compare with
    of_draw: bool = False  # a Markov chain gives its current draw's, not its mean's


# The scenes' scorers record these for every solver.
INCOHERENCE = Diagnostic(
    "Incoherence",
    "√m max|U|, √n max|V|",
    {"incoherence_u": "U", "incoherence_v": "V"},
    from_zero=True,
    of_draw=True,
)
LEVERAGE = Diagnostic(
    "Leverage coherence",
    "(m/k) max ‖row‖²",
    {"leverage_u": "U", "leverage_v": "V"},
    from_zero=True,
    of_draw=True,
)
SPECTRUM = Diagnostic("Spectrum", "Singular value", {"singular_values": ""}, "Index", of_draw=True)
ITERATE_RANK = Diagnostic("Rank", "Rank of the iterate", {"rank": "Rank"}, from_zero=True)
STRUCTURE = INCOHERENCE, SPECTRUM, ITERATE_RANK, LEVERAGE

# They record these when the estimate is a posterior.
COVERAGE = Diagnostic(
    "Coverage", "Share in 90% intervals", {"coverage": "Measured"}, levels={"Nominal": LEVEL}
)
EFFECTIVE_DRAWS = Diagnostic(
    "Effective sample size",
    "Draws, median prediction",
    {"effective_draws": "Effective draws"},
    from_zero=True,
)

# A solver gives these in its steps' details.
NOISE_LEVEL = Diagnostic("Noise level σ", "σ", {"sigma": "σ"})
COLUMN_VARIANCES = Diagnostic("Column variances γ", "γ", {"gammas": ""}, "Column")
