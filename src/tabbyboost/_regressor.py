"""The regressor."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._about import with_parameters
from tabbyboost._errors import CatBoostError
from tabbyboost._estimator import Estimator
from tabbyboost._input.targets import Floats, read_matrix, read_weights
from tabbyboost._labelled import read_labelled
from tabbyboost._model import Model
from tabbyboost._pool import Rows, as_rows
from tabbyboost._record import describe
from tabbyboost._sklearn import RegressorMixin
from tabbyboost._uncertainty import learn_errors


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
            The mean over several targets. Of several quantiles, the middle one is judged.
            For constant targets, 1 if they are predicted exactly and otherwise 0.
        """
        return self._score_of([self._score_terms(as_rows(X, label=y, weight=sample_weight))])

    def _score_terms(self, rows: Rows) -> tuple[float, Floats, Floats, Floats]:
        """Return the rows' weight, and for each target the squared error, mean and variance."""
        predicted, link = self.predict(rows), self.model_._evaluator.parts.link
        if link in (_core.Link.SORTED, _core.Link.MEAN_AND_VARIANCE):
            predicted = (
                np.median(predicted, axis=1) if link == _core.Link.SORTED else predicted[:, 0]
            )
        targets = read_matrix(rows._label, len(predicted), "y")
        if targets.shape != predicted.shape:
            raise CatBoostError(
                f"y has the shape {targets.shape}, and the predictions {predicted.shape}"
            )
        weights = read_weights(rows._weight, len(targets))
        mean = functools.partial(np.average, axis=0, weights=weights)
        weight, centre = len(targets) if weights is None else weights.sum(), mean(targets)
        return weight, mean((targets - predicted) ** 2), centre, mean((targets - centre) ** 2)

    def _score_of(self, terms: Sequence[tuple[float, Floats, Floats, Floats]]) -> float:
        weights, errors, centres, variances = map(np.array, zip(*terms, strict=True))
        mean = functools.partial(np.average, axis=0, weights=weights / weights.sum())
        offsets = centres - centres[0]
        error, variance = mean(errors), mean(variances + (offsets - mean(offsets)) ** 2)
        explained = 1 - error / np.where(variance > 0, variance, 1)
        return float(np.mean(np.where(variance > 0, explained, error == 0)))

    def calibrate(self, X: Any, y: Any = None) -> "CatBoostRegressor":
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
        rows = as_rows(X, label=y)
        request, model = self._request(rows, 0, 0, None), self.model_
        if request.table.rows == 0:
            raise CatBoostError("X has no rows")
        labelled = read_labelled(rows, request.table, None, "")
        if labelled.targets.ndim > 1:
            raise CatBoostError("intervals need one target for each row, unlike MultiRMSE")
        present = slice(None) if labelled.weights is None else labelled.weights > 0
        predictions = model._linked(request, [model.tree_count])[0]
        errors = learn_errors(
            predictions[present], labelled.targets[present], model._evaluator.parts.link
        )
        self.model_ = Model(
            model._evaluator.redescribe(describe(model._record | {"calibration": errors}))
        )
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
        return self._fitted()._intervals(self._request(X, 0, 0, None), coverage)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


CatBoostRegressor.__doc__ = with_parameters(CatBoostRegressor.__doc__)
