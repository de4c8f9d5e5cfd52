"""An estimator's importances and SHAP values."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._explain.cells import cell_values
from tabbyboost._explain.importance import loss_changes, shap_values, value_changes
from tabbyboost._keywords import also_takes
from tabbyboost._model import Request
from tabbyboost._parameters.kinds import Choice
from tabbyboost._parameters.parameter import Parameter
from tabbyboost._pool import Rows, as_rows
from tabbyboost._predicting import Predicting, as_table
from tabbyboost._record import label_texts

_KINDS = Choice(
    "FeatureImportance",
    "PredictionValuesChange",
    "LossFunctionChange",
    "Interaction",
    "ShapValues",
    "ShapInteractionValues",
)
_TYPE = Parameter("type", _KINDS, "FeatureImportance", "")


class Explaining(Predicting):
    """Credit always goes to the caller's own columns, including each member of a combination."""

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's PredictionValuesChange. They add up to 100."""
        return value_changes(self._fitted())

    @also_takes("verbose", fstr_type="type")
    def get_feature_importance(
        self,
        data: Any = None,
        type: str = "FeatureImportance",
        prettified: bool = False,
        thread_count: int | None = None,
    ) -> Any:
        """Return importances or SHAP values, in CatBoost's shapes.

        Parameters
        ----------
        data : optional
            Anything that `predict` takes. LossFunctionChange needs a Pool with labels.
        type : str
            "PredictionValuesChange", which the default means, weighs leaves by `data` if it is
            given. The others are "LossFunctionChange", "Interaction", "ShapValues" and
            "ShapInteractionValues".
        prettified : bool, default False
            Whether to return a pandas frame, sorted by importance.
        thread_count : int, optional

        Returns
        -------
        ndarray or DataFrame
            An importance for each of F columns; or rows of two positions and their interaction; or
            SHAP values of shape (n, F + 1), ending with the expected raw score, or of shape
            (n, F + 1, F + 1) for interactions. Several outputs add an axis after n.
        """
        model, kind = self._fitted(), _TYPE.check(getattr(type, "name", type))
        if kind == "Interaction":
            pairs = np.array(_core.interaction_strengths(model._evaluator)).reshape(-1, 3)
            return _pretty_pairs(pairs) if prettified else pairs
        if data is None and kind not in ("FeatureImportance", "PredictionValuesChange"):
            raise CatBoostError(f"type={kind!r} needs data")
        rows, request = (None, None) if data is None else self._open(data, thread_count)
        if (
            rows is None
            or request is None
            or kind in ("FeatureImportance", "PredictionValuesChange")
        ):
            values = value_changes(model, rows, request)
        elif kind == "LossFunctionChange":
            values = loss_changes(model, rows, request, self._loss_metric())[0]
        else:
            values = shap_values(model, request, pairs=kind == "ShapInteractionValues")
            values = values[:, 0] if values.shape[1] == 1 else values
        return _pretty(values, model.feature_names) if prettified else values

    def explain(self, X: Any) -> Any:
        """Return SHAP values of the raw scores, ready for the plots of the ``shap`` package.

        Parameters
        ----------
        X
            As for `predict`.

        Returns
        -------
        shap.Explanation
            Of shape (n, n_features), or (n, n_features, n_outputs).
        """
        model, request = self._fitted(), self._open(X, None)[1]
        values = np.moveaxis(shap_values(model, request), 1, 2)
        several = values.shape[2] > 1
        values = values if several else values[..., 0]
        return _library("shap", "explain").Explanation(
            values[:, :-1],
            base_values=values[:, -1],
            data=cell_values(model._schema, request.table),
            feature_names=list(model.feature_names),
            output_names=self._output_names() if several else None,
        )

    def _open(self, data: Any, threads: int | None) -> tuple[Rows, Request]:
        rows = as_rows(as_table(data))
        return rows, self._request(rows, 0, 0, threads)

    def _output_names(self, *, are_raw: bool = True) -> list[str]:
        """Name a row's raw scores, or the values of its prediction."""
        model = self._fitted()
        if model.classes is not None:
            return label_texts(model.classes)
        if model._evaluator.parts.link == _core.Link.MEAN_AND_VARIANCE:
            return ["mean", "log deviation" if are_raw else "variance"]
        levels = model._used("loss_function").partition("MultiQuantile:alpha=")[2]
        names = [f"quantile {level}" for level in levels.split(",") if level]
        return names or [f"target {index}" for index in range(model._evaluator.outputs)]

    def _loss_metric(self) -> Any:
        """Return the metric that stands for the loss."""
        loss = self._fitted()._used("loss_function")
        if loss != "Custom":
            return _core.RANKING_LOSSES.get(loss.partition(":")[0]) or loss
        return vars(self)["eval_metric"] or next(iter(self.best_score_["learn"]))

    def _judging_metric(self) -> Any:
        return vars(self)["eval_metric"] or self._loss_metric()


def _library(name: str, purpose: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ImportError(f"{purpose} needs {name}, which the extra called plot installs") from None


def _pretty(values: NDArray[Any], names: tuple[str, ...]) -> Any:
    pandas = _library("pandas", "prettified")
    if values.ndim > 2:
        raise CatBoostError("prettified needs a table, but these values have more than two axes")
    if values.ndim == 2:
        return pandas.DataFrame(values, columns=[*names, "expected value"])
    frame = pandas.DataFrame({"Feature Id": names, "Importances": values})
    return frame.sort_values("Importances", ascending=False, kind="stable", ignore_index=True)


def _pretty_pairs(pairs: NDArray[Any]) -> Any:
    columns = {"First Feature Index": int, "Second Feature Index": int, "Interaction": float}
    return _library("pandas", "prettified").DataFrame(pairs, columns=list(columns)).astype(columns)
