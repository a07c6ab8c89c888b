import io

import numpy as np
import pandas as pd
import pytest

from core.data.export import csv_bytes
from core.data.matrix_file import read_matrix


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+2", "@SUM(A1)", " =1"])
@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_formulas_stay_text_in_labels_and_cells(text, dtype):
    frame = pd.DataFrame({text: [text]}, pd.Index([text], name=text), dtype=dtype)
    before = frame.copy(deep=True)
    assert csv_bytes(frame, index=True).decode("utf-8-sig") == f"'{text},'{text}\r\n" * 2
    pd.testing.assert_frame_equal(frame, before)
    assert frame.index.name == text


def test_accents_and_negative_numbers_are_untouched():
    frame = pd.DataFrame({"Inès": ["-2", "a, b"], "x": [-1.5, np.nan]})
    assert csv_bytes(frame, index=False) == 'Inès,x\r\n-2,-1.5\r\n"a, b",\r\n'.encode("utf-8-sig")


@pytest.mark.parametrize("labels", [{}, {"index": ["é", "q"], "columns": ["a", "b", "c"]}])
def test_an_exported_matrix_reads_back_exactly(labels):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2, 3)), **labels)
    again = read_matrix(io.BytesIO(csv_bytes(frame, index=bool(labels))))
    pd.testing.assert_frame_equal(again, frame, check_exact=True)
