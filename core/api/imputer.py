"""Filling tables as a step of a scikit-learn pipeline."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..inputs import as_matrix, is_frame
from ..linalg.threads import solving
from ..tables.frames import Frame
from ..tables.new_rows import RowFiller
from .launch import SolverChoice
from .matrices import complete


class _Alone:
    """What the imputer needs of scikit-learn's base classes, where that is not installed."""

    n_features_in_: int

    def _checked(self, table: Any, *, fitting: bool) -> Floats:
        array = as_matrix(table, "The table")
        if fitting:
            self.n_features_in_ = array.shape[1]
        elif not hasattr(self, "filler_"):
            raise InputError("Call fit before transform.")
        elif array.shape[1] != self.n_features_in_ or np.isinf(array).any():
            raise InputError(
                f"The table must have {self.n_features_in_} columns of finite numbers."
            )
        return array


if TYPE_CHECKING or not find_spec("sklearn"):
    _Base = _Alone
else:
    from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, validate_data

    class _Base(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
        def _checked(self, table: Any, *, fitting: bool) -> Floats:
            if not fitting:
                check_is_fitted(self)
            checks = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
            return validate_data(self, table, reset=fitting, **checks)

        def __sklearn_tags__(self) -> Any:
            tags = super().__sklearn_tags__()
            tags.input_tags.allow_nan = True
            return tags


class LowRankImputer(_Base):
    """Learn a table of numbers with `fit`. Then `transform` fills its gaps, or new rows'.

    The fills are those of `complete(table, rank, solver, seed=seed).to_frame()`, except that no
    gap is left: a cell that nothing determines gets the model's best guess, and a column that had
    no values gets `empty_value`. With `rounded=False`, the guesses are left as the model made them.
    """

    def __init__(
        self,
        rank: int | None = None,
        solver: SolverChoice = "auto",
        *,
        seed: int = 0,
        rounded: bool = True,
        empty_value: float = 0.0,
    ) -> None:
        self.rank, self.solver, self.seed = rank, solver, seed
        self.rounded, self.empty_value = rounded, empty_value

    def fit(self, X: Any, y: Any = None) -> Self:
        array = self._checked(X, fitting=True)
        # Ids are told by their headings, so only a frame has any.
        self.fitted_columns_ = np.ones(array.shape[1], bool)
        if is_frame(X):
            self.fitted_columns_ = ~Frame.split(X)[0].is_id
        result = complete(array[:, self.fitted_columns_], self.rank, self.solver, seed=self.seed)
        self.filler_, self.message_ = RowFiller(result.filled_table()), result.message
        return self

    def transform(self, X: Any) -> Floats:
        filled, fitted = self._checked(X, fitting=False).copy(), self.fitted_columns_
        with solving():
            filled[:, fitted] = self.filler_.fill(filled[:, fitted], rounded=self.rounded)
        return np.where(np.isnan(filled), self.empty_value, filled)

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        return self.fit(X, y).transform(X)
