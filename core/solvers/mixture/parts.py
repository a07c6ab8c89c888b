"""What the parts of a mixture can do, however their covariances are stored."""

from typing import NamedTuple, Protocol, Self

from ...arrays import Flags, Floats


class Fit(NamedTuple):
    """How the known cells of each row suit each part. Both are parts x rows."""

    distance: Floats  # Mahalanobis, squared
    log_volume: Floats  # log det of the known cells' covariance


class Conditional(NamedTuple):
    """Each wanted cell, given the other known cells of its row. Both are parts x cells."""

    mean: Floats
    variance: Floats


class Parts(Protocol):
    """Several Gaussians over the rows of a table, which has NaN for its gaps."""

    def fit_of(self, table: Floats) -> Fit: ...

    def condition(self, table: Floats, wanted: Flags) -> tuple[Fit, Conditional]: ...

    def refitted(self, table: Floats, shares: Floats) -> Self:
        """One step of EM, where part k owns `shares[k, i]` of row i."""
        ...
