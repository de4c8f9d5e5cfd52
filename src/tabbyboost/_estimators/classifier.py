"""The classifier."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost._errors import CatBoostError
from tabbyboost._estimators.about import with_parameters
from tabbyboost._estimators.base import Estimator
from tabbyboost._estimators.scores import ACCURACY
from tabbyboost._input.targets import Floats
from tabbyboost._model.metadata import Task
from tabbyboost._model.model import Model
from tabbyboost._parameters.keywords import also_takes
from tabbyboost._parameters.kinds import real
from tabbyboost._parameters.parameter import check_argument
from tabbyboost._pool import as_dataset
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
    _TASK = Task.CLASSIFICATION

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted and exactly as given."""
        return np.array(self._fitted().classes)

    @property
    def n_classes_(self) -> int:
        """The number of classes."""
        return len(self.classes_)

    @also_takes("verbose", "task_type", data="X")
    def predict_proba(
        self, X: Any, ntree_start: int = 0, ntree_end: int = 0, thread_count: int | None = None
    ) -> NDArray[np.float64]:
        """Predict each row's probabilities, in the order of `classes_`.

        Parameters
        ----------
        X, ntree_start, ntree_end, thread_count
            As for `predict`.

        Returns
        -------
        ndarray of shape (n, n_classes)
        """
        result: Floats = self.predict(X, "Probability", ntree_start, ntree_end, thread_count)
        return result

    def predict_proba_one(self, row: Any) -> NDArray[np.float64]:
        """Do as `predict_one`, and return the probabilities, of shape (n_classes,)."""
        return self._fitted().under_policy(self.unknown_categories).predict_proba_one(row)

    @also_takes("verbose", "task_type", data="X")
    def predict_log_proba(
        self, X: Any, ntree_start: int = 0, ntree_end: int = 0, thread_count: int | None = None
    ) -> NDArray[np.float64]:
        """Return the logarithm of `predict_proba`."""
        logs: Floats = self.predict(X, "LogProbability", ntree_start, ntree_end, thread_count)
        return logs

    @also_takes("verbose", "task_type", data="X")
    def staged_predict_proba(
        self,
        X: Any,
        ntree_start: int = 0,
        ntree_end: int = 0,
        eval_period: int = 1,
        thread_count: int | None = None,
    ) -> Iterator[NDArray[np.float64]]:
        """Do as `staged_predict`, with probabilities."""
        return self.staged_predict(
            X, "Probability", ntree_start, ntree_end, eval_period, thread_count
        )

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return raw scores.

        Parameters
        ----------
        X
            As for `predict`.

        Returns
        -------
        ndarray of shape (n, n_classes), or of shape (n,) with the log-odds of the second of two
        """
        scores: Floats = self.predict(X, "RawFormulaVal")
        return scores[..., 1] - scores[..., 0] if self._has_two_scores() else scores

    def get_probability_threshold(self) -> float:
        """Return the probability above which the second of two classes is predicted."""
        return self._fitted().metadata.threshold

    def set_probability_threshold(
        self, binclass_probability_threshold: float | None = None
    ) -> None:
        """Set that probability, which is saved with the model. None means 0.5."""
        given, model = binclass_probability_threshold, self._fitted()
        if model.evaluator.outputs > 1:
            raise CatBoostError(
                "a probability threshold needs a model of two classes and one score"
            )
        threshold = check_argument("the threshold", real(0, 1), 0.5 if given is None else given)
        self.model_ = Model(model.with_metadata(threshold=threshold))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the accuracy of the predictions.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.

        Returns
        -------
        float
        """
        return ACCURACY.of(*self._request(as_dataset(X, label=y, weight=sample_weight)))

    def _has_two_scores(self) -> bool:
        return self._fitted().evaluator.outputs == 2 and not self._fitted().metadata.is_multilabel

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


CatBoostClassifier.__doc__ = with_parameters(CatBoostClassifier.__doc__)
