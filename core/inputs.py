"""Turning what a caller passes into arrays of numbers, or a clear refusal."""

from typing import Any

import numpy as np

from .arrays import Floats
from .errors import InputError


def is_frame(data: Any) -> bool:
    """Whether it is a table with named columns, such as pandas', polars' or Arrow's."""
    return (hasattr(data, "to_numpy") or hasattr(data, "to_pandas")) and hasattr(data, "columns")


def as_pandas(data: Any) -> Any:
    """Another library's frame or series as pandas' own. Anything else is left as it is."""
    return data.to_pandas() if hasattr(type(data), "to_pandas") else data


def as_numbers(data: Any, what: str) -> Floats:
    """Floats, with NaN for masked or missing entries."""
    data = as_pandas(data)
    if is_frame(data):
        columns = [as_numbers(column, f"Column {name}") for name, column in data.items()]
        return np.column_stack(columns) if columns else np.zeros(data.shape)
    try:
        if getattr(getattr(data, "dtype", None), "kind", "f") in "cmM":
            raise TypeError(f"it holds {data.dtype}")
        if isinstance(data, np.ma.MaskedArray):
            return np.asarray(np.ma.filled(data.astype(float), np.nan))
        if hasattr(data, "isna"):
            return np.asarray(data.to_numpy(float, na_value=np.nan))
        return np.asarray(data, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold real numbers only ({error}).") from error


def as_matrix(data: Any, what: str) -> Floats:
    array = as_numbers(data, what)
    if array.ndim != 2:
        raise InputError(f"{what} must have 2 dimensions, not {array.ndim}.")
    return array
