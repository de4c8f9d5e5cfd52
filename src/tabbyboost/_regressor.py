"""The regressor."""

from typing import Any

import numpy as np

from tabbyboost._about import with_parameters
from tabbyboost._estimator import Estimator
from tabbyboost._input.columns import Array
from tabbyboost._input.targets import Floats, read_targets, read_weights
from tabbyboost._sklearn import RegressorMixin


class CatBoostRegressor(RegressorMixin, Estimator):
    """Gradient-boosted oblivious trees for a numeric target.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    model_ : Model
        The fitted model.

    Examples
    --------
    >>> X, y = [[1, "a"], [2, "b"], [3, "a"], [4, "b"]], [1.5, 3.5, 2.5, 4.5]
    >>> CatBoostRegressor(iterations=1000).fit(X, y).predict([[2, "b"]]).round(1).tolist()
    [3.5]
    """

    __module__ = "tabbyboost"
    _NAME = "CatBoostRegressor"
    _LOSSES = ("RMSE",)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R², the share of the targets' variance that the predictions explain.

        Parameters
        ----------
        X : array, frame or list of rows
        y : array-like of shape (n,)
        sample_weight : array-like of shape (n,), optional

        Returns
        -------
        float
            For constant targets, 1 if they are predicted exactly and otherwise 0.
        """
        predicted = self.predict(X)
        targets = read_targets(y, len(predicted))
        weights = read_weights(sample_weight, len(predicted))
        error = np.average((targets - predicted) ** 2, weights=weights)
        variance = np.average(
            (targets - np.average(targets, weights=weights)) ** 2, weights=weights
        )
        return float(1 - error / variance) if variance > 0 else float(error == 0)

    def _learn_targets(self, y: Any, rows: int, weights: Floats | None) -> tuple[None, Floats]:
        return None, read_targets(y, rows)

    def _read_targets(self, y: Any, rows: int, classes: Array | None, argument: str) -> Floats:
        return read_targets(y, rows, argument)


CatBoostRegressor.__doc__ = with_parameters(CatBoostRegressor.__doc__)
