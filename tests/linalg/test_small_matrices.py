import numpy as np
import pytest

from core.linalg.kernels.lanes import SINGLE_LANES, blank_singles
from core.linalg.kernels.small_eigen import WORK_ROWS, eigenpairs_above_one
from core.linalg.kernels.small_product import multiply


@pytest.mark.parametrize("size", [1, 2, 7, 36, 64])
def test_eigenpairs_agree_with_lapack(size):
    rng = np.random.default_rng(size)
    spectra = np.exp(rng.uniform(-8, 8, (SINGLE_LANES, size)))
    spectra[0], spectra[1, :3], spectra[2, 1:] = 0, 50, 0  # nothing, a triple value, rank one
    bases = np.linalg.qr(rng.standard_normal((SINGLE_LANES, size, size)))[0]
    matrices = bases * spectra[:, None] @ bases.mT
    packed = np.ascontiguousarray(matrices[:, *np.tril_indices(size)].T, np.float32)
    values, vectors, work = (blank_singles(n * size, SINGLE_LANES) for n in (1, size, WORK_ROWS))
    count = eigenpairs_above_one(packed, size, values, vectors, work)
    for lane, spectrum in enumerate(spectra):
        wanted = np.sort(spectrum[spectrum > 1.01])[::-1]
        rank = len(wanted)
        assert values[:rank, lane] == pytest.approx(wanted, rel=5e-3)
        assert (values[rank:count, lane] < 1.02).all()
        found = vectors[: rank * size, lane].reshape(rank, size).T
        assert found.T @ found == pytest.approx(np.eye(rank), abs=1e-3)
        assert (abs(matrices[lane] @ found - found * wanted) <= 0.02 * wanted).all()


def test_product_of_a_corner_ignores_the_rest():
    left, right, out = np.random.default_rng(0).random((3, 48, 48), np.float32)
    multiply(left, right, out, 13, 21, 35, False)
    assert out[:13, :35] == pytest.approx(left[:13, :21] @ right[:21, :35], rel=1e-5)
