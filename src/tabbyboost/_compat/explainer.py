"""The interface of shap's explainer, on our own SHAP values."""

from typing import Any

import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._estimators.base import as_predictor
from tabbyboost._input.containers import as_table
from tabbyboost._input.targets import Floats
from tabbyboost._inspection.shap import shap_explanation, shap_values


class TreeExplainer:
    """Exact SHAP values of raw scores, called as ``shap.TreeExplainer`` is.

    Parameters
    ----------
    model : fitted estimator, Model or path
    data, model_output, feature_perturbation : optional
        Only shap's defaults are taken: the background is the training rows, by each leaf's weight.

    Attributes
    ----------
    expected_value : float or ndarray of shape (n_outputs,)
        The raw score that a row's values are added to.
    """

    __module__ = "tabbyboost"

    def __init__(
        self,
        model: Any,
        data: Any = None,
        model_output: str = "raw",
        feature_perturbation: str = "auto",
    ) -> None:
        if data is not None or feature_perturbation not in ("auto", "tree_path_dependent"):
            raise CatBoostError(
                "the background is the training rows, so leave out data and feature_perturbation"
            )
        if model_output != "raw":
            raise CatBoostError(f"model_output must be 'raw', not {model_output!r}")
        self._model = as_predictor(model, "model")
        parts = self._model.evaluator.parts
        sizes, outputs = 1 << parts.depths.astype(int), len(parts.bias)
        ends = sizes.cumsum()[:-1]
        trees = zip(
            np.split(parts.leaf_values, ends * outputs),
            np.split(parts.leaf_weights, ends),
            strict=True,
        )
        means = [
            np.average(x.reshape(outputs, -1).astype(float), 1, w if w.any() else None)
            for x, w in trees
        ]
        expected = parts.bias + parts.scale * np.sum(means, axis=0)
        self.expected_value = expected if outputs > 1 else float(expected[0])

    def __call__(self, X: Any, y: Any = None, check_additivity: bool = True) -> Any:
        """Return a ``shap.Explanation``, as an estimator's ``explain`` does."""
        return shap_explanation(self._model, self._model.request(as_table(X)))

    def shap_values(self, X: Any, y: Any = None, check_additivity: bool = True) -> Floats:
        """Return values of shape (n, n_features), with a last axis for any several outputs."""
        return self._values(X, pairs=False)

    def shap_interaction_values(self, X: Any, y: Any = None) -> Floats:
        """Return values of shape (n, n_features, n_features), and likewise for several outputs."""
        return self._values(X, pairs=True)

    def _values(self, X: Any, *, pairs: bool) -> Floats:
        values = shap_values(self._model, self._model.request(table := as_table(X)), pairs=pairs)
        values = np.moveaxis(values[..., :-1, :-1] if pairs else values[..., :-1], 1, -1)
        values = values if values.shape[-1] > 1 else values[..., 0]
        return values if table is X else values[0]
