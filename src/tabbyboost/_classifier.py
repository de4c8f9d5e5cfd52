"""The classifier."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost._about import with_parameters
from tabbyboost._errors import CatBoostError
from tabbyboost._estimator import Estimator
from tabbyboost._input.columns import Array
from tabbyboost._input.targets import Floats, find_classes, learn_classes, read_weights
from tabbyboost._sklearn import ClassifierMixin


class CatBoostClassifier(ClassifierMixin, Estimator):
    """Gradient-boosted oblivious trees for two or more classes.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    model_ : Model
        The fitted model.

    Examples
    --------
    >>> X, y = [[1, "a"], [2, "b"], [3, "a"], [4, "b"]], ["no", "yes", "no", "yes"]
    >>> CatBoostClassifier(iterations=100).fit(X, y).predict([[4, "b"]]).tolist()
    ['yes']
    """

    __module__ = "tabbyboost"
    _NAME = "CatBoostClassifier"
    _LOSSES = ("Logloss", "MultiClass")

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted and exactly as given."""
        return np.array(self._fitted().classes)

    @property
    def n_classes_(self) -> int:
        """The number of classes."""
        return len(self.classes_)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Predict each row's probabilities, in the order of `classes_`.

        Parameters
        ----------
        X : array, frame or list of rows

        Returns
        -------
        ndarray of shape (n, n_classes)
        """
        return self._fitted().predict_proba(X, thread_count=self._threads())

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of the predictions.

        Parameters
        ----------
        X : array, frame or list of rows
        y : array-like of shape (n,)
        sample_weight : array-like of shape (n,), optional

        Returns
        -------
        float
        """
        predicted = self.predict_proba(X).argmax(axis=1)
        is_right = predicted == find_classes(y, len(predicted), self.classes_)
        return float(np.average(is_right, weights=read_weights(sample_weight, len(predicted))))

    def _learn_targets(self, y: Any, rows: int, weights: Floats | None) -> tuple[Array, Floats]:
        return learn_classes(y, rows, weights)

    def _read_targets(self, y: Any, rows: int, classes: Array | None, argument: str) -> Floats:
        indices = find_classes(y, rows, np.asarray(classes), argument)
        if indices.min() < 0:
            raise CatBoostError(
                f"{argument} has a label in row {indices.argmin()} that no training row has"
            )
        return indices.astype(np.float64)


CatBoostClassifier.__doc__ = with_parameters(CatBoostClassifier.__doc__)
