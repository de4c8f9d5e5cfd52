"""The regressor."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost._estimators.about import with_parameters
from tabbyboost._estimators.base import Estimator
from tabbyboost._estimators.scores import R2
from tabbyboost._model.metadata import Task
from tabbyboost._model.model import Model
from tabbyboost._model.uncertainty import calibrate, predict_interval
from tabbyboost._pool import as_dataset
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
    _TASK = Task.REGRESSION

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return R², the share of the targets' variance that the predictions explain.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.

        Returns
        -------
        float
            The mean over several targets. Of several quantiles, the middle one is scored.
            For constant targets, 1 if they are predicted exactly and otherwise 0.
        """
        return R2.of(*self._request(as_dataset(X, label=y, weight=sample_weight)))

    def calibrate(self, X: Any, y: Any = None) -> CatBoostRegressor:
        """Learn the size of the model's errors, for `predict_interval`. It is saved with the model.

        Parameters
        ----------
        X, y
            As for `fit`, but rows that the model was not trained on. Each counts once, unless its
            weight in a pool is zero.

        Returns
        -------
        self
        """
        self.model_ = Model(calibrate(self._fitted(), self._request(as_dataset(X, label=y))[1]))
        return self

    def predict_interval(self, X: Any, coverage: float = 0.9) -> NDArray[np.float64]:
        """Predict intervals that hold this share of the targets of rows like the calibration's.

        Parameters
        ----------
        X
            As for `predict`.
        coverage : float, default 0.9

        Returns
        -------
        ndarray of shape (n, 2)
            The lower and upper ends.
        """
        return predict_interval(*self._request(X), coverage)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


CatBoostRegressor.__doc__ = with_parameters(CatBoostRegressor.__doc__)
