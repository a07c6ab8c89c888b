"""How evenly singular vectors spread over the rows: what decides if samples can find them."""

import numpy as np

from ..arrays import Floats


def entry_incoherence(basis: Floats) -> float:
    """sqrt(m) max|U|, which Jain, Meka & Dhillon plot. It is 1 when flat and sqrt(m) at worst."""
    return float(np.sqrt(len(basis)) * np.abs(basis).max()) if basis.size else np.nan


def leverage_scores(basis: Floats) -> Floats:
    """(m / k) |row i of U|^2: each row's share of the subspace, 1 on average."""
    rows, rank = basis.shape
    scores: Floats = np.einsum("ik,ik->i", basis, basis) * (rows / max(rank, 1))
    return scores


def leverage_coherence(basis: Floats) -> float:
    """The largest leverage score, between 1 and m / k. It does not depend on the basis."""
    return float(leverage_scores(basis).max()) if basis.size else np.nan
