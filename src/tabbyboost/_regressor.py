"""The regressor."""

from typing import Any

import numpy as np

from tabbyboost._about import with_parameters
from tabbyboost._estimator import Estimator
from tabbyboost._input.targets import read_targets, read_weights
from tabbyboost._pool import as_rows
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

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return R², the share of the targets' variance that the predictions explain.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.

        Returns
        -------
        float
            For constant targets, 1 if they are predicted exactly and otherwise 0.
        """
        rows = as_rows(X, label=y, weight=sample_weight)
        predicted = self.predict(rows)
        targets = read_targets(rows._label, len(predicted))
        weights = read_weights(rows._weight, len(predicted))
        error = np.average((targets - predicted) ** 2, weights=weights)
        variance = np.average(
            (targets - np.average(targets, weights=weights)) ** 2, weights=weights
        )
        return float(1 - error / variance) if variance > 0 else float(error == 0)


CatBoostRegressor.__doc__ = with_parameters(CatBoostRegressor.__doc__)
