import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.codegen import get_host_cpu_features

from core import complete
from tests.examples import planted, with_blanks

CODE = """
import sys, numpy as np
from core import complete
from core.linalg.kernels.lanes import LANES
assert LANES == 4
np.save(sys.argv[1], complete(np.load(sys.argv[1]), 11, "vb", max_iter=5).to_array())
"""


@pytest.mark.skipif("+avx512f" not in get_host_cpu_features(), reason="all tests use 4 lanes here")
def test_a_processor_with_shorter_vectors_gives_the_same_result(tmp_path):
    data, file = with_blanks(planted(rank=9), 0.9, noise=0.1), tmp_path / "matrix.npy"
    np.save(file, data)
    older = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", CODE, file], cwd=root, env=os.environ | older, check=True)
    np.testing.assert_allclose(np.load(file), complete(data, 11, "vb", max_iter=5).to_array(), 1e-6)
