"""The classifier."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost._about import with_parameters
from tabbyboost._errors import CatBoostError
from tabbyboost._estimator import Estimator
from tabbyboost._input.targets import Floats, find_classes, read_matrix, read_weights
from tabbyboost._keywords import also_takes
from tabbyboost._labelled import are_chances
from tabbyboost._pool import Rows, as_rows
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
        chances: Floats = self.predict(X, "Probability", ntree_start, ntree_end, thread_count)
        return chances

    def predict_proba_one(self, row: Any) -> NDArray[np.float64]:
        """Do as `predict_one`, and return the probabilities, of shape (n_classes,)."""
        model = self._fitted()
        return model._predict_proba_one(row, model._policy_under(vars(self)["unknown_categories"]))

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
        return self._score_of([self._score_terms(as_rows(X, label=y, weight=sample_weight))])

    def _has_two_scores(self) -> bool:
        return self.model_._evaluator.outputs == 2 and not self.model_._is_multilabel

    def _score_terms(self, rows: Rows) -> tuple[float, float, bool]:
        """Return the rows' weight, that of those predicted rightly, and if any label is known."""
        chances, is_known = self.predict_proba(rows), True
        if self.model_._is_multilabel:
            truths = read_matrix(rows._label, len(chances), "y") > 0.5
            if truths.shape != chances.shape:
                raise CatBoostError(f"y must have a column for each of {chances.shape[1]} labels")
            is_right = ((chances > 0.5) == truths).all(axis=1)
        elif are_chances(rows, self.model_._used("loss_function")):
            is_right = chances.argmax(axis=1) == (read_matrix(rows._label, len(chances), "y") > 0.5)
        else:
            indices = find_classes(rows._label, len(chances), self.classes_)
            is_right, is_known = chances.argmax(axis=1) == indices, bool((indices >= 0).any())
        weights = read_weights(rows._weight, len(chances))
        weights = np.ones(len(chances)) if weights is None else weights
        return weights.sum(), weights[is_right].sum(), is_known

    def _score_of(self, terms: Sequence[tuple[float, float, bool]]) -> float:
        weights, right_weights, are_known = zip(*terms, strict=True)
        if not any(are_known):
            raise CatBoostError(f"no label in y is one of the classes, {self.classes_!r}")
        return float(sum(right_weights) / sum(weights))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


CatBoostClassifier.__doc__ = with_parameters(CatBoostClassifier.__doc__)
